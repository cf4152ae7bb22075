//! `seaworthy addresses`.

use seaworthy_model::addresses::{
    Layout, MOST_KUBENET_NODES, Moment, Networking, Obstacle, Purpose, Requirement, Sizing,
};
use seaworthy_model::{AksMode, Range, listed};
use serde_json::json;

use crate::layout::paragraphs;
use crate::{JSON_VERSION, pretty};

/// A question to `seaworthy addresses`, with its answer.
#[derive(Debug)]
pub struct Answer<'a> {
    pub sizing: &'a Sizing,
    pub within: &'a [Range],
    pub avoid: &'a [Range],
    pub requirements: &'a [Requirement],
    /// Nothing when no place was asked for.
    pub layout: Option<Result<Layout, Obstacle>>,
}

pub fn json(answer: &Answer<'_>) -> String {
    let requirements = answer.requirements.iter().map(|requirement| {
        json!({
            "purpose": requirement.purpose.name(),
            "prefix": requirement.prefix,
            "count": requirement.ranges,
            "needs": requirement.load.need(Moment::Peak),
            "provides": requirement.prefix.map(|prefix| supply(requirement, prefix)),
            "sum": requirement.load.sum(Moment::Peak),
            "prefix_when_full": requirement.prefix_when_full,
        })
    });
    let layout = answer.layout.as_ref().and_then(|layout| layout.as_ref().ok()).map(|layout| {
        let placed = layout.0.iter().map(
            |placed| json!({ "purpose": placed.purpose.name(), "range": placed.range.to_string() }),
        );
        placed.collect::<Vec<_>>()
    });
    let reach = purposes(answer).map(|purpose| {
        json!({
            "purpose": purpose.name(),
            "reachable": purpose.is_in_network(),
            "how": reach(answer, purpose),
        })
    });
    pretty(&json!({
        "version": JSON_VERSION,
        "requirements": requirements.collect::<Vec<_>>(),
        "layout": layout,
        "obstacle": obstacle(answer),
        "reach_from_a_vm": reach.collect::<Vec<_>>(),
        "notes": notes(answer),
    }))
}

pub fn text(answer: &Answer<'_>) -> String {
    let mut sizes =
        vec!["The smallest ranges that serve the maximum size and an upgrade:".to_owned()];
    for requirement in answer.requirements {
        sizes.extend(size_lines(requirement));
    }
    let mut layout =
        Vec::from_iter(obstacle(answer).map(|why| format!("There is no layout: {why}.")));
    if let Some(Ok(Layout(placed))) = &answer.layout {
        layout.push(format!("A layout for the network {}:", listed(answer.within)));
        layout.extend(placed.iter().map(|each| {
            let side = if each.purpose.is_in_network() {
                "inside the network"
            } else {
                "outside the network"
            };
            format!("  {:<14} {:<19} {side}", each.purpose.name(), each.range.to_string())
        }));
    }
    layout.extend(notes(answer).into_iter().map(|note| format!("Note: {note}.")));
    let mut reaching = vec!["From a VM in the network, or in a peered one:".to_owned()];
    reaching.extend(
        purposes(answer)
            .map(|purpose| format!("  {:<14} {}", purpose.name(), reach(answer, purpose))),
    );
    paragraphs([sizes, layout, reaching])
}

fn size_lines(requirement: &Requirement) -> Vec<String> {
    let Requirement { purpose, load, ranges, prefix, prefix_when_full } = requirement;
    let each = if *ranges > 1 { format!(" in each of {ranges} zones") } else { String::new() };
    let size =
        prefix.map_or_else(|| "none is large enough".into(), |prefix| format!("/{prefix}{each}"));
    let provides = prefix
        .map(|prefix| format!("; that size has {}", load.unit.amount(supply(requirement, prefix))));
    let mut lines = vec![
        format!("  {:<14} {size}", purpose.name()),
        format!("  {:<14} {}{}", "", load.sum(Moment::Peak), provides.unwrap_or_default()),
    ];
    if prefix_when_full < prefix {
        let roomier = prefix_when_full
            .map_or_else(|| "more than one range".into(), |full| format!("a /{full}{each}"));
        lines
            .push(format!("  {:<14} nodes take more as pods arrive; full ones need {roomier}", ""));
    }
    lines
}

