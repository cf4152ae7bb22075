//! Who a cluster acts as, and what each of its identities has been granted.

use seaworthy_model::access::{Grant, Identities, Ledger, Purpose, Term};
use seaworthy_model::{Cluster, Fact, Listing, Subject};
use serde_json::{Value, json};

use super::facts::{fact, list, text};

pub(super) fn of(ledger: &Ledger<'_>, cluster: &Cluster) -> Vec<Value> {
    let own = |purpose: &str, id| identity(ledger, purpose.into(), id, &cluster.subject);
    let mut identities = match &cluster.identities {
        Identities::Unstated => Vec::new(),
        Identities::Aks(aks) => {
            let kind = aks.kind.known().map_or("identity", |kind| kind.name());
            vec![own(kind, &aks.control_plane), own("kubelet identity", &aks.kubelet)]
        }
        Identities::Eks(eks) => {
            eks.uses.iter().map(|used| own(used.purpose.name(), &used.role)).collect()
        }
    };
    identities.extend(cluster.pools.known.iter().filter_map(|pool| {
        let purpose = format!("{} of {}", Purpose::Nodes.name(), pool.subject.name);
        Some(identity(ledger, purpose, &pool.role.as_ref()?.role, &pool.subject))
    }));
    identities
}

fn identity(ledger: &Ledger<'_>, purpose: String, id: &Fact<Term>, user: &Subject) -> Value {
    let rights = id.get().map(|id| ledger.rights(id, user));
    let principal = rights.as_ref().ok().and_then(|rights| rights.principal);
    let trust = principal.and_then(|own| own.trust.as_ref());
    let grants =
        rights.map_or_else(Listing::unknown, |own| Listing { known: own.grants, more: own.more });
    json!({
        "purpose": Value::String(purpose),
        "created_by": principal.map(|own| &own.subject.address),
        "trusts": trust.map(|trust| fact(trust, |all| list(all, |own| text(&own.party)))),
        "grants": list(&grants, |own| grant(own)),
    })
}

fn grant(grant: &Grant) -> Value {
    json!({
        "address": grant.subject.address,
        "uncertain": grant.subject.uncertainty.as_ref().map(|gap| &gap.reason),
        "gives": fact(&grant.policy, |policy| policy.name.as_str().into()),
        "on": grant.scope.as_ref().map(text),
    })
}
