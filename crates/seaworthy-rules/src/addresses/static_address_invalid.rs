use std::net::Ipv4Addr;

use seaworthy_model::{ApiModel, Cluster, Fact, Gap, Origin, Range, Severity};

use crate::Rule;
use crate::analysis::Analysis;
use crate::fault::{Fault, HOLDS, Verdict};
use crate::judge::Judge;

pub(super) const RULE: Rule = Rule {
    name: "static-address-invalid",
    summary: "a fixed address is outside its subnet, or reserved",
    page: "An error when a master of an API model would get an address outside its subnet, or one \
        of the first four or the last, which Azure keeps. Masters take consecutive addresses, and \
        with several their load balancer takes the tenth after the first. A warning when the \
        subnet's range is not known and only `vnetCidr` speaks against the address.",
    symptoms: &["PrivateIPAddressNotInSubnet", "PrivateIPAddressInReservedRange"],
    check,
};

const LOAD_BALANCER_OFFSET: u32 = 10;

/// How far below the end of a subnet to suggest: Azure CNI hands out addresses from the bottom.
const SUGGESTED_MARGIN: u32 = 16;

fn check(analysis: &Analysis<'_>, judge: &mut Judge<'_>) {
    for cluster in analysis.estate.checked_clusters() {
        if let Some(model) = cluster.api_model()
            && let Some(first) = &model.first_master_address
        {
            judge.decide(&cluster.subject, [masters(analysis, cluster, model, first)]);
        }
    }
}

fn masters(
    analysis: &Analysis<'_>,
    cluster: &Cluster,
    model: &ApiModel,
    first: &Fact<Ipv4Addr>,
) -> Verdict {
    let address = match first.get() {
        Err(gap) if gap.is_malformed() => {
            let message = format!("the first master's address is malformed: {}", gap.reason);
            let fault = Fault::error(message, &first.origin, "firstConsecutiveStaticIP");
            return Ok(Some(
                fault
                    .symptom("the engine refuses the model")
                    .help("write an address of the masters' subnet"),
            ));
        }
        address => *address?,
    };
    let Some(pool) = cluster.pools.known.first() else { return HOLDS };
    let count = u32::try_from(*pool.start.get()?).unwrap_or(u32::MAX).min(LOAD_BALANCER_OFFSET);
    let offsets = (0..count.max(1)).chain((count > 1).then_some(LOAD_BALANCER_OFFSET));
    let taken: Vec<_> = offsets
        .map(|offset| Ipv4Addr::from_bits(address.to_bits().saturating_add(offset)))
        .collect();
    let subnet_range = || -> Result<_, Gap> {
        let Some(id) = pool.subnets.values()?.first().copied() else { return Ok(None) };
        let ranges = &analysis.estate[*id].ranges;
        ranges.values()?;
        Ok(ranges.facts().max_by_key(|(range, _)| range.contains(&address)))
    };
    match (subnet_range(), &model.claimed_network) {
        (Ok(subnet), _) => {
            Ok(subnet.and_then(|subnet| misplaced(&taken, first, subnet, Severity::Error)))
        }
        (Err(gap), Some(Fact { value: Ok(claimed), origin })) => {
            misplaced(&taken, first, (claimed, origin), Severity::Warning).map(Some).ok_or(gap)
        }
        (Err(gap), _) => Err(gap),
    }
}

fn misplaced(
    taken: &[Ipv4Addr],
    first: &Fact<Ipv4Addr>,
    (range, origin): (&Range, &Origin),
    severity: Severity,
) -> Option<Fault> {
    let place = if severity == Severity::Error { "the masters' subnet" } else { "vnetCidr" };
    let reserved = |address: &Ipv4Addr| {
        address.to_bits() - range.network().to_bits() < 4 || *address == range.broadcast()
    };
    let (address, complaint, code) = taken.iter().find_map(|address| match address {
        _ if !range.contains(address) => Some((address, "outside", "PrivateIPAddressNotInSubnet")),
        _ => {
            reserved(address).then_some((address, "reserved in", "PrivateIPAddressInReservedRange"))
        }
    })?;
    let suggested =
        Ipv4Addr::from_bits(range.broadcast().to_bits().saturating_sub(SUGGESTED_MARGIN));
    let example = (severity == Severity::Error && range.prefix_len() <= 27)
        .then(|| format!(", such as {suggested}"));
    let message = format!("the masters' address {address} is {complaint} {place} ({range})");
    let fault = Fault::new(severity, message, &first.origin, "the first master's address")
        .citing(origin, place)
        .notes((taken.len() > 1).then(|| "masters take consecutive addresses, and their load balancer the tenth after the first".into()))
        .symptom(format!("the deployment fails with {code}"));
    Some(fault.help(format!(
        "use an address near the end of the masters' subnet, with 16 to spare{}",
        example.unwrap_or_default()
    )))
}
