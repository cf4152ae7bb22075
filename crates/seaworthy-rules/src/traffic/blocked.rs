//! Words a flow that is blocked.

use seaworthy_model::intent::{Intent, Risk};
use seaworthy_model::traffic::{Flow, Outcome, Purpose, Remedy};
use seaworthy_model::{Cluster, Severity, Subject};

use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::{Case, Judge};

/// Each cluster that needs flows of a kind, with them.
pub(super) fn of_clusters<'a>(
    analysis: &'a Analysis<'_>,
    wanted: fn(&Purpose<'_>) -> bool,
) -> impl Iterator<Item = (&'a Cluster, Vec<&'a Flow<'a>>)> {
    let all = analysis.flows.iter().map(move |(cluster, flows)| {
        (*cluster, flows.iter().filter(|flow| wanted(&flow.purpose)).collect::<Vec<_>>())
    });
    all.filter(|(_, flows)| !flows.is_empty())
}

/// Makes one check of each object that asks for flows.
pub(super) fn decide_objects(
    analysis: &Analysis<'_>,
    judge: &mut Judge<'_>,
    asker: for<'p> fn(&Purpose<'p>) -> Option<&'p Subject>,
    compare: fn(&Flow<'_>) -> Verdict,
) {
    for (cluster, flows) in &analysis.flows {
        let address = |flow: &Flow<'_>| asker(&flow.purpose).map(|own| own.address.clone());
        for own in flows.chunk_by(|a, b| address(a) == address(b)) {
            if let Some(object) = own.first().and_then(|flow| asker(&flow.purpose)) {
                judge.decide(case_on(cluster, object), own.iter().map(compare));
            }
        }
    }
}

/// A manifest has no deployment of its own.
pub(super) fn case_on(cluster: &Cluster, object: &Subject) -> Case {
    Case {
        subject: object.address.clone(),
        uncertainty: object.uncertainty.clone().or(cluster.subject.uncertainty.clone()),
        ..(&cluster.subject).into()
    }
}

/// An error, or a warning if the way that is blocked may not be taken.
pub(super) fn verdict(flow: &Flow<'_>, symptom: &str) -> Verdict {
    let obstacle = match &flow.trace.outcome {
        Outcome::Open => return HOLDS,
        Outcome::Undecided(gap) => return Err(gap.clone()),
        Outcome::Blocked(obstacle) => obstacle,
    };
    let port =
        flow.port.map(|(protocol, port)| format!(" on {protocol} {port}")).unwrap_or_default();
    let message = format!("{} cannot reach {}{port}", flow.from, flow.to);
    let severity = if flow.is_inevitable { Severity::Error } else { Severity::Warning };
    let mut fault = Fault::new(severity, message, &obstacle.origin, &obstacle.label)
        .notes(flow.trace.hops.iter().zip(1..).map(|(hop, step)| format!("{step}. {hop}")))
        .affecting(flow.pools.iter().map(|pool| &pool.subject))
        .symptom(symptom)
        .help(help(&obstacle.remedy))
        .fixed_by(obstacle.opening.clone().map(|opening| {
            let title = match &obstacle.remedy {
                Remedy::Outrank { rule, traffic } => format!("allow {traffic} ahead of {rule}"),
                other => help(other),
            };
            Intent::risky(Risk::WidensAccess, title, opening)
        }));
    if !flow.is_inevitable {
        fault = fault.note(
            "whether this way is taken depends on where pods and the control plane are placed",
        );
    }
    if let Some(origin) = &flow.port_origin {
        fault = fault.citing(origin, "the pod's port");
    }
    Ok(Some(
        obstacle
            .related
            .iter()
            .fold(fault, |fault, (origin, what)| fault.pointing_at(origin, what)),
    ))
}

fn help(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Allow { filter, traffic } => format!("allow {traffic} in {filter}"),
        Remedy::Outrank { rule, traffic } => {
            format!(
                "allow {traffic} in a rule with a lower number than {rule}, or narrow that rule"
            )
        }
        Remedy::RouteOut { table } => {
            format!("give {table} a route for 0.0.0.0/0 to a NAT gateway or a firewall")
        }
        Remedy::RouteInside { table } => format!("remove that route from {table}, or narrow it"),
        Remedy::MoveNat { gateway } => {
            format!("put {gateway} in a subnet whose default route leads to an internet gateway")
        }
        Remedy::GivePublicAddress { subnet } => format!(
            "put the nodes in private subnets behind a NAT gateway, or let {subnet} give them addresses with map_public_ip_on_launch = true"
        ),
        Remedy::AdmitNodes => {
            "add the nodes' outbound address to the list, or let them use a private endpoint".into()
        }
    }
}
