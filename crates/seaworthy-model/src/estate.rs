use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::access::{Access, Identities, Term};
use crate::kubernetes::Unbound;
use crate::live::Live;
use crate::traffic::Fabric;
use crate::upgrades::Change;
use crate::{Cluster, Connected, Fact, Gap, Network, Origin, Peering, Provenance, Subnet};

/// Everything that was read, across roots and environments.
///
/// An [`Id`] always leads to an entry: what is only referred to has one whose facts are unknown.
#[derive(Clone, Debug, Default)]
pub struct Estate {
    pub deployments: Vec<Deployment>,
    pub clusters: Vec<Cluster>,
    pub unbound: Option<Unbound>,
    pub networks: IndexMap<Id<Network>, Network, FxBuildHasher>,
    pub subnets: IndexMap<Id<Subnet>, Subnet, FxBuildHasher>,
    /// How many addresses of a subnet were free when it was looked at.
    pub free_addresses: FxHashMap<Id<Subnet>, Result<u64, Gap>>,
    pub access: Access,
    pub fabric: Fabric,
    pub peerings: Vec<Peering>,
    pub connected: Vec<Connected>,
    /// What the plans among the input do to clusters and pools.
    pub changes: Vec<Change>,
    /// The environments in the order that the configuration gives, if it does.
    pub stages: Vec<String>,
    /// When it is judged.
    pub now: Option<Timestamp>,
}

/// For each network, those at the other end of its peerings, each once.
pub type Peers = FxHashMap<Id<Network>, Vec<Result<Id<Network>, Gap>>>;

/// One root in one environment, or one file that describes a cluster.
#[derive(Clone, Debug, Default)]
pub struct Deployment {
    pub root: String,
    pub environment: String,
    /// Deployments with the same pipeline are stages of one another.
    pub pipeline: String,
    /// Its place in the pipeline, where that is known. Production comes last.
    pub stage: Option<usize>,
    pub variable_files: Vec<String>,
    pub workspace: Option<String>,
    /// The major version of each provider that the model was read from.
    pub providers: Vec<(&'static str, u64)>,
    /// It lies in the paths that were asked for; others are only looked into.
    pub checked: bool,
    /// Why it may declare more than was seen.
    pub incomplete: Option<Gap>,
    pub lost: Lost,
    /// What was taken for granted in reading it.
    pub assumptions: Vec<&'static str>,
    /// Set when it shows a cluster that is running.
    pub live: Option<Arc<Live>>,
}

/// Whether a folder, as reports show it, is among examples or tests, and so serves no other root.
pub fn is_sample(folder: &str) -> bool {
    folder
        .split('/')
        .any(|name| matches!(name, "example" | "examples" | "fixtures" | "testdata" | "tests"))
}

/// Why a file that cannot be read, in any root, may hold more for a deployment's clusters.
#[derive(Clone, Debug, Default)]
pub struct Lost {
    pub grants: Option<Gap>,
    /// Rules of filters, and routes.
    pub traffic: Option<Gap>,
    /// Exemptions and mutations.
    pub policies: Option<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeploymentId(pub usize);

/// What a finding can be about.
#[derive(Clone, Debug)]
pub struct Subject {
    /// Nothing for what `seaworthy.toml` states.
    pub deployment: Option<DeploymentId>,
    /// As its format calls it, such as `azurerm_subnet.nodes`.
    pub address: String,
    /// As the cloud calls it, or its address where that is not known.
    pub name: String,
    pub origin: Origin,
    /// Why it may not exist at all.
    pub uncertainty: Option<Gap>,
}

/// Names one thing in the cloud, whichever roots refer to it.
pub struct Id<T>(u64, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub fn of(identity: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        identity.hash(&mut hasher);
        Self(hasher.finish(), PhantomData)
    }

    /// For a table that holds things of several kinds.
    pub fn untyped(self) -> Id<()> {
        Id(self.0, PhantomData)
    }
}

impl Estate {
    /// Adds what one deployment knows. Of two entries for one thing, the better informed stays.
    pub fn absorb(&mut self, other: Self) {
        self.clusters.extend(other.clusters);
        self.free_addresses.extend(other.free_addresses);
        self.access.absorb(other.access);
        self.fabric.absorb(other.fabric);
        self.peerings.extend(other.peerings);
        self.connected.extend(other.connected);
        self.changes.extend(other.changes);
        for (id, network) in other.networks {
            if self.networks.get(&id).is_none_or(|own| own.provenance.yields_to(network.provenance))
            {
                self.networks.insert(id, network);
            }
        }
        for (id, subnet) in other.subnets {
            if self.subnets.get(&id).is_none_or(|own| own.provenance.yields_to(subnet.provenance)) {
                self.subnets.insert(id, subnet);
            }
        }
    }

