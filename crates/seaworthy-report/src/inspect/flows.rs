//! The flows that a cluster needs, each with its verdict.

use seaworthy_model::traffic::{Flow, Outcome, Purpose, required_flows};
use seaworthy_model::{Cluster, Estate};
use serde_json::{Value, json};

use crate::layout;

const COLUMNS: [&str; 6] = ["for", "from", "to", "port", "verdict", "reason"];
const WITHHELD: &str = "a value is sensitive";

pub(crate) fn of(estate: &Estate, cluster: &Cluster) -> Vec<Value> {
    required_flows(estate, cluster).iter().map(row).collect()
}

fn row(flow: &Flow<'_>) -> Value {
    let purpose = match flow.purpose {
        Purpose::Api => "API",
        Purpose::Kubelet => "kubelet",
        Purpose::Dns | Purpose::NameServer => "DNS",
        Purpose::Egress => "egress",
        Purpose::Webhook(webhook) => &webhook.meta.subject.address,
        Purpose::Service(service) => &service.meta.subject.address,
    };
    let is_secret = flow.port_origin.as_ref().is_some_and(|origin| origin.sensitive);
    let hops = if is_secret { &[][..] } else { &flow.trace.hops };
    let (verdict, reason) = match &flow.trace.outcome {
        Outcome::Open => ("open", None),
        Outcome::Blocked(_) => ("blocked", hops.last()),
        Outcome::Undecided(gap) => ("undecided", Some(&gap.reason)),
    };
    json!({
        "for": purpose,
        "from": flow.from,
        "to": flow.to,
        "port": flow.port.filter(|_| !is_secret).map(|(protocol, port)| format!("{protocol} {port}")),
        "verdict": verdict,
        "reason": if is_secret { Some(WITHHELD) } else { reason.map(String::as_str) },
        "hops": hops,
    })
}

/// The rows that [`of`] gives, in aligned columns under a heading.
pub(super) fn table(rows: &[Value]) -> Vec<String> {
    if rows.is_empty() {
        return Vec::new();
    }
    let cells = rows.iter().map(|row| COLUMNS.map(|key| row[key].as_str().unwrap_or_default()));
    let cells: Vec<_> = [COLUMNS].into_iter().chain(cells).collect();
    ["  flows".into()].into_iter().chain(layout::table("    ", &cells)).collect()
}
