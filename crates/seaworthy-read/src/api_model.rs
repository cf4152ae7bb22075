//! The API models of acs-engine and aks-engine.

use std::sync::Arc;

use seaworthy_model::access::Identities;
use seaworthy_model::nodes::{ClusterSetup, minor_version};
use seaworthy_model::range::{self, AZURE_PODS, AZURE_SERVICES};
use seaworthy_model::traffic::Connectivity;
use seaworthy_model::upgrades::ClusterUpgrades;
use seaworthy_model::{
    AksMode, ApiModel, Cloud, Cluster, Fact, Gap, Id, Listing, Need, Network, Origin, Platform,
    Pool, Provenance, Range, Subject, Subnet,
};
use seaworthy_source::document::Node;

use crate::field::Field;
use crate::reader::Reader;

const ENGINE: &str = "the engine";
const OWN_NETWORK: Range = range::of([10, 0, 0, 0], 8);
const OWN_SUBNET: Range = range::of([10, 240, 0, 0], 16);
const OWN_SUBNET_WITH_PODS: Range = range::of([10, 240, 0, 0], 12);
const OWN_AGENT_SUBNET: Range = range::of([10, 248, 0, 0], 13);

/// The last minor version of Kubernetes from the days when kubenet was the default.
const LAST_WITH_KUBENET: u32 = 7;

/// Late engines give a Linux agent no address for the add-ons that run on its own network.
const HOST_NETWORK_ADDONS: u64 = 12;

/// The object that holds the profiles, with or without what usually surrounds it.
pub(crate) fn properties(document: &Node) -> Option<&Node> {
    let properties = document.get("properties").unwrap_or(document);
    let orchestrator =
        properties.get("orchestratorProfile").and_then(|profile| profile.get("orchestratorType"));
    let is_kubernetes = orchestrator
        .and_then(Node::as_str)
        .is_none_or(|name| name.eq_ignore_ascii_case("kubernetes"));
    let has_profiles =
        ["masterProfile", "orchestratorProfile"].iter().any(|name| properties.get(name).is_some());
    (is_kubernetes && has_profiles).then_some(properties)
}

struct Model<'a> {
    master: Field<'a>,
    settings: Field<'a>,
    mode: Fact<AksMode>,
    subject: Subject,
}

pub(crate) fn read(reader: &mut Reader<'_>, properties: &Field<'_>) {
    let orchestrator = properties.get_any_case("orchestratorProfile");
    let (master, settings) =
        (properties.get_any_case("masterProfile"), orchestrator.get_any_case("kubernetesConfig"));
    let version = orchestrator
        .get_any_case("orchestratorVersion")
        .or(orchestrator.get_any_case("orchestratorRelease"));
    let subject =
        reader.subject_at(reader.site.root.into(), properties, &master.get_any_case("dnsPrefix"));
    let model = Model { mode: mode(&settings, &version), master, settings, subject };

    let cluster_subnet = first_ipv4(&model.settings.get_any_case("clusterSubnet"));
    let pod_range = model.mode.known().is_none_or(|mode| *mode != AksMode::Flat).then(|| {
        let range =
            cluster_subnet.clone().unwrap_or_else(|| model.settings.default(AZURE_PODS, ENGINE));
        // A malformed plugin is reported on its own, and is no fault of the range.
        let mode = model.mode.get().map_err(|gap| Gap::new(gap.reason, Need::Repair));
        range.and_then(|range| mode.map(|_| range))
    });
    let services = model.settings.get_any_case("serviceCidr");
    let dns = model.settings.get_any_case("dnsServiceIP");
    let custom_network = model.master.get_any_case("vnetSubnetId").is_set();
    let own_subnets = (!custom_network).then(|| model.own_subnets(reader, cluster_subnet.clone()));

    let masters = model.master.is_set().then(|| (model.master.clone(), true));
    let agents = properties
        .get_any_case("agentPoolProfiles")
        .items()
        .known
        .into_iter()
        .map(|agent| (agent, false));
    let pools = masters.into_iter().chain(agents).map(|(profile, is_master)| {
        let own = own_subnets.map(|[masters, agents]| if is_master { masters } else { agents });
        model.pool(reader, &profile, own, is_master)
    });
    let mut pools = Listing::from(pools.collect::<Vec<_>>());
    if !model.master.is_set() {
        pools.more = Some(Gap::needing("the model has no masterProfile", "the whole API model"));
    }
    let first_master = model.master.get_any_case("firstConsecutiveStaticIP");
    let platform = ApiModel {
        cluster_subnet,
        node_block: model.node_block(),
        // The engine overwrites this address when it makes the network itself.
        first_master_address: first_master
            .if_set()
            .filter(|_| custom_network)
            .and_then(|first| first.address()),
        claimed_network: model
            .master
            .get_any_case("vnetCidr")
            .if_set()
            .filter(|_| custom_network)
            .and_then(|claimed| claimed.range()),
        mode: model.mode,
    };
    let cluster = Cluster {
        upgrades: ClusterUpgrades::default(),
        subject: model.subject,
        version: version.if_set().map(|version| version.string()),
        platform: Platform::ApiModel(platform),
        setup: ClusterSetup::None,
        pools,
        connectivity: Connectivity::Generated,
        pod_range,
        manifests: Arc::default(),
        identities: Identities::Unstated,
        dns_address: if dns.is_set() { dns.address() } else { None },
        service_range: if services.is_set() {
            first_ipv4(&services)
        } else {
            Some(model.settings.default(AZURE_SERVICES, ENGINE))
        },
    };
    reader.fragment.clusters.push((String::new(), cluster));
}

