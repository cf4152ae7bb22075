//! The labels and taints of a pool's nodes: those that it declares, and those that come by themselves.

use std::fmt;

use super::{Architecture, Family, PoolSetup};
use crate::ec2::InstanceType;
use crate::{Cloud, Fact, Gap, Listing, Pool};

/// The domains of labels that Kubernetes or a well-known controller puts on nodes.
const AUTOMATIC_DOMAINS: &[&str] = &[
    "amd.com",
    "cilium.io",
    "intel.com",
    "k8s.io",
    "karpenter.sh",
    "kubernetes.io",
    "longhorn.io",
    "nvidia.com",
    "x-k8s.io",
];
const AWS_DOMAINS: &[&str] =
    &["amazon.com", "amazonaws.com", "aws.com", "bottlerocket.aws", "eksctl.io", "k8s.aws"];
const AZURE_DOMAINS: &[&str] = &["azure.com"];
const AZURE_LABELS: &[&str] = &["accelerator", "storageprofile", "storagetier"];

/// What a pool declares, or the service adds because of one of its settings.
#[derive(Clone, Debug)]
pub struct NodeMarks {
    pub labels: Listing<(String, Fact<String>)>,
    pub taints: Listing<Fact<Taint>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

impl Default for NodeMarks {
    fn default() -> Self {
        let gap = Gap::needing("a pool's labels and taints are not known", "the pool's settings");
        Self { labels: Listing::unknown(gap.clone()), taints: Listing::unknown(gap) }
    }
}

impl Effect {
    /// Reads Kubernetes' `NoSchedule` and EKS's `NO_SCHEDULE`.
    pub fn named(name: &str) -> Option<Self> {
        match name.replace('_', "").to_ascii_lowercase().as_str() {
            "noschedule" => Some(Self::NoSchedule),
            "prefernoschedule" => Some(Self::PreferNoSchedule),
            "noexecute" => Some(Self::NoExecute),
            _ => None,
        }
    }
}

impl Taint {
    /// Reads `key=value:Effect` or `key:Effect`.
    pub fn parse(text: &str) -> Option<Self> {
        let (pair, effect) = text.trim().rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        Some(Self { key: key.into(), value: value.into(), effect: Effect::named(effect)? })
    }

    /// False too for one that an agent takes off once the node is ready.
    pub(crate) fn repels(&self) -> bool {
        let signs = ["not-ready", "startup", "ignore-taint", "uninitialized", "unregistered"];
        self.effect != Effect::PreferNoSchedule && !signs.iter().any(|own| self.key.contains(own))
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let equals = if self.value.is_empty() { "" } else { "=" };
        write!(out, "{}{equals}{}:{:?}", self.key, self.value, self.effect)
    }
}

impl Pool {
    /// The values that a label has on the pool's nodes; none when they lack it.
    pub fn label(&self, cloud: Option<Cloud>, key: &str) -> Result<Vec<String>, Gap> {
        let key = match key {
            "beta.kubernetes.io/os" => "kubernetes.io/os",
            "beta.kubernetes.io/arch" => "kubernetes.io/arch",
            "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
            other => other,
        };
        if let Some((_, value)) = self.marks.labels.known.iter().rfind(|(own, _)| own == key) {
            return Ok(vec![value.get()?.clone()]);
        }
        let unmodelled = || {
            let reason = format!("only the running nodes tell their label {key}");
            Gap::needing(reason, format!("a look at `kubectl get nodes -L {key}`"))
        };
        match key {
            "kubernetes.io/os" => {
                Ok(vec![if self.is_windows()? { "windows" } else { "linux" }.into()])
            }
            "kubernetes.io/arch" => self.architectures(cloud)?.ok_or_else(unmodelled),
            "node.kubernetes.io/instance-type" => {
                let types: Vec<_> = self.instance_types.values()?.into_iter().cloned().collect();
                if types.is_empty() { Err(unmodelled()) } else { Ok(types) }
            }
            _ if !self.is_listed_if_present(key) && is_automatic(cloud, key) => Err(unmodelled()),
            _ => self.marks.labels.all().map(|_| Vec::new()),
        }
    }

