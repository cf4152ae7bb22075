//! The state of reading one deployment into the model.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use seaworthy_model::{
    Cluster, DeploymentId, Estate, Fact, Gap, Id, Network, PodNetwork, Pool, Range, Subject,
};
use seaworthy_terraform::{Marks, Mode};

use crate::azure::policy;
use crate::catalog::{Directory, Export};
use crate::field::Field;
use crate::manifests::Consignment;
use crate::resource::Resource;
use crate::site::Site;
use crate::unseen_modules::UnseenModules;
use crate::upgrades::windows::StrayWindow;

pub(crate) struct Reader<'a> {
    pub(crate) site: Site<'a>,
    pub(crate) deployment: DeploymentId,
    pub(crate) directory: &'a Directory,
    pub(crate) resources: &'a [Resource<'a>],
    /// The Azure resources that this deployment declares, by the key of their id.
    pub(crate) declared: FxHashMap<String, Export>,
    pub(crate) unseen_modules: Rc<UnseenModules>,
    pub(crate) fragment: Fragment,
}

/// What one deployment adds to the estate. Some of it belongs to things of other deployments.
#[derive(Default)]
pub(crate) struct Fragment {
    pub(crate) estate: Estate,
    /// Each with the key by which pools name it.
    pub(crate) clusters: Vec<(String, Cluster)>,
    pub(crate) pools: Vec<StrayPool>,
    pub(crate) windows: Vec<StrayWindow>,
    /// CNI settings for the cluster with that key, in another root.
    pub(crate) pod_networks: Vec<(String, Fact<PodNetwork>)>,
    /// Further ranges of a network.
    pub(crate) blocks: Vec<(Id<Network>, Fact<Range>)>,
    pub(crate) exports: Vec<Export>,
    /// What is installed on clusters, which may be those of other roots.
    pub(crate) consignments: Vec<Consignment>,
    pub(crate) policies: policy::Declared,
}

/// A pool that is a resource of its own.
pub(crate) struct StrayPool {
    pub(crate) cluster_key: String,
    /// Set when the key is unknown, so that the pool may belong to any cluster.
    pub(crate) doubt: Option<Gap>,
    pub(crate) pool: Pool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        site: Site<'a>,
        deployment: DeploymentId,
        directory: &'a Directory,
        resources: &'a [Resource<'a>],
    ) -> Self {
        Self {
            site,
            deployment,
            directory,
            resources,
            declared: FxHashMap::default(),
            unseen_modules: Rc::new(UnseenModules::of(site)),
            fragment: Fragment::default(),
        }
    }

    pub(crate) fn managed(
        &self,
        kind: &'a str,
    ) -> impl Iterator<Item = &'a Resource<'a>> + use<'a> {
        self.resources
            .iter()
            .filter(move |resource| resource.mode == Mode::Managed && resource.kind == kind)
    }

    /// The data sources of a plan or state that have found something, each with its id.
    pub(crate) fn looked_up(&self, kind: &str) -> Vec<(&'a Resource<'a>, Field<'a>)> {
        let lookups =
            self.resources.iter().filter(|own| own.mode == Mode::Data && own.kind == kind);
        let with_ids = lookups.map(|lookup| (lookup, lookup.attribute("id")));
        with_ids.filter(|(lookup, id)| id.is_set() && lookup.body.gap().is_none()).collect()
    }

    pub(crate) fn subject(&self, resource: &Resource<'_>, name: &Field<'_>) -> Subject {
        Subject {
            uncertainty: resource.uncertainty.clone(),
            ..self.subject_at(resource.address.clone(), &resource.body, name)
        }
    }

    pub(crate) fn subject_at(
        &self,
        address: String,
        place: &Field<'_>,
        name: &Field<'_>,
    ) -> Subject {
        Subject {
            deployment: Some(self.deployment),
            name: printable(name).unwrap_or(&address).to_owned(),
            address,
            origin: place.origin(),
            uncertainty: None,
        }
    }
}

/// A string that is known, not empty and no secret.
pub(crate) fn printable<'f>(field: &'f Field<'_>) -> Option<&'f str> {
    let value = field.value().filter(|value| !value.marks.has(Marks::SENSITIVE))?;
    value.as_str().filter(|text| !text.is_empty())
}
