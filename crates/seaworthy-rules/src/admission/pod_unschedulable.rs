use seaworthy_model::answer::first_obstacle;
use seaworthy_model::kubernetes::scheduling::{self, Unmet};
use seaworthy_model::kubernetes::{Delivery, Object, Tree};
use seaworthy_model::nodes::Taint;
use seaworthy_model::{Cluster, Fact, Gap, Pool, Severity, listed};

use super::installed::{case, severity, undecided_for_the_unread};
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "pod-unschedulable",
    summary: "no pool can take a workload's pods",
    happens: "The workload is accepted and its pods stay Pending. A Linux pod that lands on a \
        Windows node cannot pull its image or start.",
    why: "A pod goes only to a node that has the labels of its selector and required affinity, and \
        whose taints it tolerates. The scheduler does not look at the operating system of an image.",
    page: "An error when every pool is ruled out by a label or a taint: those that it declares, and \
        those that follow from its name, mode, priority, operating system and size. A warning when a \
        pod that does not ask for Windows could land on a Windows pool. A DaemonSet that fits no pool \
        just has no pods, and is no error. Undecided when nodes may come from elsewhere (Karpenter, \
        Auto Mode, Fargate, node auto-provisioning, virtual nodes), when a pool is not known, and for \
        a label that only a running node has, such as its zone. Resource requests are not weighed.",
    fix: "Correct the selector, add the toleration, or label a pool. Give Linux pods the node \
        selector `kubernetes.io/os: linux`.",
    sources: &[
        "https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/",
        "https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/",
        "https://learn.microsoft.com/azure/aks/use-labels",
    ],
    symptoms: &[
        "node(s) didn't match Pod's node affinity/selector",
        "node(s) had untolerated taint",
        "node(s) didn't match node selector",
        "no matching manifest for windows/amd64",
    ],
    check,
};

const WINDOWS_IMAGES: [&str; 4] = ["windows", "nanoserver", "servercore", "dotnet/framework"];
const MAX_NOTES: usize = 6;

