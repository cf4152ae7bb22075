use rustc_hash::FxHashSet;
use seaworthy_model::access::{Attached, Attachment};
use seaworthy_model::answer::any;
use seaworthy_model::intent::{Change, Intent, Risk};
use seaworthy_model::{Gap, Need, Severity, Subject};

use super::azure::{Aks, Demand};
use super::role_missing::Given;
use super::{route_table_role_missing, unless_uncertain};
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "created-too-early",
    summary: "nothing orders the cluster after a role or an association that its creation needs",
    happens: "The first apply fails at the cluster, and a second one succeeds.",
    why: "Terraform orders resources only by their references. AKS checks some associations and \
        roles as soon as it is asked for the cluster.",
    page: "A cluster refers to its subnet and its identity, but not to their associations and role \
        assignments, so Terraform creates all of these at once. A warning when no chain of \
        references or `depends_on` leads from an AKS cluster to: the route table association \
        under kubenet or `userDefinedRouting`; the NAT gateway association under \
        `userAssignedNATGateway`; or the role on its kubenet route table, private DNS zone or \
        kubelet identity. The role on the node subnet is not needed for creation, and a \
        system-assigned identity cannot get a role first. What another root creates is taken to \
        be there.",
    fix: "Add the association or the role assignment to the cluster's `depends_on`.",
    sources: &[
        "https://learn.microsoft.com/azure/aks/egress-udr",
        "https://developer.hashicorp.com/terraform/language/meta-arguments/depends_on",
    ],
    symptoms: &[
        "ExistingRouteTableNotAssociatedWithSubnet",
        "SubnetNotAssociatedWithNATGateway",
        "CustomRouteTableMissingPermission",
    ],
    check,
};

struct Order<'a> {
    aks: &'a Aks<'a>,
    earlier: &'a FxHashSet<String>,
}

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for aks in Aks::all(analysis) {
        let Some(earlier) = &aks.identities.created_after else { continue };
        let verdicts = Order { aks: &aks, earlier }.verdicts();
        // A file that cannot be read may hold the missing link.
        let unread = analysis.incompleteness(&aks.cluster.subject);
        let unread = unread.filter(|gap| gap.need == Need::Repair);
        if !verdicts.is_empty() {
            let verdicts = verdicts.into_iter().map(|own| unless_uncertain(own, unread.as_ref()));
            judge.decide(&aks.cluster.subject, verdicts);
        }
    }
}

