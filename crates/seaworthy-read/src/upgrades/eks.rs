//! The versions of an EKS cluster and its groups, and where their images come from.

use seaworthy_model::upgrades::{ClusterUpgrades, ImageSource, PoolUpgrades};
use seaworthy_model::{Fact, Origin};
use seaworthy_terraform::{Cause, Text};

use super::optional;
use crate::aws::launch_template::Template;
use crate::field::Field;
use crate::nodes::eks::data_sources;
use crate::nodes::is_read_back;
use crate::reader::Reader;
use crate::resource::Resource;

/// What AWS puts in the name of a parameter that follows its releases.
const MOVING: [&str; 3] = ["/recommended", "/latest/", "-latest/"];

/// The community module's input by which a group looks its release up.
const MODULE_SWITCH: &str = "use_latest_ami_release_version";

pub(crate) fn cluster(cluster: &Field<'_>) -> ClusterUpgrades {
    let policy = cluster.block("upgrade_policy").get("support_type");
    ClusterUpgrades {
        exists: is_read_back(cluster),
        drifts: cluster.ignores_changes("version"),
        ..supported(&policy)
    }
}

pub(crate) fn eksctl_cluster(config: &Field<'_>) -> ClusterUpgrades {
    supported(&config.get("upgradePolicy").get("supportType"))
}

/// eksctl leaves a group's image alone until it is told to upgrade it.
pub(crate) fn eksctl_group(group: &Field<'_>) -> PoolUpgrades {
    let release = optional(group.get("releaseVersion"));
    PoolUpgrades {
        image_source: release.map(|own| own.map(ImageSource::Pinned)),
        ..Default::default()
    }
}

fn supported(policy: &Field<'_>) -> ClusterUpgrades {
    let extended_support = Some(if policy.is_set() {
        policy.string().map(|kind| kind.eq_ignore_ascii_case("extended"))
    } else {
        policy.default(true, "EKS")
    });
    ClusterUpgrades { extended_support, ..Default::default() }
}

/// The data sources of a deployment that find an image or a release.
pub(crate) struct Lookups(Vec<Lookup>);

struct Lookup {
    address: String,
    results: Vec<Text>,
    /// Whether it finds another once a newer one is published.
    moves: Fact<bool>,
}

impl Lookups {
    pub(crate) fn of(reader: &Reader<'_>) -> Self {
        let sources = data_sources(reader, |kind| matches!(kind, "aws_ami" | "aws_ssm_parameter"));
        Self(sources.iter().map(Lookup::of).collect())
    }

    /// A managed node group, or an Auto Scaling group.
    pub(crate) fn group(&self, group: &Resource<'_>, template: &Template<'_>) -> PoolUpgrades {
        let (release, forced) = (group.get("release_version"), group.get("force_update_version"));
        PoolUpgrades {
            version: optional(group.get("version")),
            drifts: group.body.ignores_changes("version"),
            image_source: (template.as_ref().ok().copied().flatten())
                .and_then(|template| self.of_template(group, template))
                .or_else(|| self.of_release(group)),
            running_image: optional(release).filter(|_| is_read_back(&group.body)),
            forced: super::forcing(&forced, forced.flag_or(false)),
            ..Default::default()
        }
    }

    fn of_release(&self, group: &Resource<'_>) -> Option<Fact<ImageSource>> {
        let release = group.get("release_version").if_set()?;
        if group.body.ignores_changes("release_version") {
            return None;
        }
        let pinned = || release.string().map(ImageSource::Pinned);
        let mut source = self.moving(&release).unwrap_or_else(pinned);
        if let Some(switch) = group.body.module_input(MODULE_SWITCH)
            && source.known() == Some(&ImageSource::Newest)
        {
            source.origin = switch.origin();
        }
        Some(source)
    }

    fn of_template(
        &self,
        group: &Resource<'_>,
        template: &Resource<'_>,
    ) -> Option<Fact<ImageSource>> {
        let image = template.get("image_id").if_set()?;
        let used = group.block("launch_template").get("version").text();
        let number = used.as_ref().and_then(|own| own.as_str()?.parse::<u64>().ok());
        // A plan beside the source gives a number for `latest_version` too.
        let follows = |name| template.attribute(name).text() == used;
        let is_held = number.is_some() && !follows("latest_version") && !follows("default_version");
        if template.body.ignores_changes("image_id")
            || group.body.ignores_changes("launch_template")
        {
            return None;
        }
        let version = number.map_or_else(|| "$Latest".into(), |own| own.to_string());
        let fixed = || Fact::new(ImageSource::Template(version), image.origin());
        Some(self.moving(&image).filter(|_| !is_held).unwrap_or_else(fixed))
    }

    /// Nothing when the field keeps its value from one apply to the next.
    fn moving(&self, field: &Field<'_>) -> Option<Fact<ImageSource>> {
        let text = field.text()?;
        if text.known_prefix().starts_with("resolve:ssm:") && follows_releases(&text) {
            return Some(Fact::new(ImageSource::Newest, field.origin()));
        }
        let from = text.first_hole().and_then(|hole| match &hole.reason().cause {
            Cause::DataSource { address } => Some(address),
            _ => None,
        });
        let is_its = |own: &&Lookup| Some(&own.address) == from || own.results.contains(&text);
        let moves = self.0.iter().find(is_its)?.moves.clone();
        (moves.known() != Some(&false)).then(|| moves.map(|_| ImageSource::Newest))
    }
}

impl Lookup {
    fn of(source: &Resource<'_>) -> Self {
        let (moves, attributes) = if source.kind == "aws_ami" {
            (takes_the_most_recent(source), ["id", "image_id"])
        } else {
            let name = source.get("name");
            let follows = name.text().is_some_and(|name| follows_releases(&name));
            let value = name.gap().filter(|_| !follows).map_or(Ok(follows), Err);
            (Fact { value, origin: name.origin() }, ["value", "insecure_value"])
        };
        Self {
            address: source.address.clone(),
            results: attributes.iter().filter_map(|own| source.attribute(own).text()).collect(),
            moves: Fact { origin: Origin { sensitive: false, ..moves.origin }, ..moves },
        }
    }
}

fn follows_releases(parameter: &Text) -> bool {
    MOVING.iter().any(|word| parameter.spelling().contains(word))
}

/// A filter that names one image leaves nothing to choose from.
fn takes_the_most_recent(source: &Resource<'_>) -> Fact<bool> {
    let names_one = |filter: &Field<'_>| {
        let key = filter.get("name").keyword_or("").unwrap_or_default();
        let values = filter.get("values").items();
        let is_whole = |value: &Field<'_>| value.text().is_some_and(|own| !is_open(own.spelling()));
        matches!(key.as_str(), "name" | "image-id")
            && values.all().is_ok_and(|values| values.iter().all(is_whole))
    };
    let is_fixed = source.get("filter").items().known.iter().any(names_one);
    source.get("most_recent").flag_or_default(false, "the provider").map(|on| on && !is_fixed)
}

/// Whether a pattern has a wildcard, and does not name the day of a release.
fn is_open(pattern: &str) -> bool {
    let has_date = pattern.split(|own: char| !own.is_ascii_digit()).any(|digits| digits.len() == 8);
    pattern.contains(['*', '?']) && !has_date
}
