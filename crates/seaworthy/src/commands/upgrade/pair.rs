//! The two environments that `gate` and `promote` compare.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use seaworthy_live::Extent;
use seaworthy_model::{Cluster, Gap, listed};
use seaworthy_read::{Request, rollout};
use seaworthy_snapshot::Snapshot;
use seaworthy_source::{FileSystem, did_you_mean};
use seaworthy_upgrade::Environment;
use seaworthy_upgrade::gate::{Clearance, Gate, Plan, Policy};

use super::declared::Terraform;
use super::places::{Access, Need, Place};
use crate::{clock, inputs};

const STAGING: Need = Need { extent: Extent::Images, history: false };
const PRODUCTION: Need = Need { extent: Extent::Upgrade, history: false };

#[derive(Args)]
#[group(id = "pair")]
pub(super) struct Arguments {
    /// What must run an image first: an environment, a snapshot, a resource id or an ARN
    #[arg(long, value_name = "STAGING")]
    from: String,

    /// What is to get it, named in the same ways
    #[arg(long, value_name = "PRODUCTION")]
    to: String,

    /// How long staging must have run an image, such as 36h, 3d or 1w
    #[arg(long, value_name = "TIME", default_value = "3d", value_parser = duration)]
    soak: SignedDuration,

    /// Only this pool of production; may be repeated, or be a list with commas
    #[arg(long = "pool", value_name = "NAME", value_delimiter = ',')]
    pools: Vec<String>,

    /// On AKS, go through a node pool snapshot even when the image is the newest on offer
    #[arg(long)]
    exact: bool,

    /// Try again where production's last upgrade failed
    #[arg(long)]
    retry: bool,

    /// Production's Terraform, to warn when it would undo a promotion [default: the folder of
    /// seaworthy.toml, or else this one if it has .tf files]
    #[arg(long, value_name = "DIR")]
    terraform: Option<PathBuf>,

    /// The kubeconfig's context for --from [default: the one with the cluster's server]
    #[arg(long, value_name = "NAME")]
    from_context: Option<String>,

    /// The same for --to
    #[arg(long, value_name = "NAME")]
    to_context: Option<String>,

    #[command(flatten)]
    pub(super) access: Access,
}

pub(super) struct Pair<'a> {
    pub(super) arguments: &'a Arguments,
    pub(super) from: Place,
    pub(super) to: Place,
    clearance: Clearance,
    declared: Option<Cluster>,
    now: Timestamp,
}

impl Arguments {
    pub(super) fn open(&self) -> Result<Pair<'_>> {
        let places = self.access.places()?;
        if let Some(folder) = &self.terraform {
            ensure!(folder.exists(), "--terraform: {} does not exist", folder.display());
        }
        let from = places.open(&self.from, self.from_context.as_deref(), STAGING)?;
        let to = places.open(&self.to, self.to_context.as_deref(), PRODUCTION)?;
        places.tell_unused(&[&from.environment, &to.environment]);
        let (staging, production) = (&from.environment.latest, &to.environment.latest);
        ensure!(staging.cloud == production.cloud, "AKS and EKS have no image in common");
        ensure!(
            !staging.id.eq_ignore_ascii_case(&production.id),
            "--from and --to are the same cluster, {}",
            staging.name
        );
        self.check_pools(&to.environment)?;
        let terraform = Terraform {
            named: self.terraform.as_deref(),
            named_config: self.access.config.as_deref(),
            config: places.clusters.file.as_deref(),
        };
        Ok(Pair {
            arguments: self,
            clearance: clearance(&to.text)?,
            declared: terraform.cluster_of(&to.environment)?,
            now: clock::now()?,
            from,
            to,
        })
    }

    fn check_pools(&self, to: &Environment) -> Result<()> {
        let Ok(pools) = to.latest.pools.all() else { return Ok(()) };
        let names = || pools.iter().map(|pool| pool.name.as_str());
        for name in &self.pools {
            ensure!(
                to.latest.pool(name).is_some(),
                "{} has no pool `{name}`, only {}{}",
                to.name,
                listed(names()),
                did_you_mean(name, names())
            );
        }
        Ok(())
    }
}

impl Pair<'_> {
    pub(super) fn gate(&self) -> Gate<'_> {
        let &Arguments { soak, exact, retry, .. } = self.arguments;
        Gate {
            from: &self.from.environment,
            to: &self.to.environment,
            clearance: &self.clearance,
            declared: self.declared.as_ref(),
            policy: Policy { soak, exact, retry },
            now: self.now,
        }
    }

    pub(super) fn plan(&self) -> Plan<'_> {
        self.gate().plan(&self.arguments.pools)
    }

    pub(super) fn refresh_staging(&mut self) -> Result<()> {
        self.from.refresh(&self.arguments.access.connection, STAGING)
    }

    pub(super) fn refresh_production(&mut self) -> Result<()> {
        self.to.refresh(&self.arguments.access.connection, PRODUCTION)?;
        (self.clearance, self.now) = (clearance(&self.to.text)?, clock::now()?);
        Ok(())
    }
}

fn clearance(text: &str) -> Result<Clearance> {
    let (snapshot, sources) = (Snapshot::open(text)?, inputs::sources(FileSystem::disk())?);
    if let Err(gap) = rollout::shows_obstacles(&snapshot) {
        return Ok(Clearance::unknown(&gap));
    }
    let request = Request {
        standard_input: Some(sources.add_text("production", text)),
        ..Request::default()
    };
    let reading = seaworthy_read::read(&sources, &request);
    Ok(if let Some(cluster) = reading.estate.checked_clusters().next() {
        Clearance::of(&reading.estate, cluster, rollout::placement(&snapshot).ok().as_ref())
    } else {
        let why = reading.problems.first().map_or("no cluster was found", |own| &own.message);
        Clearance::unknown(&Gap::needing(why, "a new snapshot"))
    })
}

pub(super) fn duration(text: &str) -> Result<SignedDuration, String> {
    let span = text.parse::<Span>().ok().filter(|span| !span.is_negative());
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    length.ok_or_else(|| "expected a length of time, such as 30s, 90m, 36h, 3d or 1w".into())
}
