//! What Terraform installs goes where its providers point.

use seaworthy_model::{Deployment, DeploymentId, Gap};

use super::{Binder, Host};
use crate::discover::DEFAULT;
use crate::manifests::objects::Part;
use crate::manifests::supply::Item;
use crate::manifests::terraform::{Declared, Destination};

impl Binder<'_> {
    pub(super) fn add_terraform(&mut self, declared: Declared) {
        let consignments = declared.consignments.iter();
        let destinations: Vec<_> =
            consignments.map(|own| declared.destination(self.sources, self.estate, own)).collect();
        for (consignment, destination) in declared.consignments.into_iter().zip(destinations) {
            let hosts = match destination {
                Destination::Clusters(all) => {
                    self.hosts_where(|host| host.cluster.is_some_and(|at| all.contains(&at)))
                }
                Destination::Unknown => self.configured_hosts(consignment.deployment),
            };
            self.add(Item::Ready(consignment.part.into()), &hosts);
            for install in consignment.installs {
                self.add(Item::Release(install.into()), &hosts);
            }
        }
    }

    /// For providers that name no cluster. Unless `seaworthy.toml` does, they may point at any.
    fn configured_hosts(&mut self, deployment: DeploymentId) -> Vec<usize> {
        let Deployment { root, environment, checked, .. } = &self.estate[deployment];
        let fits = |host: &Host<'_>| {
            host.cluster.is_some()
                && (host.environment == environment
                    || [host.environment, environment].contains(&DEFAULT))
        };
        let config = &self.survey.config;
        let file = self.folder(root).join("main.tf");
        let mut configured = self.hosts_in(config.roots_of_workload(&file));
        configured.retain(|at| fits(&self.hosts[*at]));
        if configured.is_empty() && *checked {
            let has_own = self.roots.contains(root.as_str());
            let possible = self.hosts_where(|host| {
                fits(host)
                    && if has_own {
                        host.root == root
                    } else {
                        !config.lists_workloads_of(&self.folder(host.root))
                    }
            });
            let gap = Gap::needing(
                format!("a provider in {root} does not say which cluster it points at"),
                "a provider whose host comes from its cluster, or that root under the cluster's `workloads` in seaworthy.toml",
            );
            self.add(
                Item::Ready(Part::unread(format!("the objects of {root}"), gap).into()),
                &possible,
            );
        }
        configured
    }
}
