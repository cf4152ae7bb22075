//! What may be declared in text that cannot be parsed. Nothing of that kind is proved absent.

use std::path::Path;

use seaworthy_model::{DeploymentId, Estate, Gap, Need, Platform, is_sample};
use seaworthy_source::{Problem, Sources};
use seaworthy_terraform::{Loader, Loss};

use crate::{access, aws, azure};

/// Text of what changes how pods get their addresses on EKS.
const OF_THE_POD_NETWORK: [&str; 5] = ["ENIConfig", "aws-node", "calico", "cilium", "vpc-cni"];
/// Text of what changes a pod before policies judge it.
const OF_MUTATIONS: [&str; 5] =
    ["LimitRange", "Mutating", "_limit_range", "_mutating_", "mutations.gatekeeper.sh"];

/// `of_manifests` are the problems that reading the manifests gave.
pub(crate) fn allow_for(estate: &mut Estate, loader: &Loader, of_manifests: &[Problem]) {
    let sources = loader.sources();
    let manifests = of_manifests.iter().filter_map(|own| unparsed_manifest(sources, own));
    for loss in loader.losses().into_iter().chain(manifests) {
        let gap = Gap::new(format!("{} cannot be read", sources.display(&loss.path)), Need::Repair);
        // What lies in the root of a cluster is for that cluster. Anything else may be for any.
        let folder = sources.display(loss.path.parent().unwrap_or(Path::new("")));
        let hosts = estate.clusters.iter().filter_map(|own| own.subject.deployment);
        let (near, far): (Vec<_>, Vec<_>) = hosts.partition(|id| estate[*id].root == folder);
        if near.is_empty() && is_sample(&folder) {
            continue;
        }
        let text = loss.text.as_deref().map(without_comments);
        let content = Content { text: text.as_deref(), is_near: !near.is_empty() };
        cast_doubt(estate, if content.is_near { &near } else { &far }, &content, &gap);
    }
}

fn cast_doubt(estate: &mut Estate, on: &[DeploymentId], content: &Content<'_>, gap: &Gap) {
    let is_of_traffic = |kind: &str| {
        azure::TRAFFIC_TYPES.contains(&kind) || aws::traffic::TRAFFIC_TYPES.contains(&kind)
    };
    let [grants, traffic, policies] = [
        content.has_type(access::is_read),
        content.has_type(is_of_traffic),
        content.has_type(azure::policy::is_read) || content.has(&OF_MUTATIONS),
    ]
    .map(|is_named| is_named.then_some(gap));
    for id in on {
        let lost = &mut estate.deployments[id.0].lost;
        lost.grants = lost.grants.as_ref().or(grants).cloned();
        lost.traffic = lost.traffic.as_ref().or(traffic).cloned();
        lost.policies = lost.policies.as_ref().or(policies).cloned();
    }
    if content.has(&OF_THE_POD_NETWORK) {
        for cluster in &mut estate.clusters {
            if let Platform::Eks(eks) = &mut cluster.platform
                && cluster.subject.deployment.is_some_and(|id| on.contains(&id))
            {
                eks.pod_network.value = Err(gap.clone());
            }
        }
    }
}

fn unparsed_manifest(sources: &Sources, problem: &Problem) -> Option<Loss> {
    let file = sources.file(problem.span()?.file());
    let is_a_type = |line: &&str| line.starts_with("kind") || line.starts_with("apiVersion");
    let types = file.text().split_inclusive('\n').filter(is_a_type);
    let loss = || Loss { path: file.path().to_owned(), text: Some(types.collect()) };
    problem.message.starts_with("invalid YAML").then(loss)
}

fn without_comments(text: &str) -> String {
    let is_comment = |line: &str| ["#", "//"].iter().any(|own| line.trim_start().starts_with(own));
    text.split_inclusive('\n').filter(|line| !is_comment(line)).collect()
}

/// An encrypted file may hold anything, but is presumed to only in the root of a cluster.
struct Content<'a> {
    text: Option<&'a str>,
    is_near: bool,
}

impl Content<'_> {
    fn has(&self, signs: &[&str]) -> bool {
        self.text.map_or(self.is_near, |text| signs.iter().any(|sign| text.contains(sign)))
    }

    fn has_type(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let is_apart = |own: char| !own.is_ascii_alphanumeric() && own != '_';
        self.text.map_or(self.is_near, |text| {
            let headers = text.lines().filter_map(|line| line.split_once("resource"));
            let is_json = text.trim_start().starts_with('{');
            let mut declaring = headers.map(|(_, rest)| rest).chain(is_json.then_some(text));
            declaring.any(|own| own.split(is_apart).any(&is_wanted))
        })
    }
}
