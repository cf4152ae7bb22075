//! Compares what the community eks module is given for a group with what it makes of it.

use seaworthy_model::nodes::ModuleInput;
use seaworthy_model::{Gap, Origin};
use seaworthy_terraform::Cause;

use super::{setting, setting_of};
use crate::aws::launch_template::Template;
use crate::field::Field;
use crate::resource::Resource;
use crate::user_data;

/// Its node group submodules declare all of these, from version 18 on.
const SIGNATURE: [&str; 4] = [
    "pre_bootstrap_user_data",
    "bootstrap_extra_args",
    "user_data_template_path",
    "create_launch_template",
];

const SCRIPT_INPUTS: [&str; 3] =
    ["pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args"];
const NODEADM_INPUTS: [&str; 2] = ["cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"];
const TEMPLATE_INPUTS: [&str; 4] =
    ["ami_id", "block_device_mappings", "key_name", "vpc_security_group_ids"];

/// The security groups that the module adds to the user's.
const OWN_GROUPS: [&str; 2] = ["aws_security_group.node[0]", "aws_eks_cluster.this[0]"];

const NO_TEMPLATE: (&str, &str) = (
    "it goes into the module's launch template, which this group does not use",
    "let the group use the module's launch template, or remove the input",
);

pub(super) fn read(group: &Resource<'_>, template: &Template<'_>) -> Vec<ModuleInput> {
    if !SIGNATURE.iter().all(|name| group.body.module_input(name).is_some()) {
        return Vec::new();
    }
    let mut inputs = Vec::new();
    let mut weigh = |name,
                     (cause, remedy),
                     is_dropped: &dyn Fn(&Field<'_>) -> Result<bool, Gap>| {
        let Some(input) = group.body.module_input(name).and_then(|input| users_part(name, input))
        else {
            return;
        };
        let given = setting(name, &input);
        if given.is_given() != Ok(false) && given.origin().default_of.is_none() {
            let dropped = is_dropped(&input).and_then(|dropped| Ok(dropped && given.is_given()?));
            let origin = Origin { inputs: Vec::new(), ..given.given.origin };
            inputs.push(ModuleInput { name, origin, dropped, cause, remedy });
        }
    };
    let has_no_template = matches!(template, Ok(None));
    if group.kind == "aws_eks_node_group" {
        let disk = (
            "it applies only to a group without a launch template",
            "set the size in block_device_mappings",
        );
        weigh("disk_size", disk, &|_| Ok(!setting_of(&group.body, "disk_size").is_given()?));
        let release = (
            "it gives way to ami_id, and to use_latest_ami_release_version, which is true by default from version 21",
            "set use_latest_ami_release_version = false and no ami_id, or remove the input",
        );
        weigh("ami_release_version", release, &|input| {
            Ok(group.get("release_version").text() != input.text())
        });
        for name in TEMPLATE_INPUTS {
            weigh(name, NO_TEMPLATE, &|_| Ok(has_no_template));
        }
    }
    let words = |otherwise| if has_no_template { NO_TEMPLATE } else { otherwise };
    let script = words((
        "the user data that it writes for this image type leaves the input out",
        "on Amazon Linux 2023 use cloudinit_pre_nodeadm; on Amazon Linux 2 and Windows, name the \
         image and set enable_bootstrap_user_data = true",
    ));
    for name in SCRIPT_INPUTS {
        weigh(name, script, &|input| is_left_out(input, template));
    }
    let nodeadm = words((
        "it is for an Amazon Linux 2023 ami_type, and the parts after nodeadm also need enable_bootstrap_user_data",
        "set an AL2023 ami_type, and put the parts in cloudinit_pre_nodeadm",
    ));
    for name in NODEADM_INPUTS {
        weigh(name, nodeadm, &|parts| match parts.items().all()? {
            [first, ..] => is_left_out(&first.get("content"), template),
            [] => Ok(false),
        });
    }
    inputs
}

fn users_part<'a>(name: &str, input: Field<'a>) -> Option<Field<'a>> {
    if name != "vpc_security_group_ids" {
        return Some(input);
    }
    let is_modules_own = |id: &Field<'_>| {
        let cause = id.value().and_then(|id| id.first_unknown()).map(|hole| &hole.reason().cause);
        matches!(cause, Some(Cause::Computed { address }) if OWN_GROUPS.iter().any(|own| address.contains(own)))
    };
    input.items().known.iter().any(|id| !is_modules_own(id)).then_some(input)
}

/// A template of the user's may indent what it is given, so lines are compared one by one.
fn is_left_out(input: &Field<'_>, template: &Template<'_>) -> Result<bool, Gap> {
    let Some(template) = template.clone()? else { return Ok(true) };
    let written = user_data::decoded(&template.get("user_data"))?;
    let Some(wanted) = input.text() else { return Ok(false) };
    if wanted.spelling().lines().all(|line| written.spelling().contains(line.trim())) {
        return Ok(false);
    }
    let mut holes =
        written.holes().filter(|hole| !matches!(hole.reason().cause, Cause::Computed { .. }));
    let hiding = holes
        .next()
        .filter(|_| written.spelling().lines().any(|line| line.trim_start().starts_with('\0')));
    hiding.map_or(Ok(true), |hole| Err(input.site().gap(hole)))
}
