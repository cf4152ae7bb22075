//! What installs a network plugin, and whether it waits for a node group.

use rustc_hash::FxHashSet;
use seaworthy_model::nodes::Plugin;
use seaworthy_model::{Fact, Gap, Origin};
use seaworthy_terraform::Text;

use super::eks::missing_module;
use super::{is_read_back, mentions};
use crate::reader::Reader;
use crate::resource::Resource;

const PLUGINS: [&str; 8] =
    ["cni", "aws_node", "aws-node", "cilium", "calico", "tigera", "weave", "flannel"];

/// Resources that can install anything, so that only their name tells what.
const GENERAL_TYPES: [&str; 4] =
    ["null_resource", "terraform_data", "kubectl_manifest", "kubernetes_manifest"];

/// With the addresses of what it waits for, which a plan does not tell.
type Installer<'a> = (&'a Resource<'a>, Option<FxHashSet<String>>);

pub(super) struct Installers<'a> {
    resources: Vec<Installer<'a>>,
    /// Why there may be others.
    more: Option<Gap>,
}

impl<'a> Installers<'a> {
    pub(super) fn of(reader: &Reader<'a>) -> Self {
        let (mut resources, mut more) = (Vec::new(), None);
        for (kind, argument) in [("aws_eks_addon", "addon_name"), ("helm_release", "chart")] {
            for resource in reader.managed(kind) {
                let name = resource.get(argument);
                if mentions(&name, &PLUGINS) {
                    resources.push(resource);
                } else {
                    more = more.or_else(|| name.gap());
                }
            }
        }
        let general = GENERAL_TYPES.into_iter().flat_map(|kind| reader.managed(kind));
        resources
            .extend(general.filter(|own| PLUGINS.iter().any(|word| own.address.contains(word))));
        let words = [&PLUGINS[..], &["addon", "helm"]].concat();
        let resources =
            resources.into_iter().map(|own| (own, reader.created_before(own))).collect();
        Self { resources, more: more.or_else(|| missing_module(reader, &words)) }
    }

    pub(super) fn serve(&self, cluster: &Text) -> bool {
        self.for_cluster(cluster).any(|(installer, _)| installer.uncertainty.is_none())
    }

    pub(super) fn for_group(&self, group: &Resource<'_>, cluster: &Text) -> Fact<Plugin> {
        let is_running = is_read_back(&group.body)
            && group.get("status").keyword_or("").as_deref() == Ok("active");
        let elsewhere = is_running.then(|| {
            let reason = "a group that is active may have its network plugin from elsewhere";
            Gap::needing(reason, "the Terraform source")
        });
        let (mut late, mut doubt) = (None, self.more.clone().or(elsewhere));
        for (installer, earlier) in self.for_cluster(cluster) {
            let unordered = || {
                Gap::needing(
                    "a plan or state does not tell the order of creation",
                    "the Terraform source",
                )
            };
            let waits =
                earlier.as_ref().map(|own| own.contains(&group.address)).ok_or_else(unordered);
            match (waits, &installer.uncertainty) {
                (Ok(false), None) => return Fact::new(Plugin::InTime, origin(installer)),
                (Ok(true), _) => late = late.or(Some(installer)),
                (Err(gap), _) => doubt = Some(gap),
                (_, Some(gap)) => doubt = Some(gap.clone()),
            }
        }
        let found = late.map_or(Plugin::Absent, |own| Plugin::AfterGroup(own.address.clone()));
        Fact { value: doubt.map_or(Ok(found), Err), origin: origin(late.map_or(group, |own| own)) }
    }

    fn for_cluster(&self, cluster: &Text) -> impl Iterator<Item = &Installer<'a>> {
        self.resources.iter().filter(move |(installer, _)| {
            let named = installer.get("cluster_name").text();
            named.is_none_or(|named| !matches!(named.equals(cluster), Ok(false)))
        })
    }
}

/// An add-on's name leads out of a module, to the entry that asks for it.
fn origin(installer: &Resource<'_>) -> Origin {
    installer.get("addon_name").if_set().unwrap_or_else(|| installer.body.clone()).origin()
}
