//! The settings of an AKS cluster and its pools, as `azurerm` and the API spell them.

use std::ops::RangeInclusive;

use seaworthy_model::nodes::{
    AksPool, AksSetup, ClusterSetup, PoolName, PoolSetup, Setting, WindowsProfile,
};
use seaworthy_model::{Fact, Gap, Origin};
use seaworthy_terraform::Piece;

use super::{count, is_read_back, keyword, setting};
use crate::azure::at;
use crate::field::Field;

const AKS: &str = "AKS";
const PASSWORD_LENGTH: RangeInclusive<usize> = 14..=123;
const PASSWORD_CLASSES: usize = 3;

/// The body of a cluster or a pool.
#[derive(Clone, Copy)]
pub(crate) enum Body<'f, 'a> {
    Azurerm(&'f Field<'a>),
    /// The `properties` of the Resource Manager API.
    Api(&'f Field<'a>),
}

impl<'a> Body<'_, 'a> {
    /// `azurerm` has a path for each of its spellings, with `|` between them.
    pub(crate) fn get(self, azurerm: &str, api: &str) -> Field<'a> {
        match self {
            Self::Azurerm(body) => {
                let spellings = azurerm.split('|').map(|path| match path.split_once('.') {
                    Some((block, name)) => body.block(block).get(name),
                    None => body.get(path),
                });
                spellings.reduce(Field::or).unwrap_or_else(|| body.with(None))
            }
            Self::Api(body) => at(body, api),
        }
    }

    fn setting(self, azurerm: &'static str, api: &'static str) -> Setting {
        let path = if matches!(self, Self::Azurerm(_)) { azurerm } else { api };
        setting(path.rsplit('.').next().unwrap_or(path), &self.get(azurerm, api))
    }

    fn keyword(self, azurerm: &str, api: &str) -> Fact<String> {
        keyword(&self.get(azurerm, api))
    }

    fn flag(self, azurerm: &str, api: &str) -> Fact<bool> {
        self.get(azurerm, api).flag_or_default(false, AKS)
    }
}

pub(crate) fn cluster(body: Body<'_, '_>) -> ClusterSetup {
    let ranges = body.get(
        "api_server_access_profile.authorized_ip_ranges|api_server_authorized_ip_ranges",
        "apiServerAccessProfile.authorizedIPRanges",
    );
    let issuer = body.get("oidc_issuer_enabled", "oidcIssuerProfile.enabled");
    // Version 5 of the provider requires this block, and turns the issuer on by default.
    let may_be_version_5 = body.setting("node_provisioning_profile", "").is_given() != Ok(false);
    let user = body.get("windows_profile.admin_username", "windowsProfile.adminUsername");
    ClusterSetup::Aks(Box::new(AksSetup {
        through_azurerm: matches!(body, Body::Azurerm(own) if !is_read_back(own)),
        network_policy: body
            .keyword("network_profile.network_policy", "networkProfile.networkPolicy"),
        data_plane: body.keyword(
            "network_profile.network_data_plane|network_profile.ebpf_data_plane",
            "networkProfile.networkDataplane",
        ),
        load_balancer_sku: body
            .keyword("network_profile.load_balancer_sku", "networkProfile.loadBalancerSku"),
        pod_range: body.setting("network_profile.pod_cidr", "networkProfile.podCidr"),
        service_range: body.setting("network_profile.service_cidr", "networkProfile.serviceCidr"),
        dns_address: body.setting("network_profile.dns_service_ip", "networkProfile.dnsServiceIP"),
        workload_identity: body
            .flag("workload_identity_enabled", "securityProfile.workloadIdentity.enabled"),
        oidc_issuer: issuer.flag_or_default(may_be_version_5, "the provider"),
        private: body.flag(
            "private_cluster_enabled|private_link_enabled",
            "apiServerAccessProfile.enablePrivateCluster",
        ),
        authorized_ranges: Fact {
            value: ranges.items().all().map(<[_]>::len),
            origin: ranges.origin(),
        },
        other_nodes: other_nodes(body),
        windows: WindowsProfile {
            setting: body.setting("windows_profile", "windowsProfile"),
            user: user.if_set().map(|user| user.string()),
            password_suits: password_suits(
                &body.get("windows_profile.admin_password", "windowsProfile.adminPassword"),
            ),
        },
    }))
}

pub(crate) fn pool(body: Body<'_, '_>, name: &Field<'_>, is_default: bool) -> PoolSetup {
    let is = |azurerm, api, wanted: &str| body.keyword(azurerm, api).map(|own| own == wanted);
    let pieces = name.text().unwrap_or_else(|| "".into());
    let known = pieces.segments().filter_map(|segment| match segment.piece {
        Piece::Known(known) => Some(known),
        Piece::Hole(_) => None,
    });
    let whole = if name.is_set() { name.string() } else { keyword(name) };
    let is_providers_default = is_default && matches!(body, Body::Azurerm(_));
    PoolSetup::Aks(Box::new(AksPool {
        name: PoolName { whole, known: known.collect() },
        is_default,
        windows: is("os_type", "osType", "windows"),
        os_sku: body.keyword("os_sku", "osSKU"),
        system: is("mode", "mode", "system").map(|system| system || is_providers_default),
        spot: is("priority", "scaleSetPriority", "spot"),
        fips: body.flag("fips_enabled", "enableFIPS"),
        version: body
            .get("orchestrator_version", "orchestratorVersion")
            .if_set()
            .map(|own| own.string()),
        scales: body.flag("auto_scaling_enabled|enable_auto_scaling", "enableAutoScaling"),
        count: count(body.get("node_count", "count")),
        minimum: count(body.get("min_count", "minCount")),
        maximum: count(body.get("max_count", "maxCount")),
        surge: body.setting("upgrade_settings.max_surge", "upgradeSettings.maxSurge"),
        unavailable: body
            .setting("upgrade_settings.max_unavailable", "upgradeSettings.maxUnavailable"),
        linux_settings: body.setting("linux_os_config", "linuxOSConfig"),
    }))
}

fn other_nodes(body: Body<'_, '_>) -> Option<Gap> {
    let mode = body.keyword("node_provisioning_profile.mode", "nodeProvisioningProfile.mode");
    let virtual_nodes = match body {
        Body::Azurerm(_) => body.setting("aci_connector_linux", "").given,
        Body::Api(_) => body.flag("", "addonProfiles.aciConnectorLinux.enabled"),
    };
    let makers = [
        (mode.map(|own| own == "auto"), "node auto-provisioning"),
        (virtual_nodes, "the virtual node add-on"),
    ];
    makers.into_iter().find_map(|(is_on, maker)| match is_on.value {
        Ok(is_on) => is_on.then(|| super::marks::made_by(maker)),
        Err(gap) => Some(gap),
    })
}

/// Every place that the password comes from is blanked in excerpts, so a finding can point at it.
fn password_suits(field: &Field<'_>) -> Option<Fact<bool>> {
    let value = field.value().filter(|_| field.is_set())?;
    let password = value.as_str()?;
    for span in value.origin.spans() {
        field.site().sources.file(span.file()).mark_secret(span.range());
    }
    let classes: [fn(char) -> bool; 4] =
        [char::is_lowercase, char::is_uppercase, char::is_numeric, |own| !own.is_alphanumeric()];
    let variety = classes.into_iter().filter(|class| password.contains(*class)).count();
    let suits = PASSWORD_LENGTH.contains(&password.chars().count()) && variety >= PASSWORD_CLASSES;
    Some(Fact::new(suits, Origin { sensitive: false, ..field.origin() }))
}
