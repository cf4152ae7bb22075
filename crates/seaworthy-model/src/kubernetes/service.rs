//! Services, and the pods that their ports lead to.

use std::collections::BTreeMap;
use std::fmt;

use super::{Meta, Workload};
use crate::{Fact, Gap};

#[derive(Clone, Debug)]
pub struct Service {
    pub meta: Meta,
    /// `ClusterIP`, `NodePort`, `LoadBalancer` or `ExternalName`.
    pub kind: Fact<String>,
    pub selector: BTreeMap<String, Fact<String>>,
    pub ports: Vec<ServicePort>,
    pub load_balancer_address: Option<Fact<String>>,
    pub load_balancer_class: Option<Fact<String>>,
}

#[derive(Clone, Debug)]
pub struct ServicePort {
    pub port: Fact<u16>,
    pub target: Fact<Target>,
    pub protocol: Fact<Protocol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Number(u16),
    Name(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    Tcp,
    Udp,
    Sctp,
}

/// Where a port of a Service leads.
#[derive(Clone, Debug)]
pub struct Endpoint<'a> {
    /// Nothing when no manifest has the pods, and the port is given by number.
    pub workload: Option<&'a Workload>,
    pub port: Fact<u16>,
    pub protocol: Protocol,
}

impl Service {
    /// The annotation that asks Azure for a load balancer inside the network.
    pub const AZURE_INTERNAL: &str = "service.beta.kubernetes.io/azure-load-balancer-internal";

    /// Follows one of its ports to the ports of its pods, which are among the candidates'.
    pub fn endpoints<'w>(
        &self,
        candidates: impl IntoIterator<Item = &'w Workload>,
        port: &ServicePort,
    ) -> Result<Vec<Endpoint<'w>>, Gap> {
        let protocol = *port.protocol.get()?;
        let workloads: Vec<_> =
            candidates.into_iter().filter(|workload| self.selects(workload)).collect();
        match port.target.get()? {
            Target::Number(number) => {
                let endpoint = |workload| Endpoint {
                    workload,
                    port: Fact::new(*number, port.target.origin.clone()),
                    protocol,
                };
                let nobody = workloads.is_empty().then_some(None);
                Ok(workloads.into_iter().map(Some).chain(nobody).map(endpoint).collect())
            }
            Target::Name(name) => {
                let named = workloads.into_iter().filter_map(|workload| {
                    let mut ports =
                        workload.containers.iter().flat_map(|container| &container.ports);
                    let own = ports.find(|own| own.name.as_ref() == Some(name))?;
                    Some(Endpoint { workload: Some(workload), port: own.number.clone(), protocol })
                });
                let reason = format!(
                    "no pod in the manifests has the port {name} of {}",
                    self.meta.subject.address
                );
                Some(named.collect::<Vec<_>>())
                    .filter(|found| !found.is_empty())
                    .ok_or_else(|| Gap::needing(reason, "the manifest that has it"))
            }
        }
    }

    pub fn selects(&self, workload: &Workload) -> bool {
        let namespaces = self.meta.namespace.as_ref().zip(workload.meta.namespace.as_ref());
        let has = |(key, wanted): (&String, &Fact<String>)| {
            workload.pod_labels.get(key).is_some_and(|own| own.value == wanted.value)
        };
        !self.selector.is_empty()
            && namespaces.is_none_or(|(a, b)| a == b)
            && self.selector.iter().all(has)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Tcp => "TCP",
            Self::Udp => "UDP",
            Self::Sctp => "SCTP",
        })
    }
}