    pub fn is_windows(&self) -> Result<bool, Gap> {
        match &self.setup {
            PoolSetup::Aks(pool) => pool.windows.get().copied(),
            PoolSetup::Eks(group) => match group.image.family.as_ref().map(Fact::get) {
                Some(Ok(family)) => Ok(*family == Family::Windows),
                None => Ok(false),
                // An image of unknown family is told by how its nodes are made to join.
                Some(Err(gap)) => {
                    let user_data = group.user_data.as_ref().and_then(Fact::known);
                    let join = user_data.and_then(|own| own.joins.first()).ok_or(gap)?;
                    Ok(join.method == Family::Windows.method())
                }
            },
            PoolSetup::None => {
                let mut labels = self.marks.labels.known.iter();
                let system = labels.find(|(key, _)| key == "kubernetes.io/os");
                system.map_or(Ok(false), |(_, name)| Ok(name.get()? == "windows"))
            }
        }
    }

    /// The automatic labels that a pool of a managed service has only if its marks say so.
    fn is_listed_if_present(&self, key: &str) -> bool {
        match key {
            "eks.amazonaws.com/compute-type"
            | "karpenter.sh/nodepool"
            | "karpenter.sh/provisioner-name"
            | "node-role.kubernetes.io/control-plane"
            | "node-role.kubernetes.io/master" => true,
            "kubernetes.azure.com/scalesetpriority" => self.setup.aks().is_some(),
            _ => false,
        }
    }

    fn architectures(&self, cloud: Option<Cloud>) -> Result<Option<Vec<String>>, Gap> {
        let image = self.setup.eks().and_then(|group| group.image.architecture.as_ref()?.known());
        let of_type = |name: &&String| match cloud? {
            Cloud::Aws => Architecture::named(InstanceType::named(name)?.architecture),
            Cloud::Azure => of_azure_size(name),
        };
        let all: Option<Vec<_>> = match image {
            Some(own) => Some(vec![*own]),
            None => self.instance_types.values()?.iter().map(of_type).collect(),
        };
        let spelled = |own| if own == Architecture::Arm { "arm64" } else { "amd64" }.to_owned();
        let mut names: Vec<_> = all.into_iter().flatten().map(spelled).collect();
        names.dedup();
        Ok((!names.is_empty()).then_some(names))
    }
}

/// A `p` among the letters after the number of processors means Arm: `Standard_D4pds_v5`.
fn of_azure_size(size: &str) -> Option<Architecture> {
    let size = size.to_ascii_lowercase();
    let name = size.strip_prefix("standard_")?.split('_').next()?;
    let (family, features) = name.rsplit_once(|own: char| own.is_ascii_digit())?;
    // The newest sizes with a GPU pair it with an Arm processor, and have no `p`.
    let is_arm = features.contains('p');
    (is_arm || !family.starts_with("nd")).then_some(if is_arm {
        Architecture::Arm
    } else {
        Architecture::X86
    })
}

fn is_automatic(cloud: Option<Cloud>, key: &str) -> bool {
    let Some((domain, _)) = key.split_once('/') else {
        return cloud != Some(Cloud::Aws) && AZURE_LABELS.contains(&key);
    };
    let clouds = [(Cloud::Aws, AWS_DOMAINS), (Cloud::Azure, AZURE_DOMAINS)].into_iter();
    let own =
        clouds.filter(|(each, _)| cloud.is_none_or(|own| own == *each)).flat_map(|each| each.1);
    AUTOMATIC_DOMAINS.iter().chain(own).any(|known| {
        domain.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_letters_of_an_azure_size_tell_its_processor() {
        let sizes =
            ["Standard_D4pds_v5", "Standard_DS2_v2", "Standard_NP10s", "Standard_E8-4ads_v5"];
        let (arm, x86) = (Some(Architecture::Arm), Some(Architecture::X86));
        assert_eq!(sizes.map(of_azure_size), [arm, x86, x86, x86]);
        assert_eq!(of_azure_size("large"), None);
    }
}
