//! The images that a cluster's nodes run, which may be older than the one that their pool names.

use seaworthy_model::Cluster;

use super::census::Census;

const IMAGE_LABEL: &str = "kubernetes.azure.com/node-image-version";

pub(super) fn note(cluster: &mut Cluster, census: &Census) {
    for pool in &mut cluster.pools.known {
        let nodes = census.nodes_in(&pool.subject.name);
        let images = &mut pool.upgrades.earlier_images;
        images.extend(nodes.filter_map(|node| node.metadata.labels.get(IMAGE_LABEL)).cloned());
        images.sort();
        images.dedup();
    }
}
