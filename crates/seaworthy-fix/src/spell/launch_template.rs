//! Takes a setting off a node group or its launch template, or moves it from one to the other.

use seaworthy_model::Origin;
use seaworthy_terraform::spelling::quoted;

use super::Speller;
use super::terraform::block;
use crate::edit::Edit;
use crate::outline::{Holder, Outline};

impl Speller<'_> {
    pub(super) fn remove(&self, owner: &Origin, name: &str) -> Option<Vec<Edit>> {
        let outline = self.outline(owner.written)?;
        let resource = outline.outermost(owner.written.range().start)?;
        resource.resource_type()?;
        let (holder, name) = match name.split_once('.') {
            Some((nested, name)) => (outline.child(resource, nested)?, name),
            None => (resource, name),
        };
        Some(outline.remove(holder.member(name)?))
    }

    /// A template that has disks of its own keeps them as they are.
    pub(super) fn move_disk_size(
        &self,
        group: &Origin,
        template: &Origin,
        device: &str,
    ) -> Option<Vec<Edit>> {
        let (from, to) = (self.outline(group.written)?, self.outline(template.written)?);
        let size = from.value(from.outermost(group.written.range().start)?, "disk_size")?;
        let target = declaration(&to, template)?;
        let mut edits = self.remove(group, "disk_size")?;
        if !to.has_blocks(target, "block_device_mappings") {
            let ebs = block("ebs", &[("volume_size", movable(size, &from, &to)?)], &[]);
            let mapping =
                block("block_device_mappings", &[("device_name", quoted(device))], &[ebs]);
            edits.push(to.add_paragraph(target, &mapping)?);
        }
        Some(edits)
    }

    pub(super) fn move_key_pair(&self, group: &Origin, template: &Origin) -> Option<Vec<Edit>> {
        let (from, to) = (self.outline(group.written)?, self.outline(template.written)?);
        let access = from.child(from.outermost(group.written.range().start)?, "remote_access")?;
        let target = declaration(&to, template)?;
        // The groups that may connect have no place in a template, and must not be lost.
        if access.members.len() > 1 || target.member("key_name").is_some() {
            return None;
        }
        let key = movable(from.value(access, "ec2_ssh_key")?, &from, &to)?;
        let mut edits = self.remove(group, "remote_access")?;
        edits.push(to.add_arguments(target, &format!("key_name = {key}"))?);
        Some(edits)
    }
}

/// Nothing for a template that is looked up, or made by a downloaded module.
fn declaration<'o>(outline: &'o Outline, template: &Origin) -> Option<&'o Holder> {
    let block = outline.outermost(template.written.range().start)?;
    (block.resource_type() == Some("aws_launch_template")).then_some(block)
}

/// An expression that means the same in another resource.
fn movable(expression: &str, from: &Outline, to: &Outline) -> Option<String> {
    let is_bound = ["each.", "count."].iter().any(|name| expression.contains(name));
    let in_one_module = from.file.path().parent() == to.file.path().parent();
    (in_one_module && !is_bound).then(|| expression.to_owned())
}
