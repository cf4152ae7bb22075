//! What `az`, `aws` and `kubectl` print, saved in files that belong together.

use std::sync::Arc;

use seaworthy_model::Aks;
use seaworthy_snapshot::kubernetes::NO_POD_RANGE;
use seaworthy_snapshot::{Call, Cloud};
use seaworthy_source::document::{Node, parse_json, parse_yaml};
use seaworthy_source::{Problem, SourceFile};

use super::capture::{Capture, Item, Reply};

/// Text that every file of a kind has on AWS, in JSON and in YAML.
const SIGNS: [[&str; 2]; 3] = [
    ["resourcesVpcConfig", "arn:"],
    ["nodegroupName", "clusterName"],
    ["LaunchTemplateVersions", "LaunchTemplateData"],
];

/// The name of a cluster that is known only by its objects.
const NAMELESS: &str = "kubernetes";

/// The files that have been recognised so far.
#[derive(Default)]
pub(super) struct Saved {
    clusters: Vec<Capture>,
    groups: Vec<(Arc<SourceFile>, Node)>,
    templates: Vec<(Arc<SourceFile>, Node)>,
    objects: Vec<(Arc<SourceFile>, Node)>,
}

pub(super) fn is_promising(text: &str) -> bool {
    is_of_a_cloud(text) || (text.contains("resourceVersion") && text.contains("List"))
}

fn is_of_a_cloud(text: &str) -> bool {
    let names_aks = || text.to_ascii_lowercase().contains("microsoft.containerservice/");
    SIGNS.iter().any(|signs| signs.iter().all(|sign| text.contains(sign)))
        || (text.contains("provisioningState") && names_aks())
}

impl Saved {
    /// Whether the file is such output. In a folder, a lone object that was once exported from a
    /// cluster is far more likely a manifest, so one counts only when it is named.
    pub(super) fn take(&mut self, file: &Arc<SourceFile>, is_named: bool) -> bool {
        if !is_of_a_cloud(file.text()) && !file.text().contains("resourceVersion") {
            return false;
        }
        let documents = parse_json(file).map(|own| vec![own]).or_else(|_| parse_yaml(file));
        let documents = documents.unwrap_or_default();
        if let [document] = &documents[..]
            && self.take_from_a_cloud(file, document)
        {
            return true;
        }
        let is_list = |own: &Node| text(own, &["kind"]).is_some_and(|kind| kind.ends_with("List"));
        let lists = documents.iter().filter(|own| is_list(own));
        let lone = documents.iter().filter(|own| !is_list(own));
        let objects: Vec<_> = lists
            .flat_map(|list| list.get("items").map(Node::items).unwrap_or_default())
            .chain(lone.clone())
            .collect();
        let is_stored =
            |own: &&Node| text(own, &["metadata", "uid"]).and(text(own, &["kind"])).is_some();
        let is_live = !documents.is_empty()
            && objects.iter().all(is_stored)
            && (is_named || (lone.count() == 0 && !objects.is_empty()));
        if is_live {
            self.objects.extend(objects.into_iter().map(|own| (Arc::clone(file), own.clone())));
        }
        is_live
    }

    fn take_from_a_cloud(&mut self, file: &Arc<SourceFile>, document: &Node) -> bool {
        let is_aks = |own: &Node| {
            let kind = text(own, &["type"]).unwrap_or_default();
            kind.eq_ignore_ascii_case(Aks::RESOURCE_TYPE) && own.get("id").is_some()
        };
        let listed = document.items().iter().chain([document]).filter(|own| is_aks(own));
        let aks: Vec<_> = listed.collect();
        if !aks.is_empty() {
            for cluster in aks {
                self.add_cluster(file, cluster, (Cloud::Aks, Call::AksCluster));
            }
        } else if let Some(cluster) = document.get("cluster").filter(|own| own.get("arn").is_some())
        {
            self.add_cluster(file, cluster, (Cloud::Eks, Call::EksCluster));
        } else if let Some(group) = document.get("nodegroup") {
            self.groups.push((Arc::clone(file), group.clone()));
        } else if let Some(versions) = document.get("LaunchTemplateVersions") {
            for version in versions.items() {
                if let Some(user_data) =
                    version.get("LaunchTemplateData").and_then(|own| own.get("UserData"))
                {
                    file.mark_secret(user_data.span.range());
                }
                self.templates.push((Arc::clone(file), version.clone()));
            }
        } else {
            return false;
        }
        true
    }

