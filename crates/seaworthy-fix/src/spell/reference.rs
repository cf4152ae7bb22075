//! How one part of a Terraform module refers to what the model knows by its address.

use std::rc::Rc;

use seaworthy_model::Subject;

use super::Speller;
use super::module::Module;
use super::terraform::block;
use crate::edit::Edit;
use crate::outline::{Holder, Outline};

/// The outputs through which the community modules give an attribute of their resources.
const OUTPUTS: [(&str, &str); 5] = [
    ("aws_security_group.node[0].id", "node_security_group_id"),
    ("aws_security_group.cluster[0].id", "cluster_security_group_id"),
    (
        "aws_eks_cluster.this[0].vpc_config[0].cluster_security_group_id",
        "cluster_primary_security_group_id",
    ),
    ("azurerm_kubernetes_cluster.main.identity[0].principal_id", "cluster_identity.principal_id"),
    (
        "azurerm_kubernetes_cluster.main.kubelet_identity[0].object_id",
        "kubelet_identity[0].object_id",
    ),
];

/// The user's block that declares a subject, or calls the downloaded module that does.
pub(super) struct Home<'a> {
    pub(super) outline: Rc<Outline>,
    subject: &'a Subject,
    module: Module,
    /// The address of the module, with a dot at the end; empty for the root.
    prefix: &'a str,
    /// That of the block within the module.
    address: String,
}

impl Speller<'_> {
    pub(super) fn home<'s>(&self, subject: &'s Subject) -> Option<Home<'s>> {
        let outline = self.outline(subject.origin.written)?;
        let block = outline.outermost(subject.origin.written.range().start)?;
        let local = match block.call() {
            Some(name) => format!("module.{name}"),
            None => format!("{}.{}", block.resource_type()?, block.header.last()?),
        };
        let address = &subject.address;
        let (start, _) = address.match_indices(&local).find(|(at, _)| {
            let rest = &address[at + local.len()..];
            (*at == 0 || address[..*at].ends_with('.'))
                && (rest.is_empty() || rest.starts_with(['.', '[']))
        })?;
        let module = self.module_of(&outline);
        Some(Home { outline, subject, module, prefix: &address[..start], address: local })
    }
}

impl Home<'_> {
    pub(super) fn block(&self) -> Option<&Holder> {
        self.outline.outermost(self.subject.origin.written.range().start)
    }

    pub(super) fn refer_to(&self, other: &Subject, attribute: &str) -> Option<String> {
        let is_here = other.deployment == self.subject.deployment && other.uncertainty.is_none();
        let local = other.address.strip_prefix(self.prefix).filter(|_| is_here)?;
        let reference = format!("{local}.{attribute}");
        if !local.starts_with("module.") {
            return Some(reference);
        }
        OUTPUTS.iter().find_map(|(inner, output)| {
            let call = reference
                .strip_suffix(inner)
                .filter(|call| call.matches("module.").count() == 1)?;
            Some(format!("{call}{output}"))
        })
    }

    /// Whether what a reference names is created after this block, which then cannot use it.
    pub(super) fn comes_before(&self, reference: &str) -> bool {
        let names: Vec<_> = reference.split(['.', '[']).take(2).collect();
        self.module.leads(&names.join("."), &self.address)
    }

    /// After this block, and with a name that the module does not have.
    pub(super) fn add_resource(
        &self,
        kind: &str,
        words: &[&str],
        arguments: &[(&str, String)],
    ) -> Option<Edit> {
        let words =
            words.iter().flat_map(|own| own.split(|own: char| !own.is_ascii_alphanumeric()));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let stem = words.join("_").to_ascii_lowercase();
        let mut names =
            [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let name = names.find(|name| self.module.block(&format!("{kind}.{name}")).is_none())?;
        let header = format!("resource \"{kind}\" \"{name}\"");
        Some(self.outline.add_after(self.block()?, &block(&header, arguments, &[])))
    }
}

/// The name that the user gave to a resource, with its key: `this["nodes"]` of `TYPE.this["nodes"]`.
pub(super) fn own_name(subject: &Subject) -> &str {
    let address = subject.address.as_str();
    let before_key = if address.ends_with(']') { address.rfind('[') } else { None };
    let dot = address[..before_key.unwrap_or(address.len())].rfind('.');
    let name = &address[dot.map_or(0, |dot| dot + 1)..];
    name.trim_end_matches("[0]").trim_start_matches("this[")
}
