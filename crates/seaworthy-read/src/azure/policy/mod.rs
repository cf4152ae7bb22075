//! Azure Policy. Each deployment says what it declares, and once all of them are read, each
//! cluster gets what reaches it.

mod assignments;
mod binding;
mod clusters;
mod definitions;
mod hierarchy;
mod reach;
mod stated;

pub(crate) use binding::bind;
use seaworthy_model::kubernetes::{Content, Tree};
use seaworthy_model::{DeploymentId, Fact, Gap};
pub(crate) use stated::Settings;

use crate::field::Field;
use crate::manifests::tree;
use crate::reader::Reader;
use crate::unit::Outcome;

/// The data sources that are read as if they were resources.
pub(crate) const LOOKUPS: [&str; 5] = [
    "azurerm_management_group",
    "azurerm_policy_assignment",
    "azurerm_policy_definition",
    "azurerm_policy_definition_built_in",
    "azurerm_policy_set_definition",
];

/// Words in the source of a module that assigns policies.
const MODULE_WORDS: [&str; 4] = ["policy", "policies", "ptn-alz", "caf-enterprise-scale"];

#[derive(Default)]
pub(crate) struct Declared {
    targets: Vec<clusters::Target>,
    safeguards: Vec<clusters::DeclaredSafeguards>,
    assignments: Vec<assignments::DeclaredAssignment>,
    exemptions: Vec<assignments::DeclaredExemption>,
    definitions: Vec<definitions::DeclaredDefinition>,
    groups: Vec<hierarchy::Group>,
    /// Why a deployment may assign more than was seen.
    gaps: Vec<(DeploymentId, Gap)>,
}

impl Declared {
    pub(crate) fn take_from(outcomes: &mut [Outcome]) -> Self {
        let mut all = Self::default();
        for own in outcomes.iter_mut().map(|outcome| &mut outcome.fragment.policies) {
            all.targets.append(&mut own.targets);
            all.safeguards.append(&mut own.safeguards);
            all.assignments.append(&mut own.assignments);
            all.exemptions.append(&mut own.exemptions);
            all.definitions.append(&mut own.definitions);
            all.groups.append(&mut own.groups);
            all.gaps.append(&mut own.gaps);
        }
        all
    }

    pub(crate) fn add_gap(&mut self, deployment: DeploymentId, gap: Gap) {
        self.gaps.push((deployment, gap));
    }
}

pub(crate) fn is_read(kind: &str) -> bool {
    let of_a_scope = |(own, _): &(&str, &str)| {
        let rest = kind.strip_prefix("azurerm_").and_then(|rest| rest.strip_prefix(own));
        matches!(rest, Some("_policy_assignment" | "_policy_exemption"))
    };
    assignments::SCOPES.iter().any(of_a_scope)
        || [assignments::LEGACY, clusters::SAFEGUARDS].contains(&kind)
        || definitions::TYPES.contains(&kind)
        || hierarchy::TYPES.contains(&kind)
}

pub(super) fn read(reader: &mut Reader<'_>) {
    clusters::read(reader);
    assignments::read(reader);
    definitions::read(reader);
    hierarchy::read(reader);
    let Some(evaluator) = reader.site.evaluator else { return };
    let unread = evaluator.incompleteness().map(|cause| evaluator.unknown("policies", cause, None));
    let absent = reader.unseen_modules.such_that(|module| {
        let reason = module.gap.reason.to_lowercase();
        MODULE_WORDS.iter().any(|word| reason.contains(word))
    });
    if let Some(gap) = unread.map(|unread| reader.site.gap(&unread)).or(absent) {
        reader.fragment.policies.add_gap(reader.deployment, gap);
    }
}

/// What an id ends in, which is a name or a GUID; or the whole of an id that is not known.
fn key(id: &Field<'_>) -> Option<String> {
    let text = id.text()?;
    let parts = text.split_path();
    let last = parts.iter().rfind(|part| !part.spelling().is_empty())?;
    Some(last.spelling().to_lowercase())
}

/// A map from each parameter to one of its members: `value` where it is given, `defaultValue`
/// where it is defined.
fn parameters(field: &Field<'_>, member: &str) -> Tree {
    let mut whole = object(field);
    let Content::Map(wrapped) = &whole.content else { return whole };
    let unwrapped = wrapped.iter().filter_map(|(name, wrapper)| {
        let value = match &wrapper.content {
            Content::Map(own) => {
                own.iter().find(|(key, _)| key.eq_ignore_ascii_case(member))?.1.clone()
            }
            Content::Null => return None,
            Content::Unknown(_) => wrapper.clone(),
            _ => {
                let message = format!("a parameter must be an object, as in {{ {member} = ... }}");
                let gap = field.site().malformed(wrapper.span, message);
                Tree { content: Content::Unknown(gap.into()), ..wrapper.clone() }
            }
        };
        Some((name.clone(), value))
    });
    whole.content = Content::Map(unwrapped.collect::<Vec<_>>().into());
    whole
}

/// A JSON object, in a string or not.
fn object(field: &Field<'_>) -> Tree {
    let mut decoded = tree(&field.decoded());
    decoded.sensitive |= field.origin().sensitive;
    let is_understood = match decoded.content {
        Content::Map(_) => true,
        Content::Unknown(_) => field.gap().is_some(),
        _ => !field.is_set(),
    };
    if !is_understood {
        let gap = field.site().malformed(field.origin().written, "this is no JSON object".into());
        decoded.content = Content::Unknown(gap.into());
    }
    decoded
}

/// The major version of `7.*.*`.
fn major(version: &Field<'_>) -> Fact<u32> {
    version.parsed(major_of)
}

fn major_of(version: &str) -> Result<u32, String> {
    let major = version.split('.').next().and_then(|major| major.parse().ok());
    major.ok_or_else(|| format!("{version:?} is no version of a policy definition"))
}

fn strings(list: &Field<'_>) -> Result<Vec<String>, Gap> {
    list.items().all()?.iter().map(|item| item.string().value).collect()
}
