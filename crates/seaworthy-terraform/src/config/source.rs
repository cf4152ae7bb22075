//! The `source` of a module call, and where the module cache keeps what it names.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];
const GIT_HOSTS: [&str; 2] = ["github.com", "bitbucket.org"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleSource {
    Local(String),
    Remote {
        package: Package,
        subfolder: String,
        /// The source without its subfolder. It may hold credentials, so it is never shown.
        download: String,
    },
}

/// What gets downloaded as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Package {
    /// `NAMESPACE/NAME/PROVIDER`, after a host unless the registry is the public one.
    Registry(String),
    Git {
        host: String,
        path: String,
        reference: Option<String>,
    },
    /// An archive or a bucket.
    Other(String),
}

impl ModuleSource {
    pub fn parse(source: &str) -> Self {
        let local = ["./", "../", ".\\", "..\\", "/"].iter().any(|start| source.starts_with(start));
        if local || matches!(source, "." | "..") {
            return Self::Local(source.replace('\\', "/"));
        }
        let (address, query) = source.split_at(source.find('?').unwrap_or(source.len()));
        let after_scheme = address.find("://").map_or(0, |at| at + 3);
        let (address, subfolder) = match address[after_scheme..].find("//") {
            Some(at) => (&address[..after_scheme + at], &address[after_scheme + at + 2..]),
            None => github_subfolder(address),
        };
        Self::Remote {
            package: Package::parse(address, query),
            subfolder: subfolder.to_owned(),
            download: format!("{address}{query}"),
        }
    }
}

/// On GitHub, whatever follows the owner and the repository is a subfolder too.
fn github_subfolder(address: &str) -> (&str, &str) {
    let third_slash =
        address.match_indices('/').nth(2).filter(|_| address.starts_with("github.com/"));
    third_slash.map_or((address, ""), |(at, _)| (&address[..at], &address[at + 1..]))
}

impl Package {
    fn parse(address: &str, query: &str) -> Self {
        let parts: Vec<_> = address.split('/').collect();
        let git = address.starts_with("git::")
            || address.starts_with("git@")
            || GIT_HOSTS.contains(&parts[0]);
        if !git && !address.contains("::") && !address.contains("://") {
            match parts.as_slice() {
                [host, rest @ ..] if rest.len() == 3 && PUBLIC_REGISTRIES.contains(host) => {
                    return Self::Registry(rest.join("/"));
                }
                [_, _, _] | [_, _, _, _] => return Self::Registry(address.to_owned()),
                _ => {}
            }
        }
        let (host, path) = host_and_path(address);
        if !git {
            return Self::Other(format!("{host}/{path}"));
        }
        let reference = query.split(['?', '&']).find_map(|pair| pair.strip_prefix("ref="));
        Self::Git {
            host: host.to_owned(),
            path: path.trim_end_matches('/').trim_end_matches(".git").to_owned(),
            reference: reference.map(|name| percent_decode_str(name).decode_utf8_lossy().into()),
        }
    }

    /// Its folder within the module cache; for a registry, the folder that holds the versions.
    /// Nothing when the name would lead out of the cache.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        let folder = match self {
            Self::Registry(address) => address.replace(':', "_"),
            Self::Git { host, path, reference } => {
                let reference =
                    utf8_percent_encode(reference.as_deref().unwrap_or("HEAD"), ENCODED);
                format!("git/{host}/{path}/{reference}")
            }
            Self::Other(address) => format!("other/{}", utf8_percent_encode(address, ENCODED)),
        };
        let plain =
            Path::new(&folder).components().all(|part| matches!(part, Component::Normal(_)));
        plain.then(|| folder.into())
    }
}

/// Leaves out the scheme, the credentials and the port.
fn host_and_path(address: &str) -> (&str, &str) {
    let address = address.split_once("::").map_or(address, |(_, rest)| rest);
    let url = address.split_once("://").map(|(_, rest)| rest);
    let rest = url.unwrap_or(address);
    let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest);
    let separators: &[char] = if url.is_some() { &['/'] } else { &['/', ':'] };
    let (host, path) = rest.split_once(separators).unwrap_or((rest, ""));
    (host.split(':').next().unwrap_or(host), path)
}

impl fmt::Display for Package {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Registry(address) | Self::Other(address) => out.write_str(address),
            Self::Git { host, path, reference: None } => write!(out, "{host}/{path}"),
            Self::Git { host, path, reference: Some(name) } => {
                write!(out, "{host}/{path}?ref={name}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(source: &str) -> (Option<PathBuf>, String) {
        let ModuleSource::Remote { package, subfolder, .. } = ModuleSource::parse(source) else {
            panic!("{source} is remote");
        };
        (package.cache_folder(), subfolder)
    }

    #[test]
    fn every_spelling_has_its_place_in_the_cache() {
        for (source, folder, subfolder) in [
            ("acme/eks/aws", "acme/eks/aws", ""),
            ("registry.terraform.io/acme/eks/aws//modules/a", "acme/eks/aws", "modules/a"),
            ("tf.example.com/acme/eks/aws", "tf.example.com/acme/eks/aws", ""),
            ("github.com/acme/eks?ref=v1", "git/github.com/acme/eks/v1", ""),
            ("github.com/acme/eks/modules/a", "git/github.com/acme/eks/HEAD", "modules/a"),
            ("git@example.com:acme/eks.git//a?ref=fix/b", "git/example.com/acme/eks/fix%2Fb", "a"),
            ("git::ssh://git@example.com:22/eks.git?depth=1&ref=1", "git/example.com/eks/1", ""),
            ("https://example.com/eks.zip//a", "other/example.com%2Feks.zip", "a"),
        ] {
            assert_eq!(place(source), (Some(folder.into()), subfolder.into()), "{source}");
        }
    }

    #[test]
    fn a_source_cannot_lead_out_of_the_cache() {
        assert_eq!(place("git::https://example.com/../../x").0, None);
        assert_eq!(place("git::https://example.com/x?ref=..").0, None);
    }

    #[test]
    fn credentials_are_not_shown() {
        let package =
            Package::parse("git::https://me:hunter2@example.com/a.git", "?sshkey=k&ref=1");
        assert_eq!(package.to_string(), "example.com/a?ref=1");
    }
}
