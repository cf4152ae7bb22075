//! What both clouds ask of a spec.

use std::collections::BTreeMap;

use seaworthy_model::range::{PRIVATE, SHARED};
use seaworthy_model::stage;

use crate::Refusal;
use crate::cloud::Cloud;
use crate::spec::values::{Cidr, check_label};
use crate::spec::{Complaint, Cursor, Environment};

pub(crate) fn pool_size(min: u16, max: u16, most: u16, pool: Cursor<'_>) -> Result<(), Refusal> {
    if !(1..=most).contains(&max) {
        return pool
            .at("max")
            .refuse(format!("a pool cannot have {max} nodes"), format!("use 1 to {most}"));
    }
    if min > max {
        let message = format!("`max` ({max}) is less than `min` ({min})");
        return pool.at("max").refuse(message, "raise `max`, or lower `min`");
    }
    Ok(())
}

/// `is_taken` is the cloud's own rule for a name and its value, which `help` states.
pub(crate) fn tags(
    tags: &BTreeMap<String, String>,
    is_taken: impl Fn(&str, &str) -> bool,
    help: &str,
    at: Cursor<'_>,
) -> Result<(), Refusal> {
    for (key, value) in tags {
        if key.is_empty() || !is_taken(key, value) {
            return at.member(key).refuse(format!("the tag {key:?} would be refused"), help);
        }
        if value.chars().count() > 256 {
            return at
                .member(key)
                .refuse("the tag's value is too long", "use up to 256 characters");
        }
    }
    Ok(())
}

/// `reserved` is the domain that the cloud keeps for its own labels.
pub(crate) fn labels(
    labels: &BTreeMap<String, String>,
    reserved: &str,
    at: Cursor<'_>,
) -> Result<(), Refusal> {
    for (key, value) in labels {
        check_label(key, value).map_err(|why| why.at(at.member(key).span))?;
        let domain = key.split_once('/').map_or("", |(domain, _)| domain);
        let is_system =
            ["kubernetes.io", "k8s.io", reserved].iter().any(|own| domain.ends_with(own));
        if is_system && !domain.ends_with("node.kubernetes.io") {
            let message = format!("a pool cannot set a label of {domain}");
            return at.member(key).refuse(message, "use a domain of your own, or none");
        }
    }
    Ok(())
}

pub(crate) fn api(
    private: bool,
    public_from: Option<&[Cidr]>,
    api: Cursor<'_>,
) -> Result<(), Refusal> {
    let (Some(ranges), at) = (public_from, api.at("public_from")) else { return Ok(()) };
    if private {
        return at
            .refuse("a private API server has no public address to open", "remove one of the two");
    }
    if ranges.is_empty() {
        return at.refuse("an empty list admits nobody", "write `private: true` instead");
    }
    let is_private =
        |own: &Cidr| PRIVATE.iter().chain([&SHARED]).any(|space| space.contains(&own.0));
    match ranges.iter().position(is_private) {
        Some(index) => at.item(index).refuse(
            format!("{} is private, and never reaches the public endpoint", ranges[index].0),
            "give the public addresses that this network's traffic leaves from",
        ),
        None => Ok(()),
    }
}

/// The network mode decides which resources the root has.
pub(crate) fn one_mode<S, M: PartialEq>(
    environment: &Environment<S>,
    all: &[Environment<S>],
    mode: fn(&S) -> M,
) -> Result<(), Refusal> {
    let first = &all[0];
    if mode(&environment.settings) == mode(&first.settings) {
        return Ok(());
    }
    environment.at("network.mode").refuse(
        format!("{} and {} have different network modes", first.name, environment.name),
        "set `network.mode` once at the top, or give each mode a spec of its own",
    )
}

/// `is_promoted` is nothing when `node_image` is not written.
pub(crate) fn promotion(
    is_promoted: Option<bool>,
    from: Option<&str>,
    upgrades: Cursor<'_>,
) -> Result<(), Refusal> {
    match (is_promoted, from) {
        (Some(true), None) => upgrades.at("node_image").refuse(
            "the spec does not say where images are promoted from",
            "add `from`, with the name of an earlier environment",
        ),
        (Some(false), Some(_)) => upgrades.at("from").refuse(
            "`from` is for images that are promoted",
            "write `node_image: promoted`, or remove `from`",
        ),
        _ => Ok(()),
    }
}

/// The environments in the order in which an image reaches them.
pub(crate) fn in_stages<S: Cloud>(
    environments: Vec<Environment<S>>,
) -> Result<Vec<Environment<S>>, Refusal> {
    let names: Vec<_> = environments.iter().map(|own| own.name.as_str()).collect();
    let mut ranks = Vec::new();
    for environment in &environments {
        let (mut source, mut steps) = (environment, 0);
        let mut is_production = stage::is_production(&source.name);
        while let Some(from) = source.settings.promoted_from() {
            let at = source.at("upgrades.from");
            source = (environments.iter().find(|own| own.name == from))
                .ok_or_else(|| Complaint::unknown("environment", from, &names).at(at.span))?;
            is_production |= stage::is_production(&source.name);
            steps += 1;
            if steps > environments.len() {
                let help = "let the first environment take images by itself, without `from`";
                return at.refuse("images are promoted in a circle", help);
            }
        }
        ranks.push((is_production, steps));
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(environments).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(_, environment)| environment).collect())
}