/// What keeps a pod off a pool.
enum Obstacle<'a> {
    Label(Unmet<'a>),
    Taint(&'a Fact<Taint>),
    /// The kubelet refuses a pod whose `os` is not its own.
    System(&'a Tree),
}

type Fit<'a> = Result<Option<Obstacle<'a>>, Gap>;

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for cluster in analysis.estate.checked_clusters() {
        for object in &cluster.manifests.objects.known {
            let pod = object.pod_template().and_then(|template| template.get("spec"));
            let replicas = object.body.at(&["spec", "replicas"]).map(Tree::integer);
            let is_scheduled =
                |pod: &&Tree| pod.get("nodeName").is_none_or(|own| own.gap().is_some());
            if let Some(pod) = pod.filter(is_scheduled).filter(|_| replicas != Some(Ok(Some(0)))) {
                judge.decide(case(cluster, object), [compare(cluster, object, pod)]);
            }
        }
        undecided_for_the_unread(cluster, judge);
    }
}

fn compare(cluster: &Cluster, object: &Object, pod: &Tree) -> Verdict {
    let fits: Vec<_> =
        cluster.pools.known.iter().map(|pool| (pool, fit(cluster, pod, pool))).collect();
    let open: Vec<_> = (fits.iter())
        .filter(|(pool, fit)| matches!(fit, Ok(None)) && pool.subject.uncertainty.is_none())
        .map(|(pool, _)| *pool)
        .collect();
    if !open.is_empty() {
        return Ok(strays_onto_windows(cluster, object, pod, &open));
    }
    if object.kind == "DaemonSet" || has_run(object) {
        return HOLDS;
    }
    let mut obstacles = Vec::new();
    for (pool, fit) in fits {
        match (fit?, &pool.subject.uncertainty) {
            (Some(obstacle), _) => obstacles.push((pool, obstacle)),
            (None, doubt) => return doubt.clone().map_or(HOLDS, Err),
        }
    }
    other_nodes(cluster, &obstacles)?;
    other_placement(cluster, pod)?;
    // The pool that the pod's labels lead to is the one that was meant.
    obstacles.sort_by_key(|(_, obstacle)| matches!(obstacle, Obstacle::Label(_)));
    let none =
        || Gap::needing("the cluster has no node pool in these files", "the files with its pools");
    let (meant, first) = obstacles.first().ok_or_else(none)?;
    let notes = obstacles.iter().take(MAX_NOTES).map(|(pool, obstacle)| obstacle.describe(pool));
    let fault = fault(object, meant, first).notes(notes);
    Ok(Some(
        obstacles.iter().fold(fault, |fault, (pool, obstacle)| obstacle.cite(fault, object, pool)),
    ))
}

/// A running cluster's nodes may have labels that their pools do not, and its status says so.
fn has_run(object: &Object) -> bool {
    let signs = ["readyReplicas", "ready", "succeeded", "lastSuccessfulTime"];
    let mut signs = signs.iter().filter_map(|key| object.body.at(&["status", key]));
    matches!(object.delivery, Delivery::Live) && signs.any(|own| own.integer() != Ok(Some(0)))
}

fn fit<'a>(cluster: &Cluster, pod: &'a Tree, pool: &'a Pool) -> Fit<'a> {
    let system = pod.at(&["os", "name"]).map_or(Ok(None), |name| {
        let is_other = (name.text()? == Some("windows")) != pool.is_windows()?;
        Ok(is_other.then_some(Obstacle::System(name)))
    });
    let all = [
        scheduling::unmet(pod, cluster.cloud(), pool).map(|own| own.map(Obstacle::Label)),
        scheduling::untolerated(pod, pool).map(|own| own.map(Obstacle::Taint)),
        system,
    ];
    first_obstacle(all)
}

fn fault(object: &Object, pool: &Pool, obstacle: &Obstacle<'_>) -> Fault {
    let (origin, what, said, help) = match obstacle {
        Obstacle::Label(Unmet { place, demand, .. }) => (
            object.origin_of(place),
            format!("asks for {demand}"),
            "node(s) didn't match Pod's node affinity/selector",
            format!("correct the selector, or give the cluster a pool with {demand}"),
        ),
        Obstacle::Taint(taint) => (
            object.subject.origin.clone(),
            "has no such toleration".into(),
            "node(s) had untolerated taint",
            format!(
                "tolerate the taint {} of pool {}, or add a pool without it",
                spelled(taint),
                pool.subject.name
            ),
        ),
        Obstacle::System(place) => (
            object.origin_of(place),
            "the pod's operating system".into(),
            "PodOSNotSupported",
            "add a pool with that operating system, and select it with kubernetes.io/os".into(),
        ),
    };
    let install = match object.delivery {
        _ if object.is_test_hook() => "`helm test` times out",
        _ if object.waits || object.is_hook() => "the install waits and times out",
        Delivery::Helm(_) => "Helm says \"deployed\"",
        _ => "the workload is accepted",
    };
    let message = format!("no pool can take the pods of {}", object.subject.address);
    Fault::new(severity(object), message, &origin, what)
        .symptom(format!("{install}, and the pods never start: {said}"))
        .help(help)
}

impl Obstacle<'_> {
    fn describe(&self, pool: &Pool) -> String {
        let has = match self {
            Self::Label(Unmet { key, found, .. }) if found.is_empty() => {
                format!("has no label {key}")
            }
            Self::Label(Unmet { key, found, .. }) => format!("has {key}={}", found.join(" or ")),
            Self::Taint(taint) => format!("has the taint {}", spelled(taint)),
            Self::System(_) => "has another operating system".into(),
        };
        format!("pool {} {has}", pool.subject.name)
    }

    fn cite(&self, fault: Fault, object: &Object, pool: &Pool) -> Fault {
        let name = format!("pool {}", pool.subject.name);
        match self {
            Self::Label(Unmet { key, place, .. }) => {
                let fault = fault.resting_on(&object.origin_of(place));
                let sizes =
                    pool.instance_types.known.iter().filter(|_| key.ends_with("instance-type"));
                let fault = sizes.fold(fault, |fault, size| fault.resting_on(&size.origin));
                let label = pool.marks.labels.known.iter().find(|(own, _)| own == key);
                fault.pointing_at(label.map_or(&pool.subject.origin, |(_, own)| &own.origin), name)
            }
            Self::Taint(taint) => fault.citing(&taint.origin, format!("a taint of {name}")),
            Self::System(_) => fault.pointing_at(&pool.subject.origin, name),
        }
    }
}

fn spelled(taint: &Fact<Taint>) -> String {
    taint.known().map(Taint::to_string).unwrap_or_default()
}

