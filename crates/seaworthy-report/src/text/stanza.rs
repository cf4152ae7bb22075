//! The part of `seaworthy.toml` that would settle what is undecided, ready to be filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
// A JSON string is a TOML string too.
use seaworthy_model::kubernetes::notation::json_text as quoted;
use seaworthy_model::{Need, Report};
use seaworthy_source::{Sources, paths};

use super::Detail;

const MAX_LINES: usize = 12;

pub(super) fn lines(sources: &Sources, report: &Report, detail: Detail) -> Vec<String> {
    let existing = report.verdicts.undecided.iter().filter_map(|entry| match &entry.gap.need {
        Need::Subnet(keys) => Some(table("subnets", keys, "range = \"\"")),
        Need::Network(keys) => Some(table("networks", keys, "ranges = [\"\"]")),
        _ => None,
    });
    let tables: IndexSet<_> =
        variable_tables(sources, report).into_iter().chain(existing).collect();
    if tables.is_empty() {
        return Vec::new();
    }
    let file = sources.display(&report.config_folder.join("seaworthy.toml"));
    let mut lines = vec![format!("To settle them, fill this in and add it to {file}:")];
    for (index, table) in tables.iter().enumerate() {
        if detail == Detail::Brief && index > 0 && lines.len() + table.len() > MAX_LINES {
            lines.push(format!("  # ... and {} more; --verbose shows them", tables.len() - index));
            break;
        }
        lines.extend(table.iter().map(|line| format!("  {line}")));
    }
    lines
}

/// One table for each root, with a line for each environment.
fn variable_tables(sources: &Sources, report: &Report) -> Vec<Vec<String>> {
    let mut wanted: IndexMap<&str, BTreeMap<&str, BTreeSet<&str>>> = IndexMap::new();
    for entry in &report.verdicts.undecided {
        let Need::Variables { root, names } = &entry.gap.need else { continue };
        let deployments = report.estate.deployments.iter().filter(|own| own.root == *root);
        let own: Vec<_> = deployments.map(|own| own.environment.as_str()).collect();
        // In another root than the cluster's, the environments may have other names.
        let asked = report.environments(&entry.deployments);
        let all = !own.iter().any(|name| asked.contains(name));
        for environment in own.into_iter().filter(|name| all || asked.contains(name)) {
            wanted
                .entry(root)
                .or_default()
                .entry(environment)
                .or_default()
                .extend(names.iter().map(String::as_str));
        }
    }
    let tables = wanted.into_iter().map(|(root, environments)| {
        let folder = paths::relative(&sources.absolute(Path::new(root)), &report.config_folder);
        let lines = environments.into_iter().map(|(environment, names)| {
            let blanks: Vec<_> =
                names.into_iter().map(|name| format!("{} = \"\"", key(name))).collect();
            format!("environments.{}.vars = {{ {} }}", key(environment), blanks.join(", "))
        });
        [format!("[roots.{}]", quoted(&folder))].into_iter().chain(lines).collect()
    });
    tables.collect()
}

fn table(kind: &str, keys: &[(&str, String)], ranges: &str) -> Vec<String> {
    let named = keys.iter().map(|(key, value)| format!("{key} = {}", quoted(value)));
    let unnamed = keys.is_empty().then(|| "id = \"\"".to_owned());
    // Only Azure has resource groups, and only AWS has zones.
    let zoned = kind == "subnets" && keys.iter().all(|(key, _)| *key != "resource_group");
    let further = zoned
        .then(|| ["zone = \"\"".to_owned(), "network = \"\"".to_owned()])
        .into_iter()
        .flatten();
    [format!("[[existing.{kind}]]")]
        .into_iter()
        .chain(named)
        .chain(unnamed)
        .chain([ranges.to_owned()])
        .chain(further)
        .collect()
}

fn key(name: &str) -> String {
    let bare = !name.is_empty()
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
    if bare { name.to_owned() } else { quoted(name) }
}
