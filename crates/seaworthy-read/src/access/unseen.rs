//! The parts of a deployment that cannot be looked into, and that may grant something.

use std::rc::Rc;

use seaworthy_model::Gap;

use crate::azure::TEMPLATE_TYPES;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::unseen_modules::{Key, UnseenModules};

/// Words in the address of a resource whose provisioner probably makes a grant.
const GRANTING_WORDS: [&str; 7] =
    ["acr", "assignment", "grant", "iam", "permission", "rbac", "role"];

/// Parts of the commands that make a grant.
const GRANTING_COMMANDS: [&str; 3] =
    ["--attach-acr", "role assignment create", "New-AzRoleAssignment"];

/// Words in the name of a module's argument that takes a principal.
const PRINCIPAL_WORDS: [&str; 4] = ["identity", "object_id", "principal", "role"];

pub(crate) struct Unseen {
    modules: Rc<UnseenModules>,
    script: Option<Gap>,
}

impl Unseen {
    pub(crate) fn of(reader: &Reader<'_>) -> Self {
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
        Self { modules: Rc::clone(&reader.unseen_modules), script }
    }

    /// Why a principal that goes by one of these ids or names may be granted more.
    pub(crate) fn may_grant_to(&self, names: &[&str]) -> Option<Gap> {
        let is_named = |passed: &str| {
            let last = passed.rsplit('/').next().unwrap_or_default();
            names.iter().any(|name| [passed, last].iter().any(|own| own.eq_ignore_ascii_case(name)))
        };
        let is_anyone = |key: &Key| key.is_unknown && key.has_word(&PRINCIPAL_WORDS);
        self.modules
            .such_that(|module| module.keys().any(is_anyone) || module.passed().any(is_named))
            .or_else(|| self.modules.open_to(&["cluster"]))
            .or_else(|| self.script.clone())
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
