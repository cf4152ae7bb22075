//! The options that name a running cluster, for every command that captures one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use seaworthy_live::{
    AksName, AzureAccess, CloudChoice, EksName, Endpoint, Extent, KubernetesChoice, Options, Target,
};
use seaworthy_model::{counted, listed};
use seaworthy_snapshot::{Cause, Draft};

use crate::{clock, output};

/// More would bury the rest, and the snapshot has them all.
const MAX_NAMED: usize = 6;

#[derive(Args)]
#[command(next_help_heading = "Which cluster")]
pub(crate) struct LiveCluster {
    /// The kubeconfig file [default: as for kubectl]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// The AKS cluster: NAME, GROUP/NAME or its resource id [default: found from the context]
    #[arg(long, value_name = "CLUSTER", conflicts_with = "eks")]
    aks: Option<AksName>,

    /// The id of the subscription that --aks is in [default: all are searched]
    #[arg(long, value_name = "ID", requires = "aks")]
    subscription: Option<String>,

    /// The EKS cluster: its name or ARN [default: found from the context]
    #[arg(long, value_name = "CLUSTER")]
    eks: Option<EksName>,

    /// The region that --eks is in [default: the context's, or else the profile's]
    #[arg(long, value_name = "NAME", requires = "eks")]
    region: Option<String>,

    /// The AWS profile [default: the context's, or else as for aws]
    #[arg(long, value_name = "NAME", conflicts_with = "aks")]
    profile: Option<String>,

    /// Read only Kubernetes
    #[arg(long, conflicts_with_all = ["aks", "eks", "no_kubernetes"])]
    no_cloud: bool,

    /// Read only the cloud, as when the API server is private
    #[arg(long, conflicts_with_all = ["kubeconfig", "context"])]
    no_kubernetes: bool,

    #[command(flatten)]
    connection: Connection,
}

// How to reach the clouds, whichever cluster is meant. A doc comment would replace the summary of
// each command that has these flags.
#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Connection {
    /// Resource Manager's address, for a sovereign cloud [default: that of the context's cloud]
    #[arg(long, value_name = "URL", env = "SEAWORTHY_AZURE_ENDPOINT")]
    azure_endpoint: Option<Endpoint>,

    /// Microsoft Graph's address [default: that of the same cloud]
    #[arg(long, value_name = "URL", env = "SEAWORTHY_GRAPH_ENDPOINT")]
    graph_endpoint: Option<Endpoint>,

    /// Sign in to Azure as this machine's managed identity
    #[arg(long)]
    managed_identity: bool,

    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

/// What a capture holds besides the cluster's state.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) environment: Option<String>,
    pub(crate) extent: Extent,
    pub(crate) history: bool,
}

impl LiveCluster {
    /// The snapshot, whose text is its `to_string()`.
    pub(crate) fn capture(&self, extras: Extras) -> Result<Draft> {
        self.connection.capture(&self.target()?, extras)
    }

    fn target(&self) -> Result<Target> {
        let cloud = match (self.aks.clone(), self.eks.clone()) {
            (Some(mut aks), _) => {
                complete(&mut aks.subscription, self.subscription.as_ref(), "--subscription")?;
                CloudChoice::Aks(aks)
            }
            (_, Some(mut eks)) => {
                complete(&mut eks.region, self.region.as_ref(), "--region")?;
                CloudChoice::Eks(eks)
            }
            _ if self.no_kubernetes => bail!("--no-kubernetes needs --aks or --eks"),
            _ if self.no_cloud => CloudChoice::Skip,
            _ => CloudChoice::Find,
        };
        let kubernetes =
            KubernetesChoice { kubeconfig: self.kubeconfig.clone(), context: self.context.clone() };
        Ok(Target {
            cloud,
            kubernetes: (!self.no_kubernetes).then_some(kubernetes),
            azure: self.connection.azure(),
            aws_profile: self.profile.clone(),
        })
    }
}

impl Connection {
    pub(crate) fn azure(&self) -> AzureAccess {
        AzureAccess {
            endpoint: self.azure_endpoint.clone(),
            graph: self.graph_endpoint.clone(),
            managed_identity: self.managed_identity,
        }
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    /// Tells on standard error what could not be read.
    pub(crate) fn capture(&self, target: &Target, extras: Extras) -> Result<Draft> {
        let options = Options {
            now: clock::now()?,
            environment: extras.environment,
            timeout: self.timeout(),
            extent: extras.extent,
            history: extras.history,
            bootstrap: seaworthy_read::bootstrap_facts,
        };
        let capture = seaworthy_live::capture(target, &options)?;
        for note in &capture.notes {
            output::log(&format!("note: {note}"));
        }
        tell_failures(&capture.draft);
        Ok(capture.draft)
    }
}

/// Fills in a part of a name from an option, which must not contradict it.
fn complete(part: &mut Option<String>, option: Option<&String>, flag: &str) -> Result<()> {
    match (&part, option) {
        (Some(own), Some(other)) if !own.eq_ignore_ascii_case(other) => {
            bail!("{flag} is {other}, but the cluster is named as being in {own}")
        }
        (None, _) => *part = option.cloned(),
        _ => {}
    }
    Ok(())
}

/// One line for all the refusals, and one for each other reason.
fn tell_failures(draft: &Draft) {
    let mut by_reason: BTreeMap<Option<String>, Vec<&str>> = BTreeMap::new();
    for failure in draft.records.iter().filter_map(|record| record.result().err()) {
        let reason = (failure.cause != Cause::Refused).then(|| failure.to_string());
        by_reason.entry(reason).or_default().push(&failure.permission);
    }
    for (reason, mut needs) in by_reason {
        let calls = counted(needs.len(), "call");
        needs.sort_unstable();
        needs.dedup();
        let rest = needs.len().checked_sub(MAX_NAMED).filter(|rest| *rest > 0);
        let rest = rest.map(|rest| format!("{rest} more"));
        let needs = listed(needs.into_iter().take(MAX_NAMED).chain(rest.as_deref()));
        output::log(&match reason {
            None => format!("warning: {calls} refused, for want of {needs}"),
            Some(reason) => format!("warning: {calls} ({needs}): {reason}"),
        });
    }
}
