//! The Kubernetes objects that are meant for a cluster, as far as rules look into them.

pub mod apis;
pub mod notation;
mod object;
pub mod scheduling;
mod selector;
mod service;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use object::{Delivery, Object, Overlay, Release, pod_template_path};
pub use selector::selects;
pub use service::{Endpoint, Protocol, Service, ServicePort, Target};
pub use tree::{Content, Tree};

use rustc_hash::FxHashSet;

use crate::{DeploymentId, Fact, Gap, Id, Listing, Subject, Subnet};

#[derive(Clone, Debug, Default)]
pub struct Manifests {
    /// Every object, whole. The other fields are what some of them mean.
    pub objects: Listing<Object>,
    /// What was to be installed and could not be rendered or read. `objects.more` is the first.
    pub unread: Vec<Unread>,
    pub workloads: Vec<Workload>,
    pub services: Vec<Service>,
    pub ingresses: Vec<Ingress>,
    pub webhooks: Vec<Webhook>,
    /// The service accounts that have pull secrets.
    pub pulling_accounts: Vec<Meta>,
    /// The subnets that `ENIConfig` objects give to pods.
    pub pod_subnets: Vec<Fact<Id<Subnet>>>,
}

/// Objects with a policy among them, when there is no cluster to check.
#[derive(Clone, Debug)]
pub struct Unbound {
    pub deployment: DeploymentId,
    pub manifests: Arc<Manifests>,
}

#[derive(Clone, Debug)]
pub struct Unread {
    /// Such as `helm_release.ingress`, or a folder.
    pub address: String,
    pub gap: Gap,
}

#[derive(Clone, Debug)]
pub struct Meta {
    /// Its address is `Kind namespace/name`.
    pub subject: Subject,
    /// Nothing when it is left to whoever applies the manifest.
    pub namespace: Option<String>,
    pub annotations: BTreeMap<String, Fact<String>>,
    pub delivery: Delivery,
}

/// Anything that has a pod template, or a pod itself.
#[derive(Clone, Debug)]
pub struct Workload {
    pub meta: Meta,
    pub pod_labels: BTreeMap<String, Fact<String>>,
    pub host_network: Fact<bool>,
    pub service_account: Option<Fact<String>>,
    pub has_pull_secrets: bool,
    pub node_selector: BTreeMap<String, Fact<String>>,
    /// Init containers too.
    pub containers: Vec<Container>,
}

#[derive(Clone, Debug)]
pub struct Container {
    pub image: Fact<String>,
    pub ports: Vec<ContainerPort>,
    /// The names of its flags, such as `--aws-region`. Values are not kept: they may be secrets.
    pub flags: Listing<String>,
    /// The names of its environment variables.
    pub environment: Listing<String>,
}

#[derive(Clone, Debug)]
pub struct ContainerPort {
    pub name: Option<String>,
    pub number: Fact<u16>,
}

#[derive(Clone, Debug)]
pub struct Ingress {
    pub meta: Meta,
    pub class: Option<Fact<String>>,
}

/// A Service that the API server calls: for admission, for conversion, or as an `APIService`.
#[derive(Clone, Debug)]
pub struct Webhook {
    pub meta: Meta,
    pub service: Fact<String>,
    pub service_namespace: Fact<String>,
    pub port: Fact<u16>,
    /// With `failurePolicy: Ignore`, requests are admitted after a timeout instead of refused.
    pub fails_open: bool,
}

impl Manifests {
    pub fn unread(address: impl Into<String>, gap: Gap) -> Self {
        let unread = vec![Unread { address: address.into(), gap: gap.clone() }];
        Self { objects: Listing::unknown(gap), unread, ..Self::default() }
    }

    pub fn extend(&mut self, other: Self) {
        self.objects.extend(other.objects);
        self.unread.extend(other.unread);
        self.workloads.extend(other.workloads);
        self.services.extend(other.services);
        self.ingresses.extend(other.ingresses);
        self.webhooks.extend(other.webhooks);
        self.pulling_accounts.extend(other.pulling_accounts);
        self.pod_subnets.extend(other.pod_subnets);
    }

    /// Adds the objects of a running cluster, less those that one of these is about to replace.
    pub fn add_unless_replaced(&mut self, mut running: Self) {
        let own: FxHashSet<_> = self.objects.known.iter().map(|own| &own.subject.address).collect();
        let stays = |subject: &Subject| !own.contains(&subject.address);
        running.objects.known.retain(|object| stays(&object.subject));
        running.workloads.retain(|workload| stays(&workload.meta.subject));
        running.services.retain(|service| stays(&service.meta.subject));
        running.ingresses.retain(|ingress| stays(&ingress.meta.subject));
        running.webhooks.retain(|webhook| stays(&webhook.meta.subject));
        running.pulling_accounts.retain(|account| stays(&account.subject));
        self.extend(running);
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_surely_empty() && self.pod_subnets.is_empty()
    }

    /// Whether its pods may have pull secrets, of their own or from their service account.
    pub fn has_pull_secrets(&self, workload: &Workload) -> bool {
        let name = (workload.service_account.as_ref())
            .map_or(Some("default"), |own| own.known().map(String::as_str));
        let is_its_own = |account: &Meta| {
            let namespaces = account.namespace.as_ref().zip(workload.meta.namespace.as_ref());
            name.is_none_or(|name| name == account.subject.name)
                && namespaces.is_none_or(|(a, b)| a == b)
        };
        workload.has_pull_secrets || self.pulling_accounts.iter().any(is_its_own)
    }

    pub fn load_balancers(&self) -> impl Iterator<Item = &Service> {
        self.services
            .iter()
            .filter(|service| service.kind.known().is_some_and(|kind| kind == "LoadBalancer"))
    }

    /// Follows a webhook through its Service to the ports of pods.
    pub fn behind(&self, webhook: &Webhook) -> Result<Vec<Endpoint<'_>>, Gap> {
        let (name, namespace) = (webhook.service.get()?, webhook.service_namespace.get()?);
        let missing = |what: String| {
            Gap::needing(format!("{what} is in no manifest"), "the manifest that has it")
        };
        let mut services = self.services.iter();
        let service = services.find(|own| {
            own.meta.subject.name == *name
                && own.meta.namespace.as_ref().is_none_or(|own| own == namespace)
        });
        let service = service.ok_or_else(|| missing(format!("Service {namespace}/{name}")))?;
        let wanted = webhook.port.get()?;
        let port = service.ports.iter().find(|own| own.port.known() == Some(wanted));
        service.endpoints(
            &self.workloads,
            port.ok_or_else(|| missing(format!("port {wanted} of Service {namespace}/{name}")))?,
        )
    }
}
