//! The security groups that eksctl creates. Those that the file attaches are added to them.

use seaworthy_model::traffic::{Connectivity, EksConnectivity, Filter, HTTPS, Interfaces, Link};
use seaworthy_model::{Fact, Gap, Id, Listing, Subject};

use super::EKSCTL;
use crate::aws::traffic::{admit_members, cluster_tag, create_group, link, links, primary_group};
use crate::field::Field;
use crate::reader::Reader;
use crate::traffic::{allow_list, may_have_items, proxied};

/// The groups of the cluster's own stack.
pub(super) struct Stack {
    settings: EksConnectivity,
    control_plane: Link<Filter>,
    shared: Link<Filter>,
}

impl Stack {
    pub(super) fn read(reader: &mut Reader<'_>, config: &Field<'_>, cluster: &Subject) -> Self {
        let vpc = config.get("vpc");
        let (tag, tag_doubt) = cluster_tag(&config.get("metadata").get("name"));
        let primary = primary_group(reader, Id::of((reader.deployment, "primary")), cluster, &tag);
        let mut given_or_made = |given: Field<'_>, name| match given.items().known.first() {
            Some(id) => link(id),
            None => generated(reader, cluster, name),
        };
        let given = vpc.get("securityGroup").or(vpc.get("controlPlaneSecurityGroupIDs"));
        let mut further_groups = links(&given);
        let control_plane = given_or_made(given, "control plane");
        let shared = given_or_made(vpc.get("sharedNodeSecurityGroup"), "shared node");
        if further_groups.known.is_empty() {
            further_groups.known.push(control_plane.clone());
        }
        admit_members(reader, &shared, &shared, None);
        if vpc.get("manageSharedNodeSecurityGroupRules").flag_or(true) != Ok(false) {
            admit_members(reader, &shared, &primary, None);
            admit_members(reader, &primary, &shared, None);
        }
        let (endpoints, private) = (vpc.get("clusterEndpoints"), is_private(config));
        let settings = EksConnectivity {
            primary_group: primary,
            further_groups,
            private_endpoint: match private {
                Ok(false) => endpoints.get("privateAccess").flag_or_default(false, EKSCTL),
                value => Fact { value, origin: config.get("privateCluster").origin() },
            },
            public_endpoint: endpoints.get("publicAccess").flag_or_default(true, EKSCTL),
            allow_list: allow_list(&vpc.get("publicAccessCIDRs")),
            tag,
            tag_doubt,
        };
        Self { settings, control_plane, shared }
    }

    pub(super) fn into_connectivity(self) -> Connectivity {
        Connectivity::Eks(self.settings.into())
    }

    pub(super) fn interfaces(
        &self,
        reader: &mut Reader<'_>,
        group: &Field<'_>,
        subject: &Subject,
        is_managed: bool,
    ) -> Interfaces {
        let asked = group.get("securityGroups");
        let mut groups = links(&asked.get("attachIDs"));
        if group.get("launchTemplate").is_set() {
            groups = Listing::unknown(Gap::needing(
                "the group's launch template is not in these files",
                "a group without one",
            ));
        } else if is_managed {
            groups.known.push(self.settings.primary_group.clone());
        } else {
            match asked.get("withShared").flag_or(true) {
                Ok(wanted) => groups.known.extend(wanted.then(|| self.shared.clone())),
                Err(gap) => groups.more = Some(gap),
            }
            match asked.get("withLocal").flag_or(true) {
                Ok(wanted) => {
                    groups.known.extend(wanted.then(|| self.local_group(reader, subject)));
                }
                Err(gap) => groups.more = Some(gap),
            }
        }
        let commands = group.get("preBootstrapCommands").items().known;
        let names_a_proxy = commands
            .iter()
            .filter_map(Field::text)
            .any(|own| own.spelling().to_lowercase().contains("_proxy"));
        Interfaces {
            groups: Some(groups),
            public_address: None,
            proxy: names_a_proxy.then(proxied),
            is_reserved: may_have_items(&group.get("taints")),
        }
    }

    /// It lets in the control plane, and no other node.
    fn local_group(&self, reader: &mut Reader<'_>, pool: &Subject) -> Link<Filter> {
        let local = Link::to(Id::of((reader.deployment, &pool.address)), pool.origin.clone());
        let subject =
            Subject { address: format!("eksctl's group for {}", pool.address), ..pool.clone() };
        create_group(reader, &local, subject, Some(&self.settings.tag));
        admit_members(
            reader,
            &local,
            &self.control_plane,
            Some(vec![HTTPS..=HTTPS, 1025..=u16::MAX]),
        );
        admit_members(reader, &self.control_plane, &local, Some(vec![HTTPS..=HTTPS]));
        local
    }
}

/// eksctl gives such a cluster its private endpoint and the VPC endpoints that it needs.
pub(super) fn is_private(config: &Field<'_>) -> Result<bool, Gap> {
    config.get("privateCluster").get("enabled").flag_or(false)
}

fn generated(reader: &mut Reader<'_>, cluster: &Subject, name: &str) -> Link<Filter> {
    let group = Link::to(Id::of((reader.deployment, name)), cluster.origin.clone());
    let subject = Subject { address: format!("eksctl's {name} group"), ..cluster.clone() };
    create_group(reader, &group, subject, None);
    group
}
