//! Which kinds Kubernetes serves, in which versions, and which of them are in no namespace.

/// An API version that Kubernetes has stopped serving for some kinds.
#[derive(Clone, Copy, Debug)]
pub struct Removal {
    pub api_version: &'static str,
    kinds: &'static str,
    /// The first minor version without it.
    pub minor: u32,
    /// Nothing when the kind itself is gone.
    pub replacement: Option<&'static str>,
}

const fn removed(
    minor: u32,
    api_version: &'static str,
    kinds: &'static str,
    replacement: &'static str,
) -> Removal {
    let replacement = if replacement.is_empty() { None } else { Some(replacement) };
    Removal { api_version, kinds, minor, replacement }
}

const FLOW_CONTROL: &str = "FlowSchema PriorityLevelConfiguration";
const WEBHOOKS: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// From Kubernetes' "Deprecated API Migration Guide".
#[rustfmt::skip]
const REMOVALS: &[Removal] = &[
    removed(16, "extensions/v1beta1", "DaemonSet Deployment ReplicaSet", "apps/v1"),
    removed(16, "extensions/v1beta1", "NetworkPolicy", "networking.k8s.io/v1"),
    removed(16, "extensions/v1beta1", "PodSecurityPolicy", ""),
    removed(16, "apps/v1beta1", "Deployment ReplicaSet StatefulSet", "apps/v1"),
    removed(16, "apps/v1beta2", "DaemonSet Deployment ReplicaSet StatefulSet", "apps/v1"),
    removed(22, "admissionregistration.k8s.io/v1beta1", WEBHOOKS, "admissionregistration.k8s.io/v1"),
    removed(22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "apiextensions.k8s.io/v1"),
    removed(22, "apiregistration.k8s.io/v1beta1", "APIService", "apiregistration.k8s.io/v1"),
    removed(22, "authentication.k8s.io/v1beta1", "TokenReview", "authentication.k8s.io/v1"),
    removed(22, "authorization.k8s.io/v1beta1", "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview", "authorization.k8s.io/v1"),
    removed(22, "certificates.k8s.io/v1beta1", "CertificateSigningRequest", "certificates.k8s.io/v1"),
    removed(22, "coordination.k8s.io/v1beta1", "Lease", "coordination.k8s.io/v1"),
    removed(22, "extensions/v1beta1", "Ingress", "networking.k8s.io/v1"),
    removed(22, "networking.k8s.io/v1beta1", "Ingress IngressClass", "networking.k8s.io/v1"),
    removed(22, "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding", "rbac.authorization.k8s.io/v1"),
    removed(22, "scheduling.k8s.io/v1beta1", "PriorityClass", "scheduling.k8s.io/v1"),
    removed(22, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", "storage.k8s.io/v1"),
    removed(25, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "autoscaling/v2"),
    removed(25, "batch/v1beta1", "CronJob", "batch/v1"),
    removed(25, "discovery.k8s.io/v1beta1", "EndpointSlice", "discovery.k8s.io/v1"),
    removed(25, "events.k8s.io/v1beta1", "Event", "events.k8s.io/v1"),
    removed(25, "node.k8s.io/v1beta1", "RuntimeClass", "node.k8s.io/v1"),
    removed(25, "policy/v1beta1", "PodDisruptionBudget", "policy/v1"),
    removed(25, "policy/v1beta1", "PodSecurityPolicy", ""),
    removed(26, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "autoscaling/v2"),
    removed(26, "flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL, "flowcontrol.apiserver.k8s.io/v1"),
    removed(27, "storage.k8s.io/v1beta1", "CSIStorageCapacity", "storage.k8s.io/v1"),
    removed(29, "flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL, "flowcontrol.apiserver.k8s.io/v1"),
    removed(32, "flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, "flowcontrol.apiserver.k8s.io/v1"),
];

/// The stable APIs: the minor version that brought each, its kinds within a namespace, and the rest.
#[rustfmt::skip]
const STABLE: &[(u32, &str, &str, &str)] = &[
    (0, "v1", "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount", "ComponentStatus Namespace Node PersistentVolume"),
    (16, "admissionregistration.k8s.io/v1", "", WEBHOOKS),
    (30, "admissionregistration.k8s.io/v1", "", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"),
    (36, "admissionregistration.k8s.io/v1", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"),
    (16, "apiextensions.k8s.io/v1", "", "CustomResourceDefinition"),
    (10, "apiregistration.k8s.io/v1", "", "APIService"),
    (9, "apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""),
    (6, "authentication.k8s.io/v1", "", "TokenReview"),
    (28, "authentication.k8s.io/v1", "", "SelfSubjectReview"),
    (6, "authorization.k8s.io/v1", "LocalSubjectAccessReview", "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"),
    (2, "autoscaling/v1", "HorizontalPodAutoscaler", ""),
    (23, "autoscaling/v2", "HorizontalPodAutoscaler", ""),
    (2, "batch/v1", "Job", ""),
    (21, "batch/v1", "CronJob", ""),
    (19, "certificates.k8s.io/v1", "", "CertificateSigningRequest"),
    (14, "coordination.k8s.io/v1", "Lease", ""),
    (21, "discovery.k8s.io/v1", "EndpointSlice", ""),
    (19, "events.k8s.io/v1", "Event", ""),
    (29, "flowcontrol.apiserver.k8s.io/v1", "", FLOW_CONTROL),
    (8, "networking.k8s.io/v1", "NetworkPolicy", ""),
    (19, "networking.k8s.io/v1", "Ingress", "IngressClass"),
    (33, "networking.k8s.io/v1", "", "IPAddress ServiceCIDR"),
    (20, "node.k8s.io/v1", "", "RuntimeClass"),
    (21, "policy/v1", "PodDisruptionBudget", ""),
    (8, "rbac.authorization.k8s.io/v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    (34, "resource.k8s.io/v1", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"),
    (14, "scheduling.k8s.io/v1", "", "PriorityClass"),
    (6, "storage.k8s.io/v1", "", "StorageClass"),
    (19, "storage.k8s.io/v1", "", "CSIDriver CSINode VolumeAttachment"),
    (24, "storage.k8s.io/v1", "CSIStorageCapacity", ""),
    (34, "storage.k8s.io/v1", "", "VolumeAttributesClass"),
];

/// Kinds outside [`STABLE`] that are in no namespace, and whose definitions are seldom among a
/// user's files. `*` is every kind of the group.
const CLUSTER_SCOPED: &[(&str, &str)] = &[
    ("cert-manager.io", "ClusterIssuer"),
    ("constraints.gatekeeper.sh", "*"),
    ("crd.k8s.amazonaws.com", "ENIConfig"),
    ("eks.amazonaws.com", "IngressClassParams NodeClass"),
    ("elbv2.k8s.aws", "IngressClassParams"),
    ("expansion.gatekeeper.sh", "*"),
    ("extensions", "PodSecurityPolicy"),
    ("external-secrets.io", "ClusterExternalSecret ClusterSecretStore"),
    ("externaldata.gatekeeper.sh", "*"),
    ("gateway.networking.k8s.io", "GatewayClass"),
    ("karpenter.azure.com", "*"),
    ("karpenter.k8s.aws", "*"),
    ("karpenter.sh", "*"),
    ("kyverno.io", "ClusterPolicy"),
    ("mutations.gatekeeper.sh", "*"),
    ("policy", "PodSecurityPolicy"),
    ("snapshot.storage.k8s.io", "VolumeSnapshotClass VolumeSnapshotContent"),
    ("syncset.gatekeeper.sh", "*"),
    ("templates.gatekeeper.sh", "*"),
];

/// Empty for the core group.
pub fn group_of(api_version: &str) -> &str {
    &api_version[..api_version.bytes().rposition(|byte| byte == b'/').unwrap_or(0)]
}

pub fn is_stable(api_version: &str, kind: &str) -> bool {
    let mut rows = STABLE.iter().filter(|(_, own, ..)| *own == api_version);
    rows.any(|(.., inside, outside)| names(inside, kind) || names(outside, kind))
}

pub fn removal(api_version: &str, kind: &str) -> Option<&'static Removal> {
    REMOVALS.iter().find(|own| own.api_version == api_version && names(own.kinds, kind))
}

/// False too for a custom kind of which only its definition could tell.
pub fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    let stable = STABLE.iter().map(|(_, api_version, _, kinds)| (group_of(api_version), *kinds));
    let mut all = stable.chain(CLUSTER_SCOPED.iter().copied());
    all.any(|(own, kinds)| own == group && (kinds == "*" || names(kinds, kind)))
}

/// Each API version and kind that a minor version serves without being asked to.
pub fn served(minor: u32) -> impl Iterator<Item = (&'static str, &'static str)> {
    let stable = STABLE.iter().filter(move |(since, ..)| *since <= minor);
    let stable = stable.flat_map(|(_, api, inside, outside)| [(*api, *inside), (*api, *outside)]);
    let doomed = REMOVALS.iter().filter(move |own| minor < own.minor);
    (stable.chain(doomed.map(|own| (own.api_version, own.kinds))))
        .flat_map(|(api, kinds)| kinds.split_whitespace().map(move |kind| (api, kind)))
}

/// The API versions of the tables that a minor version serves no kind of.
pub fn unserved(minor: u32) -> Vec<&'static str> {
    let all = STABLE.iter().map(|row| row.1).chain(REMOVALS.iter().map(|own| own.api_version));
    let mut absent: Vec<_> = all.filter(|api| served(minor).all(|(own, _)| own != *api)).collect();
    absent.sort_unstable();
    absent.dedup();
    absent
}

fn names(kinds: &str, kind: &str) -> bool {
    kinds.split(' ').any(|own| own == kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_api_version_is_served_until_its_last_kind_goes() {
        let gone = |minor| unserved(minor).contains(&"storage.k8s.io/v1beta1");
        assert_eq!([22, 26, 27].map(gone), [false, false, true]);
        assert!(unserved(20).contains(&"policy/v1"));
    }

    #[test]
    fn every_replacement_is_served_when_it_is_last_needed() {
        for own in REMOVALS {
            for pair in own.kinds.split(' ').filter_map(|kind| Some((own.replacement?, kind))) {
                assert!(served(32).any(|served| served == pair), "{pair:?}");
            }
        }
    }
}
