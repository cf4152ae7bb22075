//! AKS, through the `azurerm` provider.

mod peerings;
mod policies;
mod pools;
mod root;
mod subnets;
mod time_zone;
mod upgrades;
mod validate;
mod variables;

use serde_json::Value;
pub(crate) use subnets::{LOAD_BALANCERS, POD_RANGE};

use crate::addresses::{Neighbour, Planner, Site};
use crate::cloud::{Cloud, Cluster, Plan, Root};
use crate::configuration::{Existing, Identity};
use crate::lock::{Fixed, Locked};
use crate::spec::Environment;
use crate::spec::aks::{ExistingNetwork, Mode, Os, Settings};
use crate::text::Variables;
use crate::{Note, Options, Refusal};

const WINDOWS_PROFILE: &str = "windows_profile";

impl Cloud for Settings {
    const CLOUD: seaworthy_model::Cloud = seaworthy_model::Cloud::Azure;
    const RESOURCE: &str = "azurerm_kubernetes_cluster.this";

    fn validate(environment: &Environment<Self>, all: &[Environment<Self>]) -> Result<(), Refusal> {
        validate::environment(environment, all)
    }

    fn site(environment: &Environment<Self>) -> Result<Site, Refusal> {
        let (network, at) = (&environment.settings.network, environment.at("network"));
        let peers = network.peerings.iter().flat_map(|(name, peering)| {
            Neighbour::each(&name.0, &peering.range, at.at("peerings").member(&name.0).at("range"))
        });
        let ranges = &network.ranges;
        let given = [ranges.nodes, ranges.pods, ranges.services, ranges.load_balancers];
        let site = Site {
            peers: peers.collect(),
            given: given.into_iter().flatten().map(|own| own.0).collect(),
            ..Site::new(network.range, &network.connected, at)
        };
        let Some(existing) = &network.existing else { return Ok(site) };
        site.existing(existing.identity(), [&existing.range, &existing.in_use], at.at("existing"))
    }

    fn minor(&self) -> u32 {
        self.kubernetes.minor
    }

    fn promoted_from(&self) -> Option<&str> {
        self.upgrades.from.as_deref()
    }

    fn fixed(environment: &Environment<Self>, locked: &Locked) -> Vec<Fixed> {
        let settings = &environment.settings;
        let fixed = |name, value: &str, path| Fixed::new(name, value, environment.at(path));
        // A cluster keeps its profile when its last Windows pool goes.
        let has_profile = settings.has_windows()
            || locked.cluster.get(WINDOWS_PROFILE).is_some_and(|own| own == "set");
        let mut all = vec![
            fixed("cloud", "aks", "cloud"),
            fixed("region", &settings.location(), "region"),
            fixed("network_mode", settings.network.mode.name(), "network.mode"),
            fixed("api", if settings.api.private { "private" } else { "public" }, "api.private"),
            fixed(WINDOWS_PROFILE, if has_profile { "set" } else { "unset" }, "pools"),
        ];
        // The provider replaces a cluster whose default pool has another name.
        let system = pools::system_pool(environment, locked);
        all.extend(system.map(|name| fixed("system_pool", name, "pools")));
        all.extend(
            settings.subscription.iter().map(|id| fixed("subscription", id, "subscription")),
        );
        all
    }

    fn plan(environment: &Environment<Self>, planner: &Planner<'_>) -> Result<Plan, Refusal> {
        subnets::plan(environment, planner)
    }

    fn variables(
        cluster: &Cluster<'_, Self>,
        options: &Options<'_>,
        variables: &mut Variables,
        notes: &mut Vec<Note>,
    ) -> Result<(), Refusal> {
        variables::write(cluster, variables);
        policies::write(cluster.environment, variables)?;
        notes.extend(upgrades::write(cluster.environment, options, variables)?);
        Ok(())
    }

    fn describe_existing(&self, existing: &mut Existing) {
        if let Some(own) = &self.network.existing {
            let (name, resource_group) = (Some(own.name.clone()), Some(own.resource_group.clone()));
            existing.network(&Identity { id: None, name, resource_group }, &own.range, &own.in_use);
        }
        for peer in self.network.peerings.values() {
            let (name, resource_group) = (peer.name.clone(), peer.resource_group.clone());
            existing.network(
                &Identity { id: peer.id.clone(), name, resource_group },
                &peer.range,
                &[],
            );
        }
    }

    fn root(clusters: &[Cluster<'_, Self>], context: Value) -> Result<Root, Refusal> {
        root::files(clusters, context)
    }
}

impl Settings {
    /// `Japan East` is `japaneast`.
    fn location(&self) -> String {
        self.region.replace(' ', "").to_lowercase()
    }

    fn has_windows(&self) -> bool {
        self.pools.values().any(|pool| pool.os == Os::Windows)
    }
}

impl ExistingNetwork {
    fn identity(&self) -> String {
        format!("{}/{}", self.resource_group, self.name).to_lowercase()
    }
}

impl Mode {
    fn name(self) -> &'static str {
        match self {
            Self::Overlay => "overlay",
            Self::NodeSubnet => "node-subnet",
            Self::PodSubnet => "pod-subnet",
            Self::Kubenet => "kubenet",
        }
    }

    fn plugin(self) -> seaworthy_model::AksMode {
        match self {
            Self::Overlay => seaworthy_model::AksMode::Overlay,
            Self::NodeSubnet | Self::PodSubnet => seaworthy_model::AksMode::Flat,
            Self::Kubenet => seaworthy_model::AksMode::Kubenet,
        }
    }
}
