//! The part of `seaworthy.toml` that would settle what is undecided, ready to be filled in.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use seaworthy_model::{Need, Report};
use seaworthy_source::{Sources, paths};

use super::Detail;

const MAX_LINES: usize = 10;

pub(super) fn lines(sources: &Sources, report: &Report, detail: Detail) -> Vec<String> {
    let mut variables: IndexMap<String, IndexSet<String>> = IndexMap::new();
    let mut existing = IndexSet::new();
    for entry in &report.verdicts.undecided {
        match &entry.gap.need {
            Need::Variable { root, name } => {
                let folder =
                    paths::relative(&sources.absolute(Path::new(root)), &report.config_folder);
                let deployments = &report.estate.deployments;
                let own: Vec<_> = deployments
                    .iter()
                    .filter(|deployment| deployment.root == *root)
                    .map(|own| own.environment.as_str())
                    .collect();
                // In another root than the cluster's, the environments may have other names.
                let asked = report.environments(&entry.deployments);
                let all = !own.iter().any(|name| asked.contains(name));
                for environment in own.iter().filter(|name| all || asked.contains(name)) {
                    let table = format!(
                        "[roots.{}.environments.{}.vars]",
                        quoted(&folder),
                        key(environment)
                    );
                    variables.entry(table).or_default().insert(format!("{} = \"\"", key(name)));
                }
            }
            Need::Subnet(keys) => existing.extend([table("subnets", keys, "range = \"\"")]),
            Need::Network(keys) => existing.extend([table("networks", keys, "ranges = [\"\"]")]),
            _ => {}
        }
    }
    let variables =
        variables.into_iter().map(|(table, entries)| [table].into_iter().chain(entries).collect());
    let tables: Vec<Vec<String>> = variables.chain(existing).collect();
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

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn key(name: &str) -> String {
    let bare = !name.is_empty()
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
    if bare { name.to_owned() } else { quoted(name) }
}
