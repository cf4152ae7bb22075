//! The settings of clusters and nodes as JSON, with what was understood of user data.

use seaworthy_model::Fact;
use seaworthy_model::nodes::{
    AksPool, ClusterSetup, Dns, EksGroup, Join, Metadata, Naming, Plugin, PoolSetup, ServiceRange,
    UserData,
};
use serde_json::{Value, json};

use super::facts::{fact, text, unknown};

pub(super) fn cluster(setup: &ClusterSetup) -> Value {
    match setup {
        ClusterSetup::None => Value::Null,
        ClusterSetup::Aks(aks) => json!({
            "network_policy": keyword(&aks.network_policy),
            "data_plane": keyword(&aks.data_plane),
            "load_balancer_sku": keyword(&aks.load_balancer_sku),
            "private": flag(&aks.private),
            "windows_profile": flag(&aks.windows.setting.given),
        }),
        ClusterSetup::Eks(eks) => json!({
            "default_addons": flag(&eks.default_addons),
            "auto_mode": flag(&eks.auto_mode.compute),
            "accepts_access_entries": flag(&eks.accepts_access_entries),
            "fargate": eks.has_fargate.as_ref().map_or_else(unknown, |has| json!(has)),
        }),
    }
}

pub(super) fn pool(setup: &PoolSetup) -> Value {
    match setup {
        PoolSetup::None => Value::Null,
        PoolSetup::Aks(pool) => aks_pool(pool),
        PoolSetup::Eks(group) => eks_group(group),
    }
}

fn aks_pool(pool: &AksPool) -> Value {
    json!({
        "windows": flag(&pool.windows),
        "os_sku": keyword(&pool.os_sku),
        "system": flag(&pool.system),
        "spot": flag(&pool.spot),
        "autoscaling": flag(&pool.scales),
    })
}

fn eks_group(group: &EksGroup) -> Value {
    json!({
        "managed": group.managed.is_some(),
        "own_image": flag(&group.image.own.given),
        "image_family": group.image.family.as_ref().map(text),
        "architecture": group.image.architecture.as_ref().map(text),
        "pods_reach_metadata": fact(&group.metadata, |access| json!(*access == Metadata::Pods)),
        "network_plugin": fact(&group.plugin, |plugin| match plugin {
            Plugin::Absent => Value::Null,
            Plugin::InTime => "installed without waiting for the group".into(),
            Plugin::AfterGroup(address) => format!("installed after the group, by {address}").into(),
        }),
        "bootstrap": group.user_data.as_ref().map(|own| fact(own, user_data)),
    })
}

fn user_data(user_data: &UserData) -> Value {
    json!({
        "format": user_data.format.to_string(),
        "joins": user_data.joins.iter().map(join).collect::<Vec<_>>(),
        "not_followed": user_data.unfollowed.as_ref().map(|gap| &gap.reason),
    })
}

fn join(join: &Join) -> Value {
    let naming = |named: &Fact<Naming>| {
        fact(named, |naming| match naming {
            Naming::Own => "this cluster's".into(),
            Naming::Other(Some(name)) => format!("that of {name}").into(),
            Naming::Other(None) => "another cluster's".into(),
        })
    };
    json!({
        "by": join.method.to_string(),
        "name": join.cluster.as_ref().map(naming),
        "endpoint": join.endpoint.as_ref().map(naming),
        "certificate": join.authority.as_ref().map(naming),
        "service_range": join.service_range.as_ref().map(|own| fact(own, |range| match range {
            ServiceRange::Own => "this cluster's".into(),
            ServiceRange::Ipv4(range) => range.to_string().into(),
            ServiceRange::Ipv6 => "an IPv6 range".into(),
            ServiceRange::Malformed => "malformed".into(),
        })),
        "dns_address": join.dns.as_ref().map(|own| fact(own, |dns| match dns {
            Dns::Address(address) => address.to_string().into(),
            Dns::Malformed(_) => "malformed".into(),
        })),
    })
}

fn flag(known: &Fact<bool>) -> Value {
    fact(known, |flag| json!(flag))
}

fn keyword(known: &Fact<String>) -> Value {
    fact(known, |word| json!(Some(word).filter(|word| !word.is_empty())))
}
