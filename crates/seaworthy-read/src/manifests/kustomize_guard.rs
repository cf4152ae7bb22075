//! Tells what in a kustomization would have Kustomize fetch or run something. Where our reading of
//! a file may differ from Kustomize's own, the answer is that it would.

use seaworthy_source::SourceFile;
use seaworthy_source::document::{Node, depends_on_dialect, parse_yaml};

/// The keys at any depth whose strings name files, which Kustomize would as soon fetch by URL.
const FILES: [&str; 9] = [
    "configurations",
    "crds",
    "env",
    "envs",
    "files",
    "patchesstrategicmerge",
    "path",
    "paths",
    "targetfilepath",
];

/// The keys at the top whose entries are files, or have files under the keys above.
const WITH_FILES: [&str; 9] = [
    "configmapgenerator",
    "configurations",
    "crds",
    "openapi",
    "patches",
    "patchesjson6902",
    "patchesstrategicmerge",
    "replacements",
    "secretgenerator",
];

/// A key in lower case. Kustomize takes any case, and like all Go programs `ſ` for `s`.
pub(super) fn folded(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

/// Kustomize tries an entry as a URL or a Git repository before it tries the disk.
pub(super) fn is_remote(entry: &str) -> bool {
    let entry = entry.trim().to_lowercase();
    let first = entry.split('/').next().unwrap_or_default();
    first.contains([':', '@']) || first == "github.com"
}

pub(super) fn names_a_remote_file(key: &str, node: &Node) -> bool {
    // A generator's file may be given as `KEY=PATH`, and a patch as its own text.
    let is_fetched =
        |text: &str| is_url(text) || (!key.starts_with("patches") && text.split('=').any(is_url));
    (FILES.contains(&key) && node.as_str().is_some_and(is_fetched))
        || node.items().iter().any(|item| names_a_remote_file(key, item))
        || node.members().iter().any(|own| names_a_remote_file(&folded(&own.key), &own.value))
}

/// The files that Kustomize opens for a key at the top, and some patches that are written out.
pub(super) fn local_files<'a>(key: &str, node: &'a Node) -> Vec<&'a str> {
    let each = |node: &'a Node| node.items().iter().chain([node]);
    let entries = each(node).filter(|_| WITH_FILES.contains(&key));
    let members = entries.clone().flat_map(Node::members);
    let named = members.filter(|own| FILES.contains(&folded(&own.key).as_str()));
    let texts = entries.chain(named.flat_map(|own| each(&own.value))).filter_map(Node::as_str);
    texts.filter_map(|text| text.rsplit('=').next()).collect()
}

/// Only the plugins that are built into Kustomize are, bar the one that runs Helm.
pub(super) fn is_harmless_plugin(settings: &SourceFile) -> bool {
    let is_harmless = |own: &Node| {
        let text = |key| own.get(key).and_then(Node::as_str).unwrap_or_default();
        text("apiVersion") == "builtin"
            && !text("kind").contains("Helm")
            && !names_a_remote_file("", own)
    };
    !depends_on_dialect(settings.text())
        && parse_yaml(settings).is_ok_and(|all| all.iter().all(is_harmless))
}

fn is_url(text: &str) -> bool {
    ["http:", "https:"].iter().any(|scheme| text.trim().to_lowercase().starts_with(scheme))
}