fn mode(settings: &Field<'_>, version: &Field<'_>) -> Fact<AksMode> {
    let (plugin, policy) =
        (settings.get_any_case("networkPlugin"), settings.get_any_case("networkPolicy"));
    let chosen = plugin.keyword_or("").and_then(|plugin| {
        Ok(match (plugin.as_str(), policy.keyword_or("")?.as_str()) {
            ("kubenet", _) | (_, "none") => Some(AksMode::Kubenet),
            ("azure", _) | ("", "azure") => Some(AksMode::Flat),
            ("", "" | "calico") => None,
            _ => Some(AksMode::Unmanaged),
        })
    });
    if let Some(value) = chosen.transpose() {
        return Fact { value, origin: plugin.or(policy).origin() };
    }
    let minor = version.keyword_or("").ok().and_then(|version| minor_version(&version));
    match minor {
        Some(..=LAST_WITH_KUBENET) => {
            settings.default(AksMode::Kubenet, "acs-engine in the days of that Kubernetes version")
        }
        _ => settings.default(AksMode::Flat, ENGINE),
    }
}

/// Dual-stack models list a range for each family, with a comma between.
fn first_ipv4(field: &Field<'_>) -> Option<Fact<Range>> {
    let first = |list: &str| {
        list.split(',').find_map(|each| range::parse(each.trim()).transpose()).transpose()
    };
    let Fact { value, origin } = field.clone().if_set()?.parsed(first);
    Some(Fact { value: value.transpose()?, origin })
}

impl Model<'_> {
    fn pool(
        &self,
        reader: &mut Reader<'_>,
        profile: &Field<'_>,
        own: Option<Id<Subnet>>,
        is_master: bool,
    ) -> Pool {
        let name = if is_master {
            profile.with(Some("master".into()))
        } else {
            profile.get_any_case("name")
        };
        let subject = reader.subject_at(self.subject.address.clone(), profile, &name);
        let named =
            profile.get_any_case("vnetSubnetId").or(self.master.get_any_case("agentVnetSubnetId"));
        let subnets = match own {
            Some(id) => vec![Fact::new(id, subject.origin.clone())].into(),
            None if named.is_set() => vec![reader.azure_subnet(&named)].into(),
            None => Listing::unknown(Gap::needing(
                "a profile has no vnetSubnetId, though the master has",
                "its vnetSubnetId",
            )),
        };
        let count = profile.get_any_case("count").count_or(u64::from(is_master), ENGINE);
        Pool {
            marks: crate::nodes::marks::api_model(profile, is_master),
            subnets,
            addresses_per_node: Some(self.addresses_per_node(profile, is_master)),
            ..Pool::plain(subject, count.clone(), count)
        }
    }

    fn addresses_per_node(&self, profile: &Field<'_>, is_master: bool) -> Fact<u64> {
        let stated = profile.get_any_case("ipAddressCount");
        if stated.is_set() && stated.count().known() != Some(&0) {
            return stated.count();
        }
        let [own, common] = [profile.get_any_case("kubernetesConfig"), self.settings.clone()]
            .map(|settings| settings.get_any_case("kubeletConfig").get("--max-pods"));
        let max_pods = own.or(common).or(self.settings.get_any_case("maxPods"));
        let linux_agent = !is_master
            && profile.get_any_case("osType").keyword_or("linux").as_deref() == Ok("linux");
        max_pods.count_or(30, ENGINE).and_then(|pods| match self.mode.get()? {
            AksMode::Flat if linux_agent => Ok(1 + pods.saturating_sub(HOST_NETWORK_ADDONS)),
            AksMode::Flat => Ok(1 + pods),
            _ => Ok(1),
        })
    }

    fn node_block(&self) -> Fact<u8> {
        let flags = self.settings.get_any_case("controllerManagerConfig");
        let size = flags.get("--node-cidr-mask-size").or(flags.get("--node-cidr-mask-size-ipv4"));
        let parse = |text: &str| {
            text.parse()
                .ok()
                .filter(|size| (8..=32).contains(size))
                .ok_or_else(|| format!("{text:?} is not a prefix length"))
        };
        if size.is_set() { size.parsed(parse) } else { size.default(24, "Kubernetes") }
    }

    /// The subnets of the masters and of the agents in the network that the engine makes.
    fn own_subnets(
        &self,
        reader: &mut Reader<'_>,
        cluster_subnet: Option<Fact<Range>>,
    ) -> [Id<Subnet>; 2] {
        let origin = Origin { default_of: Some(ENGINE), ..self.subject.origin.clone() };
        let usual = |range| Fact::new(range, origin.clone());
        let scale_set = self.master.get_any_case("availabilityProfile").keyword_or("").as_deref()
            == Ok("virtualmachinescalesets");
        let masters = match self.mode.known() {
            Some(AksMode::Flat) if !scale_set => {
                cluster_subnet.unwrap_or_else(|| usual(OWN_SUBNET_WITH_PODS))
            }
            _ => usual(OWN_SUBNET),
        };
        let estate = &mut reader.fragment.estate;
        let network = Id::of(self.subject.deployment);
        let subject = |name: &str| Subject { name: name.into(), ..self.subject.clone() };
        let ranges = vec![usual(OWN_NETWORK)].into();
        estate.networks.insert(
            network,
            Network {
                subject: subject("k8s-vnet"),
                cloud: Some(Cloud::Azure),
                provenance: Provenance::Managed,
                ranges,
            },
        );
        let mut add = |name: &str, range: Fact<Range>| {
            let id = Id::of((self.subject.deployment, name));
            estate.subnets.insert(
                id,
                Subnet::plain(subject(name), Provenance::Managed, Ok(network), vec![range].into()),
            );
            id
        };
        let masters = add("k8s-subnet", masters);
        [masters, if scale_set { add("subnetagent", usual(OWN_AGENT_SUBNET)) } else { masters }]
    }
}
