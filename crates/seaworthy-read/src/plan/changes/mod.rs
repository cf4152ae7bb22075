//! What a plan does to the clusters and pools that exist.

mod diff;
mod updates;

use seaworthy_model::upgrades::{Cause, Change, Effect};
use seaworthy_model::{Fact, Gap, Subject};
use seaworthy_source::document::{Content, Node};

use self::diff::{Difference, Entry};
use self::updates::Disruptions;
use super::Plan;
use crate::azure::AZAPI_UPDATE;
use crate::field::Field;
use crate::reader::Reader;

const DEFAULT_POOL: &str = "default_node_pool";
const SCALING_GROUP: &str = "aws_autoscaling_group";

pub(super) struct PlannedChange {
    resource: String,
    /// The subject, when that is a part of the resource.
    part: Option<&'static str>,
    /// An Auto Scaling group may have nothing to do with a cluster.
    may_be_foreign: bool,
    effect: Option<Effect>,
    causes: Vec<Difference>,
    remark: Option<String>,
    /// The version of Kubernetes that a cluster has before the apply.
    version: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Cluster,
    Pool,
}

pub(super) fn read(changes: &Node) -> Vec<PlannedChange> {
    let all = changes.items().iter().map(Entry);
    let all: Vec<_> =
        all.filter(|own| own.text("mode") == "managed" && own.0.get("deposed").is_none()).collect();
    let mut found = Vec::new();
    for (entry, role) in all.iter().filter_map(|entry| Some((*entry, role(*entry)?))) {
        if entry.does("delete") && !entry.does("create") {
            continue;
        }
        match replacement(entry, role, &all) {
            Some(replaced) => found.push(replaced),
            None => found.extend(update(entry, role, &all)),
        }
    }
    // Its pools go with a cluster, and need no word of their own.
    if found.iter().any(|own| own.effect == Some(Effect::ReplacesCluster)) {
        let names_its_cluster = |cause: &Difference| {
            cause.is_unknown
                && matches!(
                    cause.path[0].as_str(),
                    "kubernetes_cluster_id" | "cluster_name" | "parent_id"
                )
        };
        found.retain(|own| !own.causes.iter().any(names_its_cluster));
    }
    found
}

fn role(entry: Entry<'_>) -> Option<Role> {
    let of_api = || {
        let side = if entry.string("after", "type").is_empty() { "before" } else { "after" };
        entry.string(side, "type").split('@').next().unwrap_or_default().to_ascii_lowercase()
    };
    match entry.text("type") {
        "azurerm_kubernetes_cluster" | "aws_eks_cluster" => Some(Role::Cluster),
        "azurerm_kubernetes_cluster_node_pool" | "aws_eks_node_group" | SCALING_GROUP => {
            Some(Role::Pool)
        }
        "azapi_resource" | AZAPI_UPDATE => {
            match of_api().strip_prefix("microsoft.containerservice/managedclusters")? {
                "" => Some(Role::Cluster),
                "/agentpools" => Some(Role::Pool),
                _ => None,
            }
        }
        _ => None,
    }
}

fn replacement(entry: Entry<'_>, role: Role, all: &[Entry<'_>]) -> Option<PlannedChange> {
    // Making an `azapi_update_resource` anew only sends its body again.
    if !entry.does("create") || entry.text("type") == AZAPI_UPDATE {
        return None;
    }
    let remark = match entry.text("action_reason") {
        _ if !entry.does("delete") => {
            let old = all.iter().find(|own| was(**own, entry))?.text("address");
            Some(format!(
                "{old} is deleted, and made again at this address; a moved block keeps it"
            ))
        }
        "replace_because_tainted" => Some("it is tainted; `terraform untaint` keeps it".into()),
        "replace_by_request" => Some("the plan was made with -replace".into()),
        "replace_by_triggers" => Some("something in its replace_triggered_by changes".into()),
        _ => None,
    };
    let effect = if role == Role::Cluster { Effect::ReplacesCluster } else { Effect::ReplacesPool };
    Some(PlannedChange {
        effect: Some(effect),
        causes: entry.forcing(),
        remark,
        ..PlannedChange::none(entry)
    })
}

/// Whether what is deleted at one address is the very thing that is created at another.
fn was(old: Entry<'_>, new: Entry<'_>) -> bool {
    const NAMES: [&str; 6] = [
        "name",
        "node_group_name",
        "resource_group_name",
        "kubernetes_cluster_id",
        "cluster_name",
        "parent_id",
    ];
    let agrees = |key: &&str| old.string("before", key) == new.string("after", key);
    let is_named = NAMES[..2].iter().any(|key| !new.string("after", key).is_empty());
    old.does("delete")
        && !old.does("create")
        && old.text("type") == new.text("type")
        && is_named
        && NAMES.iter().all(agrees)
}

