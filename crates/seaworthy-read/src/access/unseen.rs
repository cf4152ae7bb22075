//! The parts of a deployment that cannot be looked into, and that may grant something.

use seaworthy_model::Gap;
use seaworthy_terraform::{Evaluator, Kind, Value};

use crate::azure::TEMPLATE_TYPES;
use crate::reader::Reader;
use crate::resource::Resource;

/// Words in the address of a resource whose provisioner probably makes a grant.
const GRANTING_WORDS: [&str; 7] =
    ["acr", "assignment", "grant", "iam", "permission", "rbac", "role"];

/// Parts of the commands that make a grant.
const GRANTING_COMMANDS: [&str; 3] =
    ["--attach-acr", "role assignment create", "New-AzRoleAssignment"];

/// Words in the name of an argument that takes a principal.
const PRINCIPAL_WORDS: [&str; 4] = ["identity", "object_id", "principal", "role"];

/// Stands among a module's inputs for a principal that is not known.
const ANYONE: &str = "\0anyone";

/// Stands among them before the name of an argument whose value may name anything.
const OPEN: &str = "\0open ";

pub(crate) struct Unseen {
    /// Each module that is not on disk, with the spelling of all that is passed to it.
    modules: Vec<(Gap, Vec<String>)>,
    script: Option<Gap>,
}

impl Unseen {
    pub(crate) fn of(reader: &Reader<'_>) -> Self {
        let modules = reader.site.evaluator.into_iter().flat_map(|evaluator| {
            evaluator.passed_to_unseen_modules().into_iter().map(|(absent, inputs)| {
                let mut spellings = Vec::new();
                gather(evaluator, &inputs, &mut spellings);
                (reader.site.gap(&absent), spellings)
            })
        });
        let mut scripts = reader.managed("null_resource").chain(reader.managed("terraform_data"));
        let script = scripts.find(|script| {
            let name = script.address.rsplit('.').next().unwrap_or_default();
            name.split(['_', '-', '[']).any(|word| GRANTING_WORDS.contains(&word))
        });
        let on_azure = reader.resources.iter().any(|own| own.kind.starts_with("az"));
        let script =
            script.or_else(|| reader.resources.iter().find(|own| on_azure && runs_a_grant(own)));
        let script = script.map(|script| (script, "script")).or_else(|| {
            let mut templates = TEMPLATE_TYPES.into_iter().flat_map(|kind| reader.managed(kind));
            Some((templates.find(|own| may_deploy_a_grant(own))?, "template"))
        });
        let script = script.map(|(script, means)| {
            let reason = format!("{} may make grants with a {means}", script.address);
            Gap::needing(reason, "the grants as resources")
        });
        Self { modules: modules.collect(), script }
    }

    /// Why a principal that goes by one of these ids or names may be granted more.
    pub(crate) fn may_grant_to(&self, names: &[&str]) -> Option<Gap> {
        let is_named = |passed: &str| {
            let last = passed.rsplit('/').next().unwrap_or_default();
            passed == ANYONE
                || names
                    .iter()
                    .any(|name| [passed, last].iter().any(|own| own.eq_ignore_ascii_case(name)))
        };
        self.module_given(is_named)
            .or_else(|| self.module_open_to(&["cluster"]))
            .or_else(|| self.script.clone())
    }

    /// Each string or key that is passed to a module, with the absence of that module.
    pub(crate) fn passed(&self) -> impl Iterator<Item = (&String, &Gap)> {
        self.modules.iter().flat_map(|(gap, passed)| passed.iter().map(move |own| (own, gap)))
    }

    /// The absence of a module that is passed such a string or key.
    pub(crate) fn module_given(&self, wanted: impl Fn(&str) -> bool) -> Option<Gap> {
        let mut modules = self.modules.iter();
        let found = modules.find(|(_, passed)| passed.iter().any(|own| wanted(own)));
        found.map(|(gap, _)| gap.clone())
    }

    /// The absence of a module with an argument that has one of these words in its name, and whose
    /// value may name any thing of that kind.
    pub(crate) fn module_open_to(&self, words: &[&str]) -> Option<Gap> {
        self.module_given(|passed| {
            passed.strip_prefix(OPEN).is_some_and(|key| words.iter().any(|word| key.contains(word)))
        })
    }
}

/// Provisioners are not evaluated, so the text of the block is all there is to go by.
fn runs_a_grant(resource: &Resource<'_>) -> bool {
    let site = resource.body.site();
    let header = resource.body.value().and_then(|own| own.origin.span());
    header.filter(|_| site.evaluator.is_some()).is_some_and(|span| {
        let file = site.sources.file(span.file());
        let rest = file.text().get(span.range().start..).unwrap_or_default();
        let block = rest.split("\nresource ").next().unwrap_or(rest);
        block.split_once("provisioner ").is_some_and(|(_, commands)| {
            GRANTING_COMMANDS.iter().any(|command| commands.contains(command))
                || commands.lines().any(computes_a_command)
        })
    })
}

fn computes_a_command(line: &str) -> bool {
    line.split_once('=').is_some_and(|(key, value)| {
        key.trim() == "command" && !value.trim_start().starts_with(['"', '<'])
    })
}

fn may_deploy_a_grant(deployment: &Resource<'_>) -> bool {
    let template = deployment.get("template_content").or(deployment.get("template_body"));
    let words = ["roleassignments", "templatelink"];
    template.text().is_none_or(|text| {
        let spelling = text.spelling().to_lowercase();
        text.as_hole().is_some() || words.iter().any(|word| spelling.contains(word))
    })
}

fn gather(evaluator: &Evaluator, value: &Value, into: &mut Vec<String>) {
    match &value.kind {
        Kind::List(list) => list.items().iter().for_each(|item| gather(evaluator, item, into)),
        Kind::Map(map) => {
            for entry in map.entries() {
                let key = entry.key.spelling();
                let is_unnamed = matches!(entry.value.kind, Kind::Unknown(_))
                    && PRINCIPAL_WORDS.iter().any(|word| key.contains(word));
                into.push(if is_unnamed { ANYONE } else { key }.into());
                if matches!(&entry.value.kind, Kind::Unknown(hole) if hole.is_unread_input()) {
                    into.push(format!("{OPEN}{key}"));
                }
                gather(evaluator, &entry.value, into);
            }
        }
        Kind::Handle(_) => {
            let ids = ["id", "principal_id"].map(|name| evaluator.member(value, name));
            into.extend(ids.iter().flatten().filter_map(spelling));
            gather(evaluator, &evaluator.expanded(value), into);
        }
        _ => into.extend(spelling(value)),
    }
}

fn spelling(value: &Value) -> Option<String> {
    Some(value.to_text()?.spelling().to_owned()).filter(|own| !own.is_empty())
}
