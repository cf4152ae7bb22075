//! The built-in definitions with the effect `Mutate`. Azure describes them and does not publish
//! them, so a field that one may or may not overwrite becomes unknown.

use seaworthy_model::Gap;
use seaworthy_model::kubernetes::{Content, Tree};

use crate::{Edit, Literal, Read};

pub(in crate::azure) struct Mutator {
    pub(super) guid: &'static str,
    pub(in crate::azure) title: &'static str,
    pub(in crate::azure) kind: &'static str,
    /// The list in `spec` whose items it changes. Without one it changes `spec` itself.
    list: Option<&'static str>,
    change: fn(&mut Tree),
}

const MAIN: Option<&str> = Some("containers");
const INIT: Option<&str> = Some("initContainers");

const fn of_pod(
    guid: &'static str,
    title: &'static str,
    list: Option<&'static str>,
    change: fn(&mut Tree),
) -> Mutator {
    Mutator { guid, title, kind: "Pod", list, change }
}

pub(super) static ALL: &[Mutator] = &[
    of_pod(
        "d77df159-718b-4aca-b94b-8e8890a98231",
        "Sets Privilege escalation in the Pod spec to false.",
        MAIN,
        deny_escalation,
    ),
    of_pod(
        "4ee3ee6a-96ea-4d25-9c00-17f11d2e02c8",
        "Sets Privilege escalation in the Pod spec in init containers to false.",
        INIT,
        deny_escalation,
    ),
    of_pod(
        "c873b3ba-c605-42e4-a64b-a142a93826fc",
        "Mutate K8s Container to drop all capabilities",
        MAIN,
        drop_all,
    ),
    of_pod(
        "c812272d-7488-495f-a505-047d34b83f58",
        "Mutate K8s Init Container to drop all capabilities",
        INIT,
        drop_all,
    ),
    of_pod(
        "8e875f96-2c56-40ca-86db-b9f6a0be7347",
        "Sets readOnlyRootFileSystem in the Pod spec to true if it is not set.",
        MAIN,
        protect_root,
    ),
    of_pod(
        "2ae2f266-ecc3-4d26-82c5-8c3cb7774f45",
        "Sets readOnlyRootFileSystem in the Pod spec in init containers to true if it is not set.",
        INIT,
        protect_root,
    ),
    of_pod(
        "2fe7ba7d-f670-41f5-8b70-b61dc7dfbe18",
        "Prevents containers from being ran as root by setting runAsNotRoot to true.",
        MAIN,
        bar_root,
    ),
    of_pod(
        "fed6510d-00b9-40db-a347-933125a6a327",
        "Prevents init containers from being ran as root by setting runAsNotRoot to true.",
        INIT,
        bar_root,
    ),
    of_pod(
        "a8e3ce3c-cac3-4402-a28a-03ee3ede9790",
        "Sets Kubernetes cluster container securityContext.runAsUser fields to 1000, a non-root user id",
        MAIN,
        set_user,
    ),
    of_pod(
        "97de439f-fd35-4d43-a693-3644f51a51fd",
        "Sets Kubernetes cluster init containers securityContext.runAsUser fields to 1000, a non-root user id",
        INIT,
        set_user,
    ),
    of_pod(
        "fe74a23d-79e4-401c-bd0d-fd7a5b35af32",
        "Sets Kubernetes cluster Pod securityContext.runAsUser fields to 1000, a non-root user id",
        None,
        set_user,
    ),
    of_pod(
        "6f87d474-38a9-46c9-bdfe-d7fa3b9836bf",
        "Sets Kubernetes cluster containers' secure computing mode profile type to RuntimeDefault if not present.",
        MAIN,
        set_seccomp,
    ),
    of_pod(
        "6bcd4321-fb89-4e3e-bf6c-999c13d47f43",
        "Sets Kubernetes cluster init containers' secure computing mode profile type to RuntimeDefault if not present.",
        INIT,
        set_seccomp,
    ),
    of_pod(
        "42ba1d72-e90f-42f8-bf99-5a1351eed2b1",
        "Sets Kubernetes cluster containers CPU limits to default values in case not present.",
        MAIN,
        |own| limit(own, "cpu", "500m"),
    ),
    of_pod(
        "5f86d473-38a8-46c9-bdfe-d7fa3b9836bf",
        "Sets Kubernetes cluster containers memory limits to default values in case not present.",
        MAIN,
        |own| limit(own, "memory", "500Mi"),
    ),
    of_pod(
        "57f274ef-580a-4ed2-bcf8-5c6fa3775253",
        "Sets automountServiceAccountToken in the Pod spec in containers to false.",
        None,
        |spec| set_flag(spec, "automountServiceAccountToken", false),
    ),
    of_pod(
        "e16d171b-bfe5-4d79-a525-19736b396e92",
        "Restricts the CriticalAddonsOnly taint to just the system pool.",
        Some("tolerations"),
        |own| {
            if own.text_at(&["key"]) == Ok(Some("CriticalAddonsOnly")) {
                let reason = "a mutating policy of Azure's may remove a toleration";
                *own = Gap::needing(reason, "a manifest without it").at(own.span);
            }
        },
    ),
    Mutator {
        guid: "d77f191e-2338-45d0-b6d4-4ee1c586a192",
        title: "Sets maxUnavailable pods to 1 for PodDisruptionBudget resources",
        kind: "PodDisruptionBudget",
        list: None,
        change: |spec| {
            if spec.get("minAvailable").is_none() {
                set_number(spec, "maxUnavailable", 1);
            }
        },
    },
    Mutator {
        guid: "5c58d54b-87f0-4dcd-83ea-e855fc988997",
        title: "Sets UnhealthyPodEvictionPolicy to 'AlwaysAllow'",
        kind: "PodDisruptionBudget",
        list: None,
        change: |spec| spec.fill("unhealthyPodEvictionPolicy", "AlwaysAllow"),
    },
];

