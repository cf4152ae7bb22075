use seaworthy_model::access::{CniRole, Principal, Purpose, Rights, Task, task};
use seaworthy_model::answer::{Answer, all, any};
use seaworthy_model::intent::{Change, Intent, Risk};
use seaworthy_model::{Fact, Gap, Severity, listed};

use super::iam_roles::{self, Use};
use super::iam_trust_wrong::{CNI_SUBJECT, expected};
use super::unless_uncertain;
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "iam-policy-missing",
    summary: "a role of the cluster lacks a permission that it needs",
    happens: "A node group fails after about twenty minutes, or its nodes never become Ready.",
    why: "EKS accepts a role without looking at its permissions. The kubelet, the image pull and \
        the VPC CNI then each fail on their first call.",
    page: "An error when a role that the input creates lacks the essential actions of these \
        policies, or is denied one; any other policy with those actions serves as well. The \
        cluster role: AmazonEKSClusterPolicy, with Windows nodes AmazonEKSVPCResourceController, \
        and in Auto Mode AmazonEKSComputePolicy and AmazonEKSNetworkingPolicy. A node role: \
        AmazonEKSWorkerNodePolicy (not in Auto Mode) and AmazonEC2ContainerRegistryPullOnly. The \
        VPC CNI's own role, and without one each Linux node role: AmazonEKS_CNI_Policy, or its \
        counterpart for IPv6. A warning for what only some workloads need: Auto Mode's \
        AmazonEKSBlockStoragePolicy, AmazonEKSLoadBalancingPolicy and \
        AmazonEKSWorkerNodeMinimalPolicy, and AmazonEKSFargatePodExecutionRolePolicy.",
    fix: "Attach the policy that the finding names, and make the cluster or the group depend on \
        the attachment.",
    sources: &[
        "https://docs.aws.amazon.com/eks/latest/userguide/create-node-role.html",
        "https://docs.aws.amazon.com/eks/latest/userguide/cluster-iam-role.html",
        "https://docs.aws.amazon.com/eks/latest/userguide/cni-iam-role.html",
    ],
    symptoms: &[
        "NodeCreationFailure",
        "UnauthorizedOperation",
        "cni plugin not initialized",
        "Unhealthy nodes in the kubernetes cluster",
        "Instances failed to join the kubernetes cluster",
    ],
    check,
};

const NO_NODES: &str = "nodes do not become ready, and a managed group ends in NodeCreationFailure";
const NO_NETWORK: &str = "aws-node fails with UnauthorizedOperation, and nodes stay NotReady";

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    iam_roles::decide(analysis, judge, |used, rights| compare(analysis, used, rights));
}

fn compare(analysis: &Analysis<'_>, used: &Use<'_>, rights: &Rights<'_>) -> Vec<Verdict> {
    let error = |task: Task, symptom| lack(used, rights, &task, Severity::Error, symptom);
    let warning = |task: Task, symptom| lack(used, rights, &task, Severity::Warning, symptom);
    let cni = if used.roles.ipv6 { task::ADDRESS_IPV6_PODS } else { task::ADDRESS_PODS };
    match used.purpose {
        Purpose::Cluster => {
            let pools = used.cluster.pools.known.iter();
            let mut images = pools.filter_map(|pool| Some((pool, &pool.role.as_ref()?.windows)));
            let windows = images.find(|(_, windows)| windows.known() == Some(&true));
            let windows = windows.map(|(pool, image)| {
                let fault = error(task::ADDRESS_WINDOWS_PODS, "Windows pods get no address")?;
                let fault = fault.map(|fault| fault.citing(&image.origin, "Windows nodes"));
                unless_uncertain(Ok(fault), pool.subject.uncertainty.as_ref())
            });
            let symptom = "the control plane cannot manage the cluster's nodes and network";
            windows.into_iter().chain([error(task::RUN_CONTROL_PLANE, symptom)]).collect()
        }
        Purpose::AutoModeCluster => vec![
            error(task::AUTO_COMPUTE, "Auto Mode launches no nodes, and pods stay Pending"),
            error(task::AUTO_NETWORKING, "pods get no address"),
            warning(task::AUTO_STORAGE, "volumes or their snapshots are not created"),
            warning(task::AUTO_BALANCING, "load balancers are not created"),
        ],
        Purpose::AutoModeNodes => vec![
            error(task::PULL_FROM_ECR, "nodes cannot pull images from ECR"),
            warning(task::SERVE_POD_IDENTITY, "pods that use Pod Identity get no credentials"),
        ],
        Purpose::Fargate => {
            vec![warning(task::PULL_TO_FARGATE, "pods cannot pull images from ECR")]
        }
        Purpose::CniByServiceAccount | Purpose::CniByPodIdentity => vec![error(cni, NO_NETWORK)],
        Purpose::Nodes => {
            let for_cni = error(cni, NO_NETWORK).and_then(|fault| match fault {
                Some(fault) => {
                    Ok(serves_the_cni(analysis, used, &cni)?.then(|| at_switch(fault, rights)))
                }
                None => HOLDS,
            });
            let windows = used.pool.and_then(|pool| pool.role.as_ref()?.windows.known());
            let applies = !matches!(used.roles.cni, CniRole::Own) && windows != Some(&true);
            let own = [task::JOIN_CLUSTER, task::PULL_FROM_ECR].map(|task| error(task, NO_NODES));
            own.into_iter().chain(applies.then_some(for_cni)).collect()
        }
    }
}

