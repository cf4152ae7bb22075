//! What Terraform installs goes where its providers point.

use indexmap::IndexSet;
use seaworthy_model::{Deployment, DeploymentId, Gap, counted};

use super::{Binder, Host};
use crate::discover::DEFAULT;
use crate::manifests::objects::Part;
use crate::manifests::supply::Item;
use crate::manifests::terraform::{Declared, Destination};

/// How many roots are named for one cluster that they may install into. With many of both, naming
/// each for each would bury the report.
const MAX_NAMED_ROOTS: usize = 10;

impl<'a> Binder<'a> {
    pub(super) fn add_terraform(&mut self, declared: Declared) {
        let consignments = declared.consignments.iter();
        let destinations: Vec<_> =
            consignments.map(|own| declared.destination(self.sources, self.estate, own)).collect();
        let mut possible_roots = vec![IndexSet::new(); self.hosts.len()];
        for (consignment, destination) in declared.consignments.into_iter().zip(destinations) {
            let hosts = match destination {
                Destination::Clusters(all) => {
                    self.hosts_where(|host| host.cluster.is_some_and(|at| all.contains(&at)))
                }
                Destination::Unknown => {
                    self.configured_hosts(consignment.deployment, &mut possible_roots)
                }
            };
            self.add(Item::Ready(consignment.part.into()), &hosts);
            for install in consignment.installs {
                self.add(Item::Release(install.into()), &hosts);
            }
        }
        for (host, roots) in possible_roots.iter().enumerate() {
            if roots.len() > MAX_NAMED_ROOTS {
                self.add_doubt(&counted(roots.len() - MAX_NAMED_ROOTS, "more root"), &[host]);
            }
        }
    }

    /// For providers that name no cluster. Unless `seaworthy.toml` does, they may point at any.
    fn configured_hosts(
        &mut self,
        deployment: DeploymentId,
        possible_roots: &mut [IndexSet<&'a str>],
    ) -> Vec<usize> {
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
            let mut possible = self.hosts_where(|host| {
                fits(host)
                    && if has_own {
                        host.root == root
                    } else {
                        !config.lists_workloads_of(&self.folder(host.root))
                    }
            });
            possible.retain(|at| possible_roots[*at].insert_full(root).0 < MAX_NAMED_ROOTS);
            self.add_doubt(root, &possible);
        }
        configured
    }

    fn add_doubt(&mut self, roots: &str, hosts: &[usize]) {
        let gap = Gap::needing(
            format!("a provider in {roots} does not say which cluster it points at"),
            "a provider whose host comes from its cluster, or that root under the cluster's `workloads` in seaworthy.toml",
        );
        self.add(Item::Ready(Part::unread(format!("the objects of {roots}"), gap).into()), hosts);
    }
}