impl Mutator {
    pub(in crate::azure) fn apply(&self, object: &mut Tree) {
        let spec = object.entry("spec");
        match self.list {
            Some(list) => spec.each_mut(list).iter_mut().for_each(self.change),
            None => (self.change)(spec),
        }
    }
}

fn deny_escalation(container: &mut Tree) {
    set_flag(container.entry("securityContext"), "allowPrivilegeEscalation", false);
}

fn bar_root(container: &mut Tree) {
    set_flag(container.entry("securityContext"), "runAsNonRoot", true);
}

fn set_user(holder: &mut Tree) {
    set_number(holder.entry("securityContext"), "runAsUser", 1000);
}

fn protect_root(container: &mut Tree) {
    container.entry("securityContext").fill("readOnlyRootFilesystem", true);
}

fn set_seccomp(container: &mut Tree) {
    container.entry("securityContext").entry("seccompProfile").fill("type", "RuntimeDefault");
}

fn limit(container: &mut Tree, resource: &str, amount: &str) {
    container.entry("resources").entry("limits").fill(resource, amount);
}

fn drop_all(container: &mut Tree) {
    let capabilities = container.entry("securityContext").entry("capabilities");
    if capabilities.texts_at(&["drop"]).is_ok_and(|dropped| !dropped.contains(&"ALL")) {
        capabilities.append("drop", "ALL");
    }
}

fn set_flag(holder: &mut Tree, key: &str, flag: bool) {
    set(holder, key, Content::Bool(flag), holder.flag_at(&[key]) == Ok(Some(flag)));
}

fn set_number(holder: &mut Tree, key: &str, number: i64) {
    set(holder, key, Content::Integer(number), holder.integer_at(&[key]) == Ok(Some(number)));
}

fn set(holder: &mut Tree, key: &str, value: impl Literal, has_it: bool) {
    if has_it || holder.get(key).is_none() {
        return holder.fill(key, value);
    }
    let reason = format!("a mutating policy of Azure's may overwrite {key}");
    holder.put(key, Gap::needing(reason, "the value that the policy sets, in the manifest"));
}
