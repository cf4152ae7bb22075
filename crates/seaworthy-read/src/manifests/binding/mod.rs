//! Which clusters the manifests, charts and kustomizations are for.

mod folders;
mod providers;
mod stated;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seaworthy_model::kubernetes::{Manifests, Object, Unbound};
use seaworthy_model::nodes::minor_version;
use seaworthy_model::{Cluster, Deployment, DeploymentId, Estate, Fact};
use seaworthy_source::{Problem, Sources};

use super::helm::WantedChart;
use super::shelf::Shelf;
use super::supply::{Item, Order, Supply, settle};
use super::terraform::Declared;
use crate::Request;
use crate::discover::{DEFAULT, Survey};

/// What charts are rendered for when the cluster's version is not written or not known.
const USUAL_KUBERNETES: &str = "1.35.0";
const POD_SECURITY: &str = "pod-security.kubernetes.io/";

struct Binder<'a> {
    sources: &'a Sources,
    survey: &'a Survey,
    estate: &'a Estate,
    hosts: Vec<Host<'a>>,
    roots: BTreeSet<&'a str>,
    /// By the folder of their root.
    residents: FxHashMap<PathBuf, Vec<usize>>,
    /// All those of each root, with a cluster or without.
    environments: FxHashMap<&'a str, Vec<&'a str>>,
    items: Vec<Item>,
    /// The paths that are for no cluster, because there are several.
    orphans: Vec<PathBuf>,
    problems: Vec<Problem>,
}

/// A checked cluster, or the stand-in for one when there is none.
struct Host<'a> {
    /// Its place in the estate.
    cluster: Option<usize>,
    root: &'a str,
    environment: &'a str,
    order: Order,
}

/// Gives each checked cluster what is to run on it. Without a cluster, objects are kept only when
/// there is a policy among them.
pub(crate) fn bind(
    sources: &Sources,
    request: &Request,
    survey: &Survey,
    declared: Declared,
    estate: &mut Estate,
) -> (Vec<Problem>, Vec<WantedChart>) {
    let mut binder = Binder::new(sources, request, survey, estate);
    binder.add_terraform(declared);
    binder.add_stated_charts(request);
    binder.add_shelf(Shelf::of(sources, survey, request.chart_cache.as_deref()));
    binder.tell_of_orphans();
    let Binder { hosts, items, mut problems, .. } = binder;
    let (clusters, orders): (Vec<_>, Vec<_>) =
        hosts.into_iter().map(|own| (own.cluster, own.order)).unzip();
    let mut supply = Supply::of(sources, request.chart_cache.as_deref(), &items, &orders);
    estate.absorb(supply.mentioned);
    for (cluster, share) in clusters.into_iter().zip(supply.shares) {
        match cluster.map(|at| &mut estate.clusters[at].manifests) {
            Some(own) if own.is_empty() => *own = share,
            Some(own) => add_to(Arc::make_mut(own), &share),
            None if share.objects.known.iter().any(is_policy) => keep_unbound(estate, share),
            None => supply.problems.retain(|problem| problem.fatal),
        }
    }
    problems.append(&mut supply.problems);
    (problems, supply.charts)
}

impl<'a> Binder<'a> {
    fn new(
        sources: &'a Sources,
        request: &Request,
        survey: &'a Survey,
        estate: &'a Estate,
    ) -> Self {
        let order =
            |version: Option<&str>| Order { kubernetes: kubernetes(version), items: Vec::new() };
        let host = |(at, cluster): (usize, &'a Cluster)| {
            let deployment =
                Some(&estate[cluster.subject.deployment?]).filter(|own| own.checked)?;
            let version = cluster.version.as_ref().filter(|own| !own.origin.sensitive);
            let order = order(version.and_then(Fact::known).map(String::as_str));
            Some(Host {
                cluster: Some(at),
                root: &deployment.root,
                environment: &deployment.environment,
                order,
            })
        };
        let mut hosts: Vec<_> = estate.clusters.iter().enumerate().filter_map(host).collect();
        if hosts.is_empty() {
            let asked = request.kubernetes.as_ref().map(ToString::to_string);
            hosts.push(Host {
                cluster: None,
                root: ".",
                environment: DEFAULT,
                order: order(asked.as_deref()),
            });
        }
        let roots = hosts.iter().map(|host| host.root).collect();
        let (mut residents, mut environments) = (FxHashMap::default(), FxHashMap::default());
        for (at, host) in hosts.iter().enumerate() {
            residents
                .entry(sources.absolute(Path::new(host.root)))
                .or_insert_with(Vec::new)
                .push(at);
        }
        for Deployment { root, environment, .. } in &estate.deployments {
            environments.entry(root.as_str()).or_insert_with(Vec::new).push(environment.as_str());
        }
        let (items, orphans, problems) = Default::default();
        Self {
            sources,
            survey,
            estate,
            hosts,
            roots,
            residents,
            environments,
            items,
            orphans,
            problems,
        }
    }

    fn add(&mut self, item: Item, hosts: &[usize]) {
        for at in hosts {
            self.hosts[*at].order.items.push(self.items.len());
        }
        self.items.push(item);
    }

    fn hosts_where(&self, test: impl Fn(&Host<'a>) -> bool) -> Vec<usize> {
        (0..self.hosts.len()).filter(|at| test(&self.hosts[*at])).collect()
    }

    fn hosts_in<'p>(&self, folders: impl Iterator<Item = &'p Path>) -> Vec<usize> {
        let hosts = folders.filter_map(|folder| self.residents.get(folder)).flatten().copied();
        hosts.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn folder(&self, root: &str) -> PathBuf {
        self.sources.absolute(Path::new(root))
    }
}

/// As Helm takes it.
fn kubernetes(version: Option<&str>) -> String {
    let Some((version, minor)) = version.and_then(|own| Some((own, minor_version(own)?))) else {
        return USUAL_KUBERNETES.into();
    };
    let patch = version.split('.').nth(2).and_then(|own| own.parse::<u32>().ok());
    format!("1.{minor}.{}", patch.unwrap_or_default())
}

fn add_to(own: &mut Manifests, share: &Manifests) {
    own.extend(share.clone());
    settle(&mut own.objects.known);
}

fn is_policy(object: &Object) -> bool {
    let labels = || object.body.at(&["metadata", "labels"])?.members().ok();
    object.group() == "constraints.gatekeeper.sh"
        || object.is("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding")
        || (object.is("", "Namespace")
            && labels().is_some_and(|all| all.iter().any(|(key, _)| key.starts_with(POD_SECURITY))))
}

fn keep_unbound(estate: &mut Estate, manifests: Arc<Manifests>) {
    estate.unbound =
        Some(Unbound { deployment: DeploymentId(estate.deployments.len()), manifests });
    estate.deployments.push(Deployment {
        root: ".".into(),
        environment: DEFAULT.into(),
        checked: true,
        ..Deployment::default()
    });
}