    fn add_cluster(
        &mut self,
        file: &Arc<SourceFile>,
        cluster: &Node,
        (cloud, call): (Cloud, Call),
    ) {
        let mut capture = empty(file, text(cluster, &["name"]).unwrap_or("?"), Some(cloud));
        capture.id = text(cluster, &["id"]).or(text(cluster, &["arn"])).map(str::to_owned);
        let is_again = |own: &Capture| own.id.is_some() && own.id == capture.id;
        if !self.clusters.iter().any(is_again) {
            add(&mut capture, call, "", cluster.clone());
            self.clusters.push(capture);
        }
    }

    /// Gives each group to its cluster, each template to its groups, and the objects to the only
    /// cluster.
    pub(super) fn join(self, problems: &mut Vec<Problem>) -> Vec<Capture> {
        let Self { mut clusters, groups, templates, objects } = self;
        let mut used = Vec::new();
        for (file, group) in groups {
            let [cluster, name] =
                ["clusterName", "nodegroupName"].map(|key| text(&group, &[key]).unwrap_or("?"));
            let is_its_own = |own: &Capture| own.cloud == Some(Cloud::Eks) && own.name == cluster;
            let capture = match clusters.iter().position(is_its_own) {
                Some(index) => &mut clusters[index],
                None => clusters.push_mut(empty(&file, cluster, Some(Cloud::Eks))),
            };
            if capture.reply(Call::EksNodegroups, name).is_some() {
                continue;
            }
            if let Some((file, version)) = templates.iter().find(|(_, own)| is_run_by(own, &group))
            {
                used.push(file.id());
                add(capture, Call::Ec2LaunchTemplate, name, version.clone());
            }
            add(capture, Call::EksNodegroups, name, group.clone());
        }
        let why = "is not used: no output of `aws eks describe-nodegroup` beside it runs one of its versions";
        let unused = templates.iter().filter(|(file, _)| !used.contains(&file.id()));
        problems.extend(unused.map(|(file, _)| Problem::with_path(file.path(), why)));
        if let Some((file, _)) = objects.first().filter(|_| clusters.len() != 1) {
            clusters.push(empty(file, NAMELESS, None));
        }
        if let Some(capture) = clusters.last_mut() {
            for (_, object) in objects {
                add_object(capture, object);
            }
        }
        clusters
    }
}

fn is_run_by(version: &Node, group: &Node) -> bool {
    let digits = |node: Option<&Node>| Some(super::shape::value_of(node?).to_text()?.to_string());
    let Some(wanted) = group.get("launchTemplate") else { return false };
    text(version, &["LaunchTemplateId"]) == text(wanted, &["id"])
        && digits(version.get("VersionNumber")) == digits(wanted.get("version"))
}

fn add_object(capture: &mut Capture, object: Node) {
    let (call, of) = match text(&object, &["kind"]).unwrap_or_default() {
        "Node" => (Call::KubernetesNodes, ""),
        "Event"
            if text(&object, &["type"]) == Some("Warning")
                || text(&object, &["reason"]) == Some(NO_POD_RANGE) =>
        {
            (Call::KubernetesEvents, "")
        }
        "Event" => return,
        "Pod" => {
            add(capture, Call::KubernetesPods, "", object.clone());
            (Call::KubernetesObjects, "pods")
        }
        "DaemonSet" => (Call::KubernetesObjects, "daemonsets.apps"),
        "ServiceAccount" => (Call::KubernetesObjects, "serviceaccounts"),
        _ => (Call::KubernetesObjects, ""),
    };
    add(capture, call, of, object);
}

fn empty(file: &Arc<SourceFile>, name: &str, cloud: Option<Cloud>) -> Capture {
    Capture {
        file: Arc::clone(file),
        name: name.into(),
        cloud,
        id: None,
        stated_environment: None,
        taken_at: None,
        replies: Vec::new(),
    }
}

fn add(capture: &mut Capture, call: Call, of: &str, item: Node) {
    let (place, item) = (item.span, Item::Parsed(item.into()));
    let reply = capture.replies.iter_mut().find(|own| own.call == call && own.of == of);
    match reply.and_then(|own| own.items.as_mut().ok()) {
        Some(items) => items.push(item),
        None => capture.replies.push(Reply { call, of: of.into(), place, items: Ok(vec![item]) }),
    }
}

fn text<'n>(node: &'n Node, path: &[&str]) -> Option<&'n str> {
    path.iter().try_fold(node, |own, key| own.get(key))?.as_str()
}
