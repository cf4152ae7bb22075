//! EKS with managed node groups, through the `aws` provider.

mod addons;
mod machines;
mod pools;
mod root;
mod subnets;
mod validate;
mod variables;

use serde_json::Value;

use crate::addresses::{Planner, Site};
use crate::cloud::{Cloud, Cluster, Plan, Root};
use crate::configuration::{Existing, Identity};
use crate::lock::{Fixed, Locked};
use crate::spec::Environment;
use crate::spec::eks::Settings;
use crate::spec::values::Cidr;
use crate::text::Variables;
use crate::{Note, Options, Refusal};

/// The key of the cluster's zones in the lock file.
pub(crate) const ZONES: &str = "zone_set";

impl Cloud for Settings {
    const CLOUD: seaworthy_model::Cloud = seaworthy_model::Cloud::Aws;
    const RESOURCE: &str = "aws_eks_cluster.this";

    fn validate(environment: &Environment<Self>, all: &[Environment<Self>]) -> Result<(), Refusal> {
        validate::environment(environment, all)
    }

    fn site(environment: &Environment<Self>) -> Result<Site, Refusal> {
        let (network, at) = (&environment.settings.network, environment.at("network"));
        let given = Cidr::ranges(network.ranges.services.as_slice());
        let site = Site { given, ..Site::new(network.range, &network.connected, at) };
        let Some(vpc) = &network.existing else { return Ok(site) };
        // Another environment may have subnets planned in this VPC.
        let listed = vpc.subnets.iter().map(|subnet| subnet.range);
        let in_use: Vec<_> = vpc.in_use.iter().copied().chain(listed).collect();
        site.existing(vpc.id.clone(), [&vpc.range, &in_use], at.at("existing"))
    }

    fn minor(&self) -> u32 {
        self.kubernetes.minor
    }

    fn promoted_from(&self) -> Option<&str> {
        self.upgrades.from.as_deref()
    }

    fn fixed(environment: &Environment<Self>, _: &Locked) -> Vec<Fixed> {
        let settings = &environment.settings;
        let fixed = |name, value: &str, path| Fixed::new(name, value, environment.at(path));
        let mut all = vec![
            fixed("cloud", "eks", "cloud"),
            fixed("region", &settings.region.0, "region"),
            fixed(ZONES, &settings.zones().join(" "), "network"),
        ];
        all.extend(settings.account.iter().map(|id| fixed("account", id, "account")));
        all
    }

    fn plan(environment: &Environment<Self>, planner: &Planner<'_>) -> Result<Plan, Refusal> {
        subnets::plan(environment, planner)
    }

    fn variables(
        cluster: &Cluster<'_, Self>,
        _: &Options<'_>,
        variables: &mut Variables,
        notes: &mut Vec<Note>,
    ) -> Result<(), Refusal> {
        variables::write(cluster, variables, notes)
    }

    fn describe_existing(&self, existing: &mut Existing) {
        let Some(vpc) = &self.network.existing else { return };
        let by_id = |id: &str| Identity { id: Some(id.into()), ..Identity::default() };
        existing.network(&by_id(&vpc.id), &vpc.range, &vpc.in_use);
        for subnet in &vpc.subnets {
            existing.subnet(
                &by_id(&vpc.id),
                by_id(&subnet.id),
                subnet.range,
                Some(self.zone(&subnet.zone.0)),
            );
        }
    }

    fn root(clusters: &[Cluster<'_, Self>], context: Value) -> Result<Root, Refusal> {
        root::files(clusters, context)
    }
}

/// Such as `sg-0123abcd` or `sg-0123456789abcdef0`.
fn is_id(text: &str, kind: &str) -> bool {
    let digits = text.strip_prefix(kind).and_then(|rest| rest.strip_prefix('-'));
    digits.is_some_and(|own| own.len() >= 8 && own.chars().all(|digit| digit.is_ascii_hexdigit()))
}