fn supply(requirement: &Requirement, prefix: u8) -> u64 {
    requirement.load.unit.supply(prefix) * requirement.ranges
}

fn purposes<'a>(answer: &Answer<'a>) -> impl Iterator<Item = Purpose> + use<'a> {
    answer.requirements.iter().map(|requirement| requirement.purpose).chain([Purpose::ServiceRange])
}

fn reach(answer: &Answer<'_>, purpose: Purpose) -> &'static str {
    let shared_with_pods = matches!(
        answer.sizing.networking,
        Networking::Eks { .. } | Networking::Aks { mode: AksMode::Flat, pod_subnet: None }
    );
    match purpose {
        Purpose::NodeSubnet if shared_with_pods => "reachable, nodes and pods alike",
        Purpose::NodeSubnet | Purpose::PodSubnet => "reachable",
        Purpose::PodRange => "not reachable; only a pod can open the connection",
        Purpose::ServiceRange => {
            "never reachable; expose a Service through an internal load balancer or a node port"
        }
    }
}

fn obstacle(answer: &Answer<'_>) -> Option<String> {
    let too_large = answer
        .requirements
        .iter()
        .find(|requirement| requirement.prefix.is_none())
        .map(|own| Obstacle::TooLarge(own.purpose));
    let avoiding = if answer.avoid.is_empty() {
        String::new()
    } else {
        format!(" beside {}", listed(answer.avoid))
    };
    Some(match too_large.or_else(|| answer.layout.as_ref()?.as_ref().err().copied())? {
        Obstacle::Reserved(range) => {
            format!("AKS refuses a network that overlaps {range}; give a --within that does not")
        }
        Obstacle::TooLarge(purpose) => {
            format!("no {} of an allowed size is large enough", purpose.name())
        }
        Obstacle::NoFreeBlock { purpose, prefix } if purpose.is_in_network() => {
            let count = answer
                .requirements
                .iter()
                .find(|own| own.purpose == purpose)
                .map_or(1, |own| own.ranges);
            let blocks = if count > 1 {
                format!("{count} blocks of /{prefix}")
            } else {
                format!("a /{prefix}")
            };
            format!(
                "the {} needs {blocks}, and {} has no such room{avoiding}",
                purpose.name(),
                listed(answer.within)
            )
        }
        Obstacle::NoFreeBlock { purpose, prefix } => {
            format!(
                "the {} needs a /{prefix} outside the network, and private space has none left{avoiding}",
                purpose.name()
            )
        }
    })
}

fn notes(answer: &Answer<'_>) -> Vec<String> {
    let pod_range = answer
        .requirements
        .iter()
        .find(|requirement| requirement.purpose == Purpose::PodRange)
        .and_then(|own| own.prefix);
    let outside = pod_range.filter(|_| answer.layout.is_some()).map(|prefix| {
        let advice = format!(
            "the pod range can be any private /{prefix} that no subnet and no connected network uses"
        );
        if answer.within.iter().all(|space| space.prefix_len() > prefix) {
            format!("a /{prefix} does not fit in {}, and need not: {advice}", listed(answer.within))
        } else {
            advice
        }
    });
    let nodes: u64 = answer.sizing.pools.iter().map(|pool| pool.maximum).sum();
    let is_kubenet =
        matches!(answer.sizing.networking, Networking::Aks { mode: AksMode::Kubenet, .. });
    let too_many = (is_kubenet && nodes > MOST_KUBENET_NODES).then(|| {
        format!(
            "kubenet serves at most {MOST_KUBENET_NODES} nodes, whatever the ranges; use Overlay"
        )
    });
    outside.into_iter().chain(too_many).collect()
}