fn update(entry: Entry<'_>, role: Role, all: &[Entry<'_>]) -> Vec<PlannedChange> {
    let none = PlannedChange::none(entry);
    if !entry.does("update") && !entry.does("delete") {
        return vec![none];
    }
    let versions = ["version", "kubernetes_version", "body.properties.kubernetesVersion"];
    let changed =
        versions.into_iter().find(|path| role == Role::Cluster && entry.difference(path).is_some());
    let version =
        changed.map(|path| entry.string("before", path).to_owned()).filter(|own| !own.is_empty());
    let own = PlannedChange { version, ..none };
    match (entry.text("type"), role) {
        ("azurerm_kubernetes_cluster", _) => {
            let prefix = format!("{DEFAULT_POOL}.0.");
            let pool = PlannedChange { part: Some(DEFAULT_POOL), ..PlannedChange::none(entry) };
            let pool =
                pool.by(updates::azurerm_pool(entry, &prefix)).needing_a_spare_name(entry, &prefix);
            vec![own.by(updates::azurerm_cluster(entry)), pool]
        }
        ("azurerm_kubernetes_cluster_node_pool", _) => {
            vec![own.by(updates::azurerm_pool(entry, "")).needing_a_spare_name(entry, "")]
        }
        ("aws_eks_cluster", _) => vec![own],
        ("aws_eks_node_group", _) => vec![own.by(updates::node_group(entry, all))],
        (SCALING_GROUP, _) => vec![own.by(updates::scaling_group(entry, all))],
        (_, Role::Cluster) => vec![own.by(updates::api_cluster(entry))],
        (_, Role::Pool) => vec![own.by(updates::api_pool(entry))],
    }
}

fn within<'a>(field: &Field<'a>, step: &str) -> Option<Field<'a>> {
    match step.parse() {
        Ok(index) => field.items().known.into_iter().nth(index),
        Err(_) => Some(field.get(step)),
    }
}

fn is_null(node: &Node) -> bool {
    matches!(node.content, Content::Null)
}

impl PlannedChange {
    fn none(entry: Entry<'_>) -> Self {
        Self {
            resource: entry.text("address").into(),
            part: None,
            may_be_foreign: entry.text("type") == SCALING_GROUP,
            effect: None,
            causes: Vec::new(),
            remark: None,
            version: None,
        }
    }

    /// The worst effect that is certain. Without one, the causes are those that are in doubt.
    fn by(self, all: Disruptions) -> Self {
        let certain = all.iter().filter(|(_, cause)| !cause.is_unknown);
        let effect = certain.map(|(effect, _)| *effect).max();
        let causes = all
            .into_iter()
            .filter(|(own, cause)| effect.is_none_or(|worst| *own == worst && !cause.is_unknown));
        Self { effect, causes: causes.map(|(_, cause)| cause).collect(), ..self }
    }

    fn needing_a_spare_name(self, entry: Entry<'_>, prefix: &str) -> Self {
        let path = format!("{prefix}temporary_name_for_rotation");
        let lacks_one = self.effect == Some(Effect::CyclesPool)
            && entry.string("after", &path).is_empty()
            && entry.difference(&path).is_none_or(|own| !own.is_unknown);
        let remark = "the apply fails instead, until temporary_name_for_rotation is set";
        Self { remark: lacks_one.then(|| remark.into()), ..self }
    }

    fn subject(&self, reader: &Reader<'_>) -> Option<Subject> {
        let address = self
            .part
            .map_or_else(|| self.resource.clone(), |part| format!("{}.{part}", self.resource));
        let clusters = reader.fragment.clusters.iter().map(|(_, cluster)| cluster);
        let pools = clusters.clone().flat_map(|own| &own.pools.known);
        let pools = pools.chain(reader.fragment.pools.iter().map(|stray| &stray.pool));
        let mut subjects = clusters.map(|own| &own.subject).chain(pools.map(|own| &own.subject));
        let other = || {
            let resource = reader
                .resources
                .iter()
                .find(|own| own.address == self.resource && !self.may_be_foreign)?;
            Some(reader.subject(resource, &resource.get("name")))
        };
        // The plan settles whether it exists.
        let subject = subjects.find(|own| own.address == address).cloned().or_else(other)?;
        Some(Subject { uncertainty: None, ..subject })
    }

    fn cause(&self, reader: &Reader<'_>, subject: &Subject, difference: &Difference) -> Cause {
        let Difference { resource, path, values, .. } = difference;
        let owner = reader.resources.iter().find(|own| own.address == *resource);
        let place = owner
            .and_then(|own| path.iter().try_fold(own.body.clone(), |at, step| within(&at, step)));
        let origin = place.map(|own| own.origin());
        let is_secret = origin.as_ref().is_some_and(|own| own.sensitive);
        let keys = path.iter().map(String::as_str).filter(|step| step.parse::<usize>().is_err());
        let keys = keys.skip_while(|key| Some(*key) == self.part).collect::<Vec<_>>().join(".");
        Cause {
            attribute: if *resource == self.resource {
                keys
            } else {
                format!("the launch template's {keys}")
            },
            values: values.clone().filter(|_| !is_secret),
            // The attribute's name is worth more than its line, which could not be shown.
            origin: origin.filter(|_| !is_secret).unwrap_or_else(|| subject.origin.clone()),
        }
    }
}

impl Plan {
    /// Adds what the plan does to the clusters and pools that have been read.
    pub(crate) fn add_changes(&self, reader: &mut Reader<'_>) {
        for change in &self.changes {
            let Some(subject) = change.subject(reader) else { continue };
            let causes: Vec<_> =
                change.causes.iter().map(|own| change.cause(reader, &subject, own)).collect();
            let effect = match (change.effect, causes.first()) {
                (None, Some(Cause { attribute, .. })) => Err(Gap::needing(
                    format!("the plan does not say whether {attribute} will really change"),
                    "a plan in which both of its values are known",
                )),
                (effect, _) => Ok(effect),
            };
            let mut clusters = reader.fragment.clusters.iter_mut().map(|(_, cluster)| cluster);
            if let Some(version) = &change.version
                && let Some(cluster) = clusters.find(|own| own.subject.address == subject.address)
            {
                cluster.upgrades.running_version =
                    Some(Fact::new(version.clone(), subject.origin.clone()));
            }
            let remark = change.remark.clone();
            reader.fragment.estate.changes.push(Change { subject, effect, causes, remark });
        }
    }
}
