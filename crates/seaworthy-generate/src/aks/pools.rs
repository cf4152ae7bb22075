//! A pool's defaults, which pool runs the system pods, and what the lock file keeps of each.

use seaworthy_model::Surge;

use crate::Refusal;
use crate::lock::{Fixed, Locked};
use crate::spec::Environment;
use crate::spec::aks::{Mode, Os, Pool, Settings};
use crate::spec::values::Taint;

/// The keys of a pool in the lock file.
pub(super) const SUBNET: &str = "subnet";
const ROLE: &str = "role";
const SYSTEM: &str = "system";

/// Its successor needs the FIPS image, and is left to AKS's own choice.
const LAST_WITH_WINDOWS_2022: u32 = 36;

impl Pool {
    /// Always written out, so that the sums do not rest on a default of the service.
    pub(super) fn pods(&self, mode: Mode) -> u64 {
        self.max_pods.map_or(mode.plugin().default_max_pods(mode == Mode::PodSubnet), u64::from)
    }

    pub(super) fn surge(&self) -> Surge {
        if self.spot { Surge::NONE } else { self.surge.map_or(Surge::AKS_DEFAULT, |own| own.0) }
    }

    pub(super) fn os_type(&self) -> &'static str {
        if self.os == Os::Windows { "Windows" } else { "Linux" }
    }

    pub(super) fn os_sku(&self, minor: u32) -> Option<&'static str> {
        match self.os {
            Os::Linux => Some("Ubuntu"),
            Os::AzureLinux => Some("AzureLinux"),
            Os::Windows => (minor <= LAST_WITH_WINDOWS_2022).then_some("Windows2022"),
        }
    }

    fn why_not_system(&self) -> Option<&'static str> {
        let only_critical = |taint: &Taint| {
            (taint.key.as_str(), taint.value.as_str(), taint.effect)
                == ("CriticalAddonsOnly", "true", "NoSchedule")
        };
        let reasons = [
            (self.os == Os::Windows, "runs Windows"),
            (self.spot, "is on Spot"),
            (self.min == 0, "may have no nodes"),
            (self.size.to_lowercase().starts_with("standard_b"), "is of the B series"),
            (
                !self.taints.iter().all(only_critical),
                "has a taint other than CriticalAddonsOnly=true:NoSchedule",
            ),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }
}

pub(super) fn is_system(locked: &Locked, pool: &str) -> bool {
    locked.pools.get(pool).and_then(|own| own.get(ROLE)).is_some_and(|role| role == SYSTEM)
}

/// The pool that has the role keeps it, since handing it on replaces the cluster.
pub(super) fn system_pool<'e>(
    environment: &'e Environment<Settings>,
    locked: &Locked,
) -> Result<&'e str, Refusal> {
    let (pools, at) = (&environment.settings.pools, environment.at("pools"));
    let able = |name: &&str| pools[*name].why_not_system().is_none();
    let chosen = (at.keys().find(|name| is_system(locked, name)))
        .or_else(|| at.keys().find(|name| *name == SYSTEM))
        .or_else(|| at.keys().find(able))
        .or_else(|| at.keys().next());
    let help =
        "add `system: {size: Standard_D4s_v5, min: 2, max: 3}`, or make this one plain Linux";
    let name = chosen.ok_or_else(|| {
        at.refusal("there is no pool", "add `system: {size: Standard_D4s_v5, min: 2, max: 3}`")
    })?;
    match pools[name].why_not_system() {
        Some(why) => at
            .member(name)
            .refuse(format!("pool {name} must run the system pods, and it {why}"), help),
        None => Ok(name),
    }
}

/// The settings whose change replaces the nodes of a pool.
pub(super) fn fixed(
    environment: &Environment<Settings>,
    name: &str,
    subnet: &str,
    is_system: bool,
) -> Vec<Fixed> {
    let (settings, at) = (&environment.settings, environment.at("pools").member(name));
    let pool = &settings.pools[name];
    let disk = pool.disk_gib.map_or("the default".into(), |size| format!("{size} GiB"));
    vec![
        Fixed::new(SUBNET, subnet, at),
        Fixed::new(ROLE, if is_system { SYSTEM } else { "user" }, at),
        Fixed::new("size", &pool.size, at.at("size")),
        Fixed::new("os", pool.os_type(), at.at("os")),
        Fixed::new("max_pods", pool.pods(settings.network.mode).to_string(), at.at("max_pods")),
        Fixed::new("disk", disk, at.at("disk_gib")),
        Fixed::new("zones", format!("{:?}", pool.zones), at.at("zones")),
        Fixed::new("spot", pool.spot.to_string(), at.at("spot")),
    ]
}
