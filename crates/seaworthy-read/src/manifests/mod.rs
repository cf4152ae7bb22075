//! Kubernetes manifests, from files and from Terraform.

mod binding;
mod files;
mod objects;

use std::sync::Arc;

pub(crate) use binding::bind;
pub(crate) use files::looks_like_manifests;
use seaworthy_model::kubernetes::Manifests;

use crate::reader::Reader;

/// The resources that hold a whole object, each with the argument that has it.
pub(crate) const TYPES: [(&str, &str); 2] =
    [("kubernetes_manifest", "manifest"), ("kubectl_manifest", "yaml_body")];

/// Objects in Terraform belong to the deployment's cluster, if it has only one.
pub(crate) fn read(reader: &mut Reader<'_>) {
    if reader.fragment.clusters.len() != 1 {
        return;
    }
    let mut manifests = Manifests::default();
    for (kind, argument) in TYPES {
        for resource in reader.managed(kind) {
            objects::read(
                reader,
                &resource.get(argument).decoded(),
                resource.uncertainty.as_ref(),
                &mut manifests,
            );
        }
    }
    Arc::make_mut(&mut reader.fragment.clusters[0].1.manifests).extend(manifests);
}
