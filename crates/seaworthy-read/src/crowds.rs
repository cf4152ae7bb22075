//! Bounds the resources that rules compare with one another, which takes the square of their number.

use rustc_hash::FxHashMap;
use seaworthy_source::Problem;

use crate::azure::policy;
use crate::resource::Resource;
use crate::terraform::{is_cluster_type, is_network_type};

const MAX_OF_A_TYPE: usize = 2_500;

/// Takes out all resources of each type that has too many, with a problem for each such type.
pub(crate) fn remove(resources: &mut Vec<Resource<'_>>) -> Vec<Problem> {
    if resources.len() <= MAX_OF_A_TYPE {
        return Vec::new();
    }
    let is_compared =
        |kind| is_cluster_type(kind) || is_network_type(kind) || policy::is_read(kind);
    let (mut counts, mut crowded) = (FxHashMap::default(), Vec::new());
    for resource in resources.iter().filter(|own| is_compared(&own.kind)) {
        let count = counts.entry(&resource.kind).or_insert(0);
        *count += 1;
        if *count == MAX_OF_A_TYPE + 1 {
            crowded.push((resource.kind.clone(), resource.body.origin().written));
        }
    }
    resources.retain(|own| crowded.iter().all(|(kind, _)| *kind != own.kind));
    let problems = crowded.into_iter().map(|(kind, span)| {
        let why =
            format!("a root has a limit of {MAX_OF_A_TYPE} of one type, so no {kind} is read");
        Problem::at(span, why)
    });
    problems.collect()
}