    /// Puts the real object ids of principals in the place of the unknowns that stood for them,
    /// which are given by their spelling.
    pub fn identify_principals(&mut self, known: &FxHashMap<String, Term>) {
        let Access { principals, grants, memberships, .. } = &mut self.access;
        let of_clusters =
            self.clusters.iter_mut().filter_map(|cluster| match &mut cluster.identities {
                Identities::Aks(own) => Some([&mut own.control_plane, &mut own.kubelet]),
                _ => None,
            });
        let facts = of_clusters.flatten().chain(grants.iter_mut().map(|own| &mut own.principal));
        let terms = (facts.filter_map(|fact| fact.value.as_mut().ok()))
            .chain(principals.iter_mut().map(|own| &mut own.id))
            .chain(memberships.iter_mut().map(|own| &mut own.member));
        for term in terms {
            if let Some(real) = known.get(term.spelling()) {
                term.clone_from(real);
            }
        }
    }

    /// The clusters that were asked about.
    pub fn checked_clusters(&self) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().filter(|cluster| self.is_checked(&cluster.subject))
    }

    pub fn is_checked(&self, subject: &Subject) -> bool {
        subject.deployment.is_some_and(|deployment| self[deployment].checked)
    }

    /// Whether it was read from what is running, and not from what is to be.
    pub fn is_live(&self, subject: &Subject) -> bool {
        subject.deployment.is_some_and(|deployment| self[deployment].live.is_some())
    }

    pub fn peers(&self) -> Peers {
        let mut all = Peers::default();
        for peering in &self.peerings {
            for network in peering.ends.iter().filter_map(Fact::known) {
                let other = peering.ends.iter().find(|end| end.known() != Some(network));
                let uncertain = peering.subject.uncertainty.clone();
                let peer = other.map(|end| uncertain.map_or_else(|| end.get().copied(), Err));
                let peers = all.entry(*network).or_default();
                peers.extend(peer.filter(|peer| !peers.contains(peer)));
            }
        }
        all
    }

    /// The network that a cluster's nodes are in.
    pub fn network_of(&self, cluster: &Cluster) -> Result<Id<Network>, Gap> {
        let networks = cluster.subnets().map(|subnet| self[*subnet.get()?].network.clone());
        let best = networks.min_by_key(|network| {
            network.as_ref().map_or(2, |id| u8::from(self[*id].provenance == Provenance::Mentioned))
        });
        best.unwrap_or_else(|| Err(cluster.why_no_subnet()))
    }
}

impl Index<DeploymentId> for Estate {
    type Output = Deployment;

    fn index(&self, id: DeploymentId) -> &Deployment {
        &self.deployments[id.0]
    }
}

impl Index<Id<Network>> for Estate {
    type Output = Network;

    fn index(&self, id: Id<Network>) -> &Network {
        &self.networks[&id]
    }
}

impl Index<Id<Subnet>> for Estate {
    type Output = Subnet;

    fn index(&self, id: Id<Subnet>) -> &Subnet {
        &self.subnets[&id]
    }
}

// Deriving these would demand the same of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Id({:016x})", self.0)
    }
}
