//! A new value for a setting: where the old one is written, or else as a new argument.

use seaworthy_model::Origin;
use seaworthy_model::intent::Key;
use seaworthy_source::Span;
use seaworthy_terraform::spelling::quoted;

use super::Speller;
use super::terraform::block;
use crate::edit::Edit;
use crate::outline::{Holder, Outline};

const AKS: &str = "azurerm_kubernetes_cluster";
const EKS: &str = "aws_eks_cluster";

/// A block that would need further arguments is not made.
const MAY_BE_MADE: &str = "kubernetes_network_config";

/// The nested block and the argument of a resource.
fn argument(kind: &str, key: Key) -> Option<(Option<&'static str>, &'static str)> {
    Some(match (kind, key) {
        (AKS, Key::ServiceRange) => (Some("network_profile"), "service_cidr"),
        (AKS, Key::PodRange) => (Some("network_profile"), "pod_cidr"),
        (AKS, Key::DnsAddress) => (Some("network_profile"), "dns_service_ip"),
        (EKS, Key::ServiceRange) => (Some(MAY_BE_MADE), "service_ipv4_cidr"),
        (EKS, Key::PrivateEndpoint) => (Some("vpc_config"), "endpoint_private_access"),
        ("aws_vpc", Key::DnsSupport) => (None, "enable_dns_support"),
        ("aws_vpc", Key::DnsHostnames) => (None, "enable_dns_hostnames"),
        _ => return None,
    })
}

/// The input of a community module.
fn input(outline: &Outline, call: &Holder, key: Key) -> Option<&'static str> {
    let source = outline.value(call, "source")?.trim_matches('"').to_ascii_lowercase();
    // Version 21 of the EKS module took `cluster_` off its inputs.
    let is_old = call.member("cluster_name").is_some();
    Some(match (source.as_str(), key) {
        ("azure/aks/azurerm", Key::ServiceRange) => "net_profile_service_cidr",
        ("azure/aks/azurerm", Key::PodRange) => "net_profile_pod_cidr",
        ("azure/aks/azurerm", Key::DnsAddress) => "net_profile_dns_service_ip",
        ("terraform-aws-modules/eks/aws", Key::ServiceRange) if is_old => {
            "cluster_service_ipv4_cidr"
        }
        ("terraform-aws-modules/eks/aws", Key::ServiceRange) => "service_ipv4_cidr",
        ("terraform-aws-modules/vpc/aws", Key::DnsHostnames) => "enable_dns_hostnames",
        _ => return None,
    })
}

impl Speller<'_> {
    pub(super) fn set(
        &self,
        origin: &Origin,
        key: Option<Key>,
        old: &str,
        new: &str,
    ) -> Option<Edit> {
        if origin.default_of.is_some() {
            return self.add_setting(origin.written, key?, new);
        }
        let mut places = [&origin.written].into_iter().chain(&origin.inputs);
        places.find_map(|span| self.replace_word(*span, old, new))
    }

    /// Only a value that is written out is replaced, and never the expression that computes one.
    pub(super) fn replace_word(&self, span: Span, old: &str, new: &str) -> Option<Edit> {
        let (file, range) = (self.editable(span)?, span.range());
        let written = file.text().get(range.clone())?;
        let is_part = |character: char| character.is_alphanumeric() || "./_".contains(character);
        let mut words = written.match_indices(old).map(|(at, _)| at).filter(|at| {
            !written[..*at].ends_with(is_part) && !written[at + old.len()..].starts_with(is_part)
        });
        let start = range.start + words.next().filter(|_| !written.contains('('))?;
        words.next().is_none().then(|| Edit::replace(&file, start..start + old.len(), new))
    }

    fn add_setting(&self, span: Span, key: Key, new: &str) -> Option<Edit> {
        let outline = self.outline(span)?;
        let owner = outline.outermost(span.range().start)?;
        let (nested, name) = match owner.resource_type() {
            Some(kind) => argument(kind, key)?,
            None => (None, input(&outline, owner, key)?),
        };
        let value = if new.parse::<bool>().is_ok() { new.to_owned() } else { quoted(new) };
        let holder = match nested {
            Some(nested @ MAY_BE_MADE) if !outline.has_blocks(owner, nested) => {
                return outline.add_paragraph(owner, &block(nested, &[(name, value)], &[]));
            }
            Some(nested) => outline.child(owner, nested)?,
            None => owner,
        };
        // One that is there has come to null in a way that is not followed here.
        holder
            .member(name)
            .is_none()
            .then(|| outline.add_arguments(holder, &format!("{name} = {value}")))?
    }
}