/// Where a module was told to leave the policy out, that is the line to change.
fn at_switch(fault: Fault, rights: &Rights<'_>) -> Fault {
    let Some(switch) = rights.principal.and_then(|role| role.cni_switch.as_ref()) else {
        return fault;
    };
    let placed = Fault::error(fault.message, switch, "this leaves the policy out");
    Fault { sensitive: fault.sensitive || placed.sensitive, ..placed }
        .notes(fault.notes)
        .symptom(fault.symptom)
        .help("set this to true, or give the vpc-cni add-on a role of its own")
        .fixed_by(Change::set(&Fact::new(false, switch.clone()), None, &true).map(|change| {
            Intent::risky(Risk::WidensAccess, "attach the policy of the VPC CNI", change)
        }))
}

/// Whether the VPC CNI runs on these nodes, with their role.
fn serves_the_cni(analysis: &Analysis<'_>, used: &Use<'_>, task: &Task) -> Result<bool, Gap> {
    if let CniRole::Unclear(gap) = &used.roles.cni {
        return Err(gap.clone());
    }
    used.cluster.eks().iter().try_for_each(|eks| eks.pod_network.get().map(drop))?;
    let ledger = &analysis.ledger;
    let stand_in = analysis.estate.access.principals.iter().find(|role| {
        let lacks = || ledger.rights(&role.id, &role.subject).lacks(task, None);
        // One of the two must be known, or any role that is half unknown would do.
        let is_fit = || match trusts_the_cni(role) {
            Ok(trusts) => trusts && lacks().ok().is_none_or(|actions| actions.is_empty()),
            Err(_) => lacks() == Ok(Vec::new()),
        };
        ledger.run_together(&used.cluster.subject, &role.subject) && is_fit()
    });
    let plugin = used.cluster.manifests.workloads.iter().map(|own| &own.meta.subject).find(|own| {
        ["aws-node", "calico-node", "cilium", "tigera-operator"].contains(&own.name.as_str())
    });
    if let Some(other) = stand_in.map(|role| &role.subject).or(plugin) {
        let reason =
            format!("{} may serve the pods' network instead of the node role", other.address);
        return Err(Gap::needing(reason, "the VPC CNI's role in its add-on"));
    }
    let role = used.pool.and_then(|pool| pool.role.as_ref());
    role.map_or(Ok(true), |own| own.windows.get().map(|windows| !windows))
}

fn trusts_the_cni(role: &Principal) -> Answer {
    let Some(trust) = &role.trust else { return Ok(false) };
    let (trusted, ways) =
        (trust.get()?, [Purpose::CniByServiceAccount, Purpose::CniByPodIdentity].map(expected));
    let answers = trusted.known.iter().flat_map(|own| {
        ways.iter().map(|(party, actions, _)| {
            let admitted = actions.iter().map(|action| own.admits(party, action));
            all(admitted.chain([own.admits_subject(CNI_SUBJECT)]))
        })
    });
    any(answers.chain(trusted.more.clone().map(Err)))
}

fn lack(
    used: &Use<'_>,
    rights: &Rights<'_>,
    task: &Task,
    severity: Severity,
    symptom: &str,
) -> Verdict {
    let lacking = rights.lacks(task, None)?;
    let Some(action) = lacking.first() else { return HOLDS };
    let purpose = used.purpose.name();
    let role = rights.principal.map(|own| &own.subject);
    let name =
        role.map_or_else(|| format!("the {purpose}"), |own| format!("the {purpose} {}", own.name));
    let boundary = rights.principal.and_then(|own| own.boundary.as_ref());
    let boundary = boundary.filter(|own| {
        own.known().is_some_and(|policy| policy.admits(task.plane, action) == Ok(false))
    });
    let denial = rights.denial(task.plane, action).map(|grant| &grant.policy);
    let fault = if let Some(policy) = denial.or(boundary) {
        let message = format!("{name} is denied {action}");
        Fault::new(severity, message, &policy.origin, "this policy forbids it")
            .help("let this policy allow that action")
    } else {
        let origin = role.map_or(used.origin(), |own| &own.origin);
        let fault =
            Fault::new(severity, format!("{name} lacks {}", task.role), origin, "this role");
        let policies = rights.grants.iter().map(|grant| &grant.policy);
        policies
            .fold(fault, |fault, policy| match policy.known() {
                Some(own) => fault.citing(&policy.origin, format!("it has {}", own.name)),
                None => fault,
            })
            .note(format!("none of its policies allows {}", listed(lacking)))
            .help(format!("attach {} to the role", task.role))
            .fixed_by(role.map(|role| {
                let change = Change::Attach { role: role.clone(), policy: task.role };
                Intent::risky(Risk::WidensAccess, format!("attach {} to {name}", task.role), change)
            }))
    };
    Ok(Some(fault.citing(used.origin(), format!("the {purpose}")).symptom(symptom)))
}