fn strays_onto_windows(
    cluster: &Cluster,
    object: &Object,
    pod: &Tree,
    open: &[&Pool],
) -> Option<Fault> {
    let windows: Vec<_> = open.iter().filter(|pool| pool.is_windows() == Ok(true)).collect();
    let first = windows.first()?;
    let selects_linux_too = cluster.pools.known.iter().any(|pool| {
        pool.is_windows() == Ok(false)
            && matches!(scheduling::unmet(pod, cluster.cloud(), pool), Ok(None))
    });
    if !selects_linux_too || may_be_for_windows(pod, first) {
        return None;
    }
    let names = listed(windows.iter().map(|pool| format!("pool {}", pool.subject.name)));
    let message = format!("the pods of {} may land on Windows, in {names}", object.subject.address);
    let fault = Fault::new(
        Severity::Warning,
        message,
        &object.subject.origin,
        "selects no operating system",
    )
    .symptom("a pod that lands there cannot pull its Linux image, and never starts")
    .help("add the node selector kubernetes.io/os: linux, or taint the Windows pools");
    Some(
        windows
            .iter()
            .fold(fault, |fault, pool| fault.pointing_at(&pool.subject.origin, "a Windows pool")),
    )
}

fn may_be_for_windows(pod: &Tree, pool: &Pool) -> bool {
    let items = |key| pod.get(key).and_then(|own| own.items().ok()).unwrap_or_default();
    let text = |owner: &'_ Tree, key| owner.get(key)?.text().ok()?.map(str::to_owned);
    let has_its_image = |own: &Tree| {
        text(own, "image")
            .is_some_and(|image| WINDOWS_IMAGES.iter().any(|sign| image.contains(sign)))
    };
    let names_its_taint = |own: &Tree| {
        pool.marks.taints.facts().any(|(taint, _)| text(own, "key").as_ref() == Some(&taint.key))
    };
    [&["os"][..], &["runtimeClassName"], &["securityContext", "windowsOptions"]]
        .iter()
        .any(|path| pod.at(path).is_some())
        || items("containers").iter().any(has_its_image)
        || items("tolerations").iter().any(names_its_taint)
}

fn other_nodes(cluster: &Cluster, obstacles: &[(&Pool, Obstacle<'_>)]) -> Result<(), Gap> {
    let made_by = |maker: &str| {
        Err(Gap::needing(format!("{maker} may add nodes"), "a look at the running nodes"))
    };
    cluster.pools.all()?;
    if let Some(eks) = cluster.setup.eks() {
        if *eks.auto_mode.compute.get()? {
            return made_by("Auto Mode");
        } else if eks.has_fargate.clone()? {
            return made_by("Fargate");
        }
    }
    let is_karpenter =
        |own: &Object| own.api_version.starts_with("karpenter.") || own.subject.name == "karpenter";
    let asks_for_it = |(_, obstacle): &(_, Obstacle<'_>)| matches!(obstacle, Obstacle::Label(unmet) if unmet.key.starts_with("karpenter."));
    if obstacles.iter().any(asks_for_it) || cluster.manifests.objects.known.iter().any(is_karpenter)
    {
        return made_by("Karpenter");
    }
    let of_aks = cluster.setup.aks().and_then(|own| own.other_nodes.clone());
    of_aks.or_else(|| cluster.setup.eks()?.other_nodes.clone()).map_or(Ok(()), Err)
}

/// Something other than the pod's own settings may decide where it goes.
fn other_placement(cluster: &Cluster, pod: &Tree) -> Result<(), Gap> {
    let doubt = |reason: &str| Err(Gap::needing(reason, "a look at the pod as it is admitted"));
    let scheduler = pod.get("schedulerName").map_or(Ok(None), Tree::text)?;
    if scheduler.is_some_and(|name| !["", "default-scheduler"].contains(&name)) {
        return doubt("the pod has a scheduler of its own");
    } else if pod.get("runtimeClassName").is_some() {
        return doubt("the pod's runtime class may add tolerations");
    }
    let changes_placement = |own: &&Object| {
        let is_a_mutator = matches!(own.group(), "mutations.gatekeeper.sh" | "kyverno.io")
            || matches!(own.kind.as_str(), "MutatingAdmissionPolicy" | "Namespace");
        is_a_mutator && mentions_placement(&own.body)
    };
    match cluster.manifests.objects.known.iter().find(changes_placement) {
        Some(mutator) => doubt(&format!("{} may change where pods go", mutator.subject.address)),
        None => Ok(()),
    }
}

fn mentions_placement(tree: &Tree) -> bool {
    let is_about_it =
        |text: &str| ["olerations", "nodeSelector"].iter().any(|word| text.contains(word));
    tree.text().is_ok_and(|own| own.is_some_and(is_about_it))
        || tree.items().is_ok_and(|all| all.iter().any(mentions_placement))
        || tree.members().is_ok_and(|all| {
            all.iter().any(|(key, own)| is_about_it(key) || mentions_placement(own))
        })
}
