//! The endpoints of a cluster, and the groups that its control plane and its nodes really have.

use rustc_hash::FxHashSet;
use seaworthy_model::traffic::{Connectivity, EksConnectivity, Interfaces};
use seaworthy_model::{Fact, Gap, Listing};

use super::{cluster_tag, groups, link, links};
use crate::aws::launch_template;
use crate::reader::Reader;
use crate::resource::Resource;
use crate::traffic::{allow_list, may_have_items, proxied};

pub(in crate::aws) fn connectivity(
    reader: &mut Reader<'_>,
    cluster: &Resource<'_>,
) -> Connectivity {
    let (config, name) = (cluster.block("vpc_config"), cluster.get("name"));
    let (tag, tag_doubt) = cluster_tag(&name);
    let primary = link(&config.attribute("cluster_security_group_id")).id;
    let subject = reader.subject(cluster, &name);
    Connectivity::Eks(Box::new(EksConnectivity {
        primary_group: groups::primary_group(reader, primary, &subject, &tag),
        further_groups: links(&config.get("security_group_ids")),
        private_endpoint: config.get("endpoint_private_access").flag_or_default(false, "EKS"),
        public_endpoint: config.get("endpoint_public_access").flag_or_default(true, "EKS"),
        allow_list: allow_list(&config.get("public_access_cidrs")),
        tag,
        tag_doubt,
    }))
}

pub(in crate::aws) fn interfaces(reader: &Reader<'_>, group: &Resource<'_>) -> Interfaces {
    let is_managed = group.kind == "aws_eks_node_group";
    // The taints of other groups are in their user data.
    let is_reserved = may_have_items(&group.get("taint"));
    let template = match launch_template::of(reader, group) {
        Ok(Some(template)) => template,
        Ok(None) => return Interfaces { is_reserved, ..Interfaces::default() },
        Err(gap) => {
            let public_address = Some(Fact::unknown(gap.clone(), group.body.origin()));
            return Interfaces {
                groups: Some(Listing::unknown(gap)),
                public_address,
                proxy: None,
                is_reserved,
            };
        }
    };
    let first = template.block("network_interfaces");
    let mut groups = Listing::default();
    for list in [
        template.get("vpc_security_group_ids"),
        template.get("security_groups"),
        first.get("security_groups"),
    ] {
        groups.extend(links(&list));
    }
    let mut seen = FxHashSet::default();
    groups.known.retain(|own| seen.insert(own.id));
    let groups = match groups.all() {
        Ok([]) if is_managed => None,
        Ok([]) => Some(Listing::unknown(Gap::needing(
            "the nodes get their VPC's default group",
            "security groups in the template",
        ))),
        _ => Some(groups),
    };
    let asked =
        first.get("associate_public_ip_address").or(template.get("associate_public_ip_address"));
    let user_data = launch_template::user_data(template).text();
    let names_a_proxy = user_data.is_some_and(|text| {
        crate::user_data::names_a_proxy(text.base64_of().or(text.gzip_base64_of()).unwrap_or(&text))
    });
    Interfaces {
        groups,
        public_address: asked.if_set().map(|asked| asked.flag()),
        proxy: names_a_proxy.then(proxied),
        is_reserved,
    }
}
