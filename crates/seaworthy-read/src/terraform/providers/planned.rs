//! What a plan or state adds to the source beside it. It never overrules what the source says.

use seaworthy_terraform::{Cause, Instance, Kind, Marks, Mode, Refinement, Value};

use super::principals;
use crate::plan::Plan;

/// Data sources whose offline answer says more than Terraform's: it leads into other roots, or
/// keeps the places that it was made from.
const FOLLOWED: [&str; 9] = [
    "aws_iam_policy_document",
    "aws_subnet",
    "aws_subnet_ids",
    "aws_subnets",
    "aws_vpc",
    "cloudinit_config",
    "template_cloudinit_config",
    "terraform_remote_state",
    "tfe_outputs",
];

/// The plan's value, where it is better than the one that was computed offline.
pub(super) fn attribute(
    plan: &Plan,
    resource: &Instance<'_>,
    name: &str,
    offline: Option<&Value>,
) -> Option<Value> {
    let is_followed = resource.mode() == Mode::Data && FOLLOWED.contains(&resource.kind());
    let is_settled = offline.is_some_and(|value| {
        !value.deep_marks().has(Marks::ASSUMED)
            && (value.is_known() || (is_followed && !matches!(value.kind, Kind::Unknown(_))))
    });
    // Grants find a principal by the unknown that stands for it, in every root.
    let is_principal = || principals::attribute(resource, name).is_some();
    let planned = plan.find(resource.address()).filter(|_| !is_settled && !is_principal())?;
    let value = planned.get(name).filter(|_| planned.is(resource) != Some(false))?;
    // What only the plan has, such as a missing module's resources, knows a new id by this hole.
    let is_new_id = value.as_unknown().is_some_and(|hole| hole.is(Refinement::Allocated));
    let marks = offline.map_or(Marks::NONE, |own| own.deep_marks().secrecy());
    (value.is_known() || is_new_id).then(|| value.marked(marks))
}

/// The same in a resource's one block of a kind, once it is known.
pub(super) fn block_attribute(
    plan: &Plan,
    resource: &Instance<'_>,
    block: &str,
    name: &str,
) -> Option<Value> {
    let planned = plan.find(resource.address()).filter(|own| own.is(resource) != Some(false))?;
    let blocks = planned.get(block)?;
    blocks
        .as_list()?
        .items()
        .first()?
        .as_map()?
        .get(name)
        .filter(|own| own.as_str().is_some())
        .cloned()
}

/// The plan's value for an argument that only Terraform had the means to evaluate.
pub(super) fn argument(plan: &Plan, owner: &str, name: &str, evaluated: &Value) -> Option<Value> {
    let cause = &evaluated.first_unknown()?.reason().cause;
    let lacks_module = matches!(cause, Cause::MissingModule { .. });
    if !lacks_module && !matches!(cause, Cause::Function { .. } | Cause::Variable { .. }) {
        return None;
    }
    let planned = plan.argument(owner, name)?;
    let is_linked = lacks_module && !matches!(planned.kind, Kind::Unknown(_));
    (planned.is_known() || is_linked).then_some(planned)
}
