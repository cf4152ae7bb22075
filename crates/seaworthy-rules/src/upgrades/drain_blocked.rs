use seaworthy_admission::FieldPath;
use seaworthy_model::intent::{Change, Intent, Risk};
use seaworthy_model::kubernetes::{Content, Object};
use seaworthy_model::upgrades::drain::{self, Amount, Assessment, Block, Cause, Keeper, Limit};
use seaworthy_model::{Cloud, Cluster, Fact, Need, Origin, Severity, counted};

use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::Fault;
use crate::judge::{Case, Judge};

pub(super) const RULE: Rule = Rule {
    name: "drain-blocked",
    summary: "a disruption budget lets none of its pods be evicted",
    happens: "An upgrade stops at the first node that runs one of the pods. AKS refuses to start \
        it, or gives up after the drain timeout; EKS fails the update after 15 minutes.",
    why: "A node is drained by evicting its pods, and the eviction API refuses whatever would break \
        a PodDisruptionBudget. Percentages round up, so `minAvailable: 80%` keeps all of four \
        pods. The API also refuses any pod that two budgets select.",
    page: "An error when a budget allows no eviction even while all its pods are healthy, when its \
        limit needs a number of replicas that its pods do not have, and when two budgets select \
        one pod. A warning when it blocks only while an autoscaler is at its minimum, when its \
        pods are in no manifest and it would keep any number of them, and when every known pool is \
        set to go on past a budget. A budget in a cluster is judged by its status, and is a warning \
        when it blocks only because pods are unhealthy.",
    fix: "Use `maxUnavailable: 1`, or run more replicas than the budget keeps. Give each pod one \
        budget.",
    sources: &[
        "https://kubernetes.io/docs/tasks/run-application/configure-pdb/",
        "https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/unsatisfiablepdb-error",
        "https://docs.aws.amazon.com/eks/latest/userguide/managed-node-update-behavior.html",
    ],
    symptoms: &[
        "Cannot evict pod as it would violate the pod's disruption budget",
        "UnsatisfiablePDB",
        "PodEvictionFailure",
        "PodDrainFailure",
        "Reached max retries while trying to evict pods",
        "This pod has more than one PodDisruptionBudget",
        "Too Many Requests…Pod Disruption Budget",
    ],
    check,
};

const UNSEEN: &str = "what could not be read has no pods that the budget selects";

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for cluster in analysis.estate.checked_clusters() {
        for assessment in drain::assess(&cluster.manifests) {
            let Assessment { budget, outcome, .. } = &assessment;
            let case = Case {
                deployments: cluster.subject.deployment.into_iter().collect(),
                ..(&budget.subject).into()
            };
            let verdict = outcome.clone().map(|own| Some(fault(cluster, &assessment, &own?)));
            judge.decide(case, [verdict]);
        }
        if let Some(gap) = &cluster.manifests.objects.more {
            judge.decide(&cluster.subject, [Err(gap.clone())]);
        }
    }
}

