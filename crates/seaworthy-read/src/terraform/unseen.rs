//! What a module that is not on disk, or a block that cannot be parsed, may add to what was read.

use seaworthy_model::{Cloud, Fact, Gap, Need, Platform};
use seaworthy_terraform::{Evaluator, Unknown};

use crate::catalog::{self, Export};
use crate::reader::{Fragment, Reader};
use crate::unseen_modules::{Inputs, UnseenModule};

/// Words in the name of an argument that sizes a pool.
const POOL_WORDS: [&str; 7] =
    ["desired_size", "instance_type", "max_size", "node_count", "node_group", "pool", "vm_size"];

pub(super) fn allow_for(reader: &mut Reader<'_>, evaluator: &Evaluator) {
    let Reader { fragment, unseen_modules, .. } = reader;
    if let Some(cause) = evaluator.incompleteness() {
        let gap = Gap::new(cause.to_string(), Need::Repair);
        for (_, cluster) in &mut fragment.clusters {
            cluster.pools.more.get_or_insert_with(|| gap.clone());
        }
        add_possible_subnets(fragment, &evaluator.unknown("unread subnets", cause, None), |_| true);
    }
    for UnseenModule { absence, gap, arguments: inputs, .. } in unseen_modules.all() {
        let has_key = |words: &[&str]| inputs.keys.iter().any(|key| key.has_word(words));
        for (key, cluster) in &mut fragment.clusters {
            let sizes_pools = has_key(&POOL_WORDS)
                || (cluster.cloud() == Some(Cloud::Azure) && has_key(&["subnet"]));
            if sizes_pools && (names(inputs, key) || may_name(inputs, "cluster")) {
                cluster.pools.more.get_or_insert_with(|| gap.clone());
            }
            let sets_cni = (has_key(&["vpc-cni"]) && has_key(&["configuration_values"]))
                || inputs.keys.iter().any(|key| {
                    key.is_unknown && (key.has_word(&["addons"]) || key.name == "vpc-cni")
                })
                || ["cilium", "cni"].iter().any(|word| gap.reason.contains(word));
            if let (Platform::Eks(eks), true) = (&mut cluster.platform, sets_cni) {
                eks.pod_network = Fact::unknown(gap.clone(), cluster.subject.origin.clone());
            }
        }
        // A module that is given subnets uses them; one that is given the VPC may make them.
        let may_divide = has_key(&["cidr", "subnet", "zone", "azs"])
            || ["network", "subnet"].iter().any(|word| gap.reason.contains(word));
        if may_divide
            && !fragment.exports.iter().any(|export| {
                export.kind == catalog::Kind::AwsSubnet && names(inputs, &export.identity)
            })
        {
            add_possible_subnets(fragment, absence, |vpc| {
                names(inputs, &vpc.identity) || may_name(inputs, "vpc")
            });
        }
    }
}

/// Lets a search for the subnets of a VPC know that it cannot find them all.
fn add_possible_subnets(
    fragment: &mut Fragment,
    because: &Unknown,
    wanted: impl Fn(&Export) -> bool,
) {
    let vpcs = fragment
        .exports
        .iter()
        .filter(|export| export.kind == catalog::Kind::Vpc && wanted(export));
    let possible = vpcs.filter_map(|vpc| Some(Export::possible_subnet(vpc.get("id")?, because)));
    fragment.exports.extend(possible.collect::<Vec<_>>());
}

/// Whether an argument with this word in its name may be any thing of that kind.
fn may_name(inputs: &Inputs, word: &str) -> bool {
    inputs.keys.iter().any(|key| key.is_open && key.has_word(&[word]))
}

/// Whether something that goes by this key is among them.
fn names(inputs: &Inputs, key: &str) -> bool {
    let key = key.to_lowercase();
    inputs.texts.iter().any(|text| {
        let text = text.to_lowercase();
        text.strip_suffix(&key).is_some_and(|before| before.is_empty() || before.ends_with('/'))
    })
}