impl Order<'_> {
    fn verdicts(&self) -> Vec<Verdict> {
        let aks = self.aks;
        let mut verdicts = Vec::new();
        // Only the first pool is created with the cluster.
        let links = aks.cluster.pools.known.first().into_iter();
        let links = links.flat_map(|pool| pool.subnets.known.iter().chain(&pool.pod_subnet));
        for subnet in links.filter_map(|link| aks.own_subnet(link)) {
            for kind in [Attached::RouteTable, Attached::NatGateway] {
                for attachment in aks.attached(subnet.id, kind) {
                    verdicts.extend(self.association(attachment));
                    if kind == Attached::RouteTable && aks.is_kubenet() == Ok(true) {
                        let demand = route_table_role_missing::demand(attachment);
                        verdicts.extend(self.role(demand, "CustomRouteTableMissingPermission"));
                    }
                }
            }
        }
        verdicts.extend(Given::all(aks).filter_map(|given| self.role(given.demand(), given.code)));
        verdicts
    }

    /// Nothing when creation does not need it.
    fn association(&self, attachment: &Attachment) -> Option<Verdict> {
        let outbound = &self.aks.identities.outbound_needs;
        let required = outbound.get().map(|kind| *kind == Some(attachment.kind));
        let for_kubenet =
            self.aks.is_kubenet().map(|own| own && attachment.kind == Attached::RouteTable);
        let (what, symptom) = match attachment.kind {
            Attached::NatGateway => ("NAT gateway", "fails with SubnetNotAssociatedWithNATGateway"),
            Attached::RouteTable if required == Ok(true) => {
                ("route table", "fails with ExistingRouteTableNotAssociatedWithSubnet")
            }
            Attached::RouteTable => ("route table", "puts the routes of pods in another table"),
        };
        let needed = any([required, for_kubenet]);
        if needed == Ok(false) {
            return None;
        }
        let race = self.race(&attachment.subject, &format!("its subnet has the {what}"), symptom);
        Some(unless_uncertain(race, needed.err().as_ref()))
    }

    /// Nothing when the role is not known to be there, which is for other rules to say.
    fn role(&self, demand: Result<Demand<'_>, Gap>, code: &str) -> Option<Verdict> {
        let Demand { actor, task, target, origin, .. } = demand.ok()?;
        let rights = self.aks.rights(actor).ok().filter(|_| !self.aks.is_system_assigned())?;
        let late = rights.grants.iter().find(|grant| {
            let helps = |action: &&str| grant.allows(task.plane, action, Some(target)) == Ok(true);
            !self.comes_first(&grant.subject) && task.actions.iter().any(helps)
        });
        rights.lacks(task, Some(target)).ok().filter(Vec::is_empty)?;
        let in_time =
            rights.only(|grant| self.comes_first(&grant.subject)).lacks(task, Some(target));
        let (Some(late), false) = (late, in_time.as_ref().is_ok_and(Vec::is_empty)) else {
            return Some(HOLDS);
        };
        let event = format!("its identity has a role on {target}");
        let race = self.race(&late.subject, &event, &format!("fails with {code}"));
        let race = race.map(|fault| fault.map(|fault| fault.resting_on(origin)));
        Some(unless_uncertain(race, in_time.err().as_ref()))
    }

    fn comes_first(&self, other: &Subject) -> bool {
        other.deployment != self.aks.cluster.subject.deployment
            || self.earlier.contains(&other.address)
    }

    fn race(&self, other: &Subject, event: &str, symptom: &str) -> Verdict {
        if self.comes_first(other) {
            return HOLDS;
        }
        let cluster = &self.aks.cluster.subject;
        let message = format!("cluster {} may be created before {event}", cluster.name);
        let Parting { calls, waiter, dependency } = Parting::of(cluster, other);
        let fault = Fault::new(Severity::Warning, message, &cluster.origin, "this does not wait")
            .citing(&other.origin, "for this")
            .note(format!("no reference leads from {} to {}", cluster.address, other.address))
            .symptom(format!("whenever it wins the race, creation {symptom}"))
            .help(format!("add {dependency} to the depends_on of the cluster or of its module"));
        let intent = cluster.deployment.map(|deployment| Intent {
            title: format!("wait for {dependency}"),
            risk: waiter.starts_with("module.").then_some(Risk::DefersReads),
            changes: vec![Change::Wait { deployment, calls, waiter, dependency }],
        });
        unless_uncertain(Ok(Some(fault.fixed_by(intent))), other.uncertainty.as_ref())
    }
}

/// Where the addresses of a cluster and of what it should wait for part.
struct Parting {
    /// The names of the calls that lead to the innermost module that holds both.
    calls: Vec<String>,
    waiter: String,
    dependency: String,
}

impl Parting {
    fn of(cluster: &Subject, other: &Subject) -> Self {
        let [own, theirs] = [cluster, other].map(|subject| blocks(&subject.address));
        let shared = own.iter().zip(&theirs).take_while(|(a, b)| a == b);
        let calls: Vec<_> =
            shared.map_while(|(call, _)| Some(call.strip_prefix("module.")?.to_owned())).collect();
        let [waiter, dependency] =
            [own, theirs].map(|blocks| blocks.get(calls.len()).cloned().unwrap_or_default());
        Self { calls, waiter, dependency }
    }
}

/// `module.a["x.y"].kind.b` is `module.a` and `kind.b`.
fn blocks(address: &str) -> Vec<String> {
    let between_keys = address.split('[').map(|own| own.rsplit(']').next().unwrap_or(own));
    let bare: String = between_keys.collect();
    bare.split('.').collect::<Vec<_>>().chunks(2).map(|block| block.join(".")).collect()
}