fn fault(cluster: &Cluster, assessment: &Assessment<'_>, block: &Block<'_>) -> Fault {
    let pools = cluster.pools.known.iter();
    let forced = pools.map(|pool| pool.upgrades.forced.as_ref()).collect::<Option<Vec<_>>>();
    let has_lost_pools = cluster.pools.more.as_ref().is_some_and(|gap| gap.need == Need::Repair);
    let lost_may_be_forced = forced.is_some() && has_lost_pools;
    let forced = forced.and_then(|all| all.first().copied());
    let is_proved = block.is_permanent() && forced.is_none() && !lost_may_be_forced;
    let severity = if is_proved { Severity::Error } else { Severity::Warning };
    let message = format!("budget {} {block}", assessment.budget.subject.name);
    let label = match block.cause {
        Cause::Shared { .. } => "this selects them too",
        _ => "this keeps every pod",
    };
    let mut fault = Fault::new(severity, message, &block.origin, label);
    for pods in assessment.workloads.iter().filter(|own| own.kind == Keeper::Scaled) {
        if let Some(least) =
            pods.least.known().filter(|_| !matches!(block.cause, Cause::Shared { .. }))
        {
            let what = format!("{} of {}", counted(*least, "pod"), pods.workload.subject.name);
            fault = fault.citing(&pods.least.origin, what);
        }
    }
    fault = fault.affecting(assessment.workloads.iter().map(|pods| &pods.workload.subject));
    let symptom = match (forced.and_then(Fact::known), cluster.cloud()) {
        (Some(()), Some(Cloud::Azure)) => "each upgrade leaves the pods' nodes behind, cordoned",
        (Some(()), _) => "each upgrade waits for the drain, and then ends the pods by force",
        (None, Some(Cloud::Azure)) => {
            "the next upgrade fails with UnsatisfiablePDB, or its drain times out"
        }
        (None, Some(Cloud::Aws)) => "the next update of a node group fails with PodEvictionFailure",
        (None, None) => "no node that runs one of the pods can be drained",
    };
    if let Some(setting) = forced {
        let goes = if setting.gap().is_some() { "may go" } else { "goes" };
        fault = fault.pointing_at(&setting.origin, format!("the upgrade {goes} on past budgets"));
    }
    let is_too_tight = !matches!(
        block.cause,
        Cause::NoScale { .. } | Cause::Shared { .. } | Cause::Unhealthy { .. }
    );
    let may_be_more = cluster.manifests.objects.more.is_some() && !assessment.is_counted();
    let intent = loosening(assessment.budget).filter(|_| is_too_tight);
    explained(fault.symptom(symptom).fixed_by(intent), may_be_more, block)
}

fn loosening(budget: &Object) -> Option<Intent> {
    let mut loose = budget.body.clone();
    FieldPath::of(&["spec", "minAvailable"]).remove(&mut loose);
    FieldPath::of(&["spec", "maxUnavailable"]).set(&mut loose, Content::Integer(1));
    Some(Intent::risky(
        Risk::AllowsEviction,
        "use maxUnavailable: 1",
        Change::rewrite(budget, loose)?,
    ))
}

fn explained(fault: Fault, may_be_more: bool, block: &Block<'_>) -> Fault {
    match block.cause {
        Cause::KeepsAll { limit, pods } | Cause::KeepsAllAtLeast { limit, pods } => {
            let more = limit.least_pods().map(|least| format!(", or run at least {least} pods"));
            let assumption = (may_be_more && more.is_some()).then_some(UNSEEN);
            fault
                .resting_on(&Origin { assumption, ..block.origin.clone() })
                .note(arithmetic(limit, pods))
                .help(format!("use maxUnavailable: 1{}", more.unwrap_or_default()))
        }
        Cause::KeepsAny { .. } => fault.help("use maxUnavailable: 1"),
        Cause::NoScale { workload, .. } => fault
            .pointing_at(&workload.subject.origin, "these pods have no number of replicas")
            .help("select only the pods of Deployments and StatefulSets, or give minAvailable as a number"),
        Cause::Shared { other, workload } => fault
            .citing(&other.subject.origin, "the other budget")
            .citing(&workload.subject.origin, "their pods")
            .note("the eviction API refuses a pod with two budgets, whatever they allow")
            .help("remove one of the budgets, or narrow its selector"),
        Cause::Unhealthy { .. } => fault.help(
            "repair the pods that are not ready before the next upgrade; \
             unhealthyPodEvictionPolicy: AlwaysAllow lets those go",
        ),
    }
}

fn arithmetic(limit: Limit, pods: u64) -> String {
    let all = counted(pods, "pod");
    match limit {
        Limit::MinAvailable(share @ Amount::Percent(_)) => {
            format!("{share} of {all} rounds up to {}, which leaves 0 to evict", share.among(pods))
        }
        Limit::MinAvailable(least) => format!("keeping {least} of {all} leaves 0 to evict"),
        Limit::MaxUnavailable(_) => format!("none of {all} may be unavailable"),
        Limit::Unset => "without a limit, the disruption controller allows no eviction".into(),
    }
}
