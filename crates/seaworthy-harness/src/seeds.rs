//! The inputs of the repository's tests.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use toml::{Table, Value};

use crate::files::Files;

const CASES: &str = "crates/seaworthy/tests/cases";

/// Everything below a folder of the repository, by its path from there.
pub(crate) fn folder(path: &str) -> Files {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    let (mut files, mut folders) = (Files::new(), vec![top.clone()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).expect("a folder of the repository") {
            let path = entry.expect("an entry").path();
            let name = path.strip_prefix(&top).expect("a path below it").to_string_lossy();
            if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(name.replace('\\', "/"), fs::read(&path).expect("a readable file"));
            }
        }
    }
    files
}

pub(crate) fn with_extension(files: Files, extensions: &[&str]) -> Files {
    let is_wanted =
        |name: &str| name.rsplit('.').next().is_some_and(|own| extensions.contains(&own));
    files.into_iter().filter(|(name, _)| is_wanted(name)).collect()
}

/// The project of each case.
pub(crate) fn cases() -> Vec<Files> {
    static PROJECTS: LazyLock<Vec<Files>> = LazyLock::new(|| {
        let all = folder(CASES);
        let lists = with_extension(all.clone(), &["toml"]).into_values();
        let lists: Vec<Table> = lists.map(|list| toml::from_slice(&list).expect("TOML")).collect();
        let cases = lists.iter().flat_map(|list| items(list.get("case")));
        cases.map(|case| project(case, &all)).collect()
    });
    PROJECTS.clone()
}

pub(crate) fn distinct(seeds: impl IntoIterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
    BTreeSet::from_iter(seeds).into_iter().collect()
}

fn project(case: &Value, all: &Files) -> Files {
    let base = format!("bases/{}/", text(case, "base").unwrap_or_default());
    let own = all.iter().filter_map(|(name, content)| {
        Some((name.strip_prefix(&base)?.to_owned(), content.clone()))
    });
    let mut files: Files = own.collect();
    for (name, content) in case.get("files").and_then(Value::as_table).into_iter().flatten() {
        files.insert(name.clone(), content.as_str().unwrap_or_default().into());
    }
    for edit in items(case.get("edits")) {
        let [name, new, add] =
            ["file", "new", "add"].map(|key| text(edit, key).unwrap_or_default());
        let before = String::from_utf8_lossy(files.entry(name.into()).or_default());
        let after = match text(edit, "old") {
            Some(old) => before.replace(old, new),
            None => format!("{before}\n{add}"),
        };
        files.insert(name.into(), after.into());
    }
    files
}

fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn text<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str()
}
