use seaworthy_model::access::{Purpose, Rights, Trusted};
use seaworthy_model::answer::{all, any};
use seaworthy_model::{Fact, Listing, Subject};

use super::iam_roles::{self, Use};
use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "iam-trust-wrong",
    summary: "a role of the cluster cannot be assumed by the service that must use it",
    happens: "The cluster or the node group is refused, or the VPC CNI crashes without \
        credentials.",
    why: "A role's trust policy says who may assume it. The cluster's and the nodes' roles look \
        alike, and are assumed by different services.",
    page: "An error when a role that the input creates does not allow `sts:AssumeRole` to \
        `eks.amazonaws.com` (cluster), `ec2.amazonaws.com` (nodes), \
        `eks-fargate-pods.amazonaws.com` (Fargate) or `pods.eks.amazonaws.com` (the VPC CNI with \
        Pod Identity). Auto Mode and Pod Identity need `sts:TagSession` too. The VPC CNI's role for \
        its service account must allow `sts:AssumeRoleWithWebIdentity` to a federated principal, \
        for the subject `system:serviceaccount:kube-system:aws-node`. Other conditions are taken \
        to be met.",
    fix: "Name the service from the finding as the principal in `assume_role_policy`.",
    sources: &[
        "https://docs.aws.amazon.com/eks/latest/userguide/cluster-iam-role.html",
        "https://docs.aws.amazon.com/eks/latest/userguide/create-node-role.html",
    ],
    symptoms: &[
        "could not be assumed because it does not exist or the trusted entity is not correct",
        "not found in the trust relationships of nodeRole",
        "Not authorized to perform sts:AssumeRoleWithWebIdentity",
    ],
    check,
};

pub(super) const CNI_SUBJECT: &str = "system:serviceaccount:kube-system:aws-node";
const ASSUME: &str = "sts:AssumeRole";
const TAG: &str = "sts:TagSession";

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    iam_roles::decide(analysis, judge, compare);
}

/// Who assumes a role, with which actions, and what is seen when they cannot.
pub(super) fn expected(purpose: Purpose) -> (&'static str, &'static [&'static str], &'static str) {
    let no_nodes = "the group is refused, or its instances have no credentials and never join";
    let no_pods = "aws-node gets no credentials, and nodes stay NotReady";
    match purpose {
        Purpose::Cluster => ("eks.amazonaws.com", &[ASSUME], "EKS refuses to create the cluster"),
        Purpose::AutoModeCluster => ("eks.amazonaws.com", &[TAG], "Auto Mode launches no nodes"),
        Purpose::Nodes | Purpose::AutoModeNodes => ("ec2.amazonaws.com", &[ASSUME], no_nodes),
        Purpose::Fargate => {
            ("eks-fargate-pods.amazonaws.com", &[ASSUME], "EKS refuses the profile")
        }
        Purpose::CniByPodIdentity => ("pods.eks.amazonaws.com", &[ASSUME, TAG], no_pods),
        Purpose::CniByServiceAccount => {
            (Trusted::FEDERATED, &["sts:AssumeRoleWithWebIdentity"], no_pods)
        }
    }
}

fn compare(used: &Use<'_>, rights: &Rights<'_>) -> Vec<Verdict> {
    let Some(role) = rights.principal else {
        return rights.more.iter().cloned().map(Err).collect();
    };
    let (_, actions, _) = expected(used.purpose);
    let trust = role.trust.iter();
    let pairs = trust.flat_map(|trust| actions.iter().map(move |action| (trust, action)));
    pairs.map(|(trust, action)| allowed(used, &role.subject, trust, action)).collect()
}

fn allowed(
    used: &Use<'_>,
    role: &Subject,
    trust: &Fact<Listing<Trusted>>,
    action: &str,
) -> Verdict {
    let (party, _, symptom) = expected(used.purpose);
    let trusted = trust.get()?;
    let admits = |own: &Trusted| all([own.admits(party, action), own.admits_subject(CNI_SUBJECT)]);
    if any(trusted.known.iter().map(admits).chain([trusted.all().map(|_| false)]))? {
        return HOLDS;
    }
    let name = format!("the {} {}", used.purpose.name(), role.name);
    let who = if party == Trusted::FEDERATED { "the cluster's OIDC provider" } else { party };
    let named = trusted.known.iter().find(|own| own.party.known().is_some_and(|own| own == party));
    let subjects = named.filter(|own| own.admits(party, action) == Ok(true));
    let fault = match (subjects.and_then(|own| own.subjects.as_ref()), named, trusted.known.first())
    {
        (Some(subjects), ..) => {
            let message = format!("{name} does not trust the service account aws-node");
            Fault::error(message, &subjects.origin, "the subjects that it trusts")
                .help(format!("allow the subject {CNI_SUBJECT}"))
        }
        (None, Some(named), _) => {
            let message = format!("{name} does not allow {action} to {who}");
            Fault::error(message, &named.party.origin, "trusted, but not for that")
                .help(format!("add {action} to the actions of this statement"))
        }
        (None, None, other) => {
            let origin = other.map_or(&trust.origin, |own| &own.party.origin);
            let instead = other.and_then(|own| own.party.known()).map_or("nobody", String::as_str);
            Fault::error(
                format!("{name} does not trust {who}"),
                origin,
                format!("it trusts {instead}"),
            )
            .help(format!("allow {action} to {who} in the role's trust policy"))
        }
    };
    let fault = fault.citing(&trust.origin, "the trust policy");
    Ok(Some(fault.citing(used.origin(), format!("the {}", used.purpose.name())).symptom(symptom)))
}
