//! Arithmetic on paths that does not touch the disk.

use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..` by their spelling.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        let last = (component == Component::ParentDir).then(|| normal.components().next_back());
        match (component, last.flatten()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

/// How many leading components two paths share.
pub fn shared_depth(first: &Path, second: &Path) -> usize {
    first.components().zip(second.components()).take_while(|(a, b)| a == b).count()
}

/// The way from `base` to `path`, with forward slashes on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let shared = shared_depth(path, base);
    if shared == 0 {
        return path.to_string_lossy().into_owned();
    }
    let up = base.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    let steps: Vec<_> = up.chain(down).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

/// The last component, or nothing when it is not text.
pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved() {
        assert_eq!(normalize(Path::new("/a/./b/../c")), Path::new("/a/c"));
        assert_eq!(normalize(Path::new("/../a")), Path::new("/a"));
        assert_eq!(normalize(Path::new("../../a")), Path::new("../../a"));
    }

    #[test]
    fn relative_paths_climb_when_they_must() {
        assert_eq!(relative(Path::new("/a/b/c"), Path::new("/a")), "b/c");
        assert_eq!(relative(Path::new("/a/x"), Path::new("/a/b/c")), "../../x");
        assert_eq!(relative(Path::new("/a"), Path::new("/a")), ".");
        assert_eq!(relative(Path::new("<stdin>"), Path::new("/a")), "<stdin>");
    }
}
