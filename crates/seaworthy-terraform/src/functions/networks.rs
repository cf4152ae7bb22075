//! Arithmetic on address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use num_bigint::BigInt;

use super::call::strings;
use super::{Answer, Call, Function, MANY, Stop};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("cidrcontains", 2..=2, cidrcontains),
    Function::new("cidrhost", 2..=2, cidrhost),
    Function::new("cidrnetmask", 1..=1, cidrnetmask),
    Function::new("cidrsubnet", 3..=3, cidrsubnet),
    Function::new("cidrsubnets", 1..=MANY, cidrsubnets),
];

fn cidrcontains(call: &Call<'_>) -> Answer {
    let (outer, inner) = (network(&call.string(0)?)?, call.string(1)?);
    let inner = address(&inner).map_or_else(|| network(&inner), |single| Ok(single.into()))?;
    if outer.max_prefix_len() != inner.max_prefix_len() {
        return Err(Stop::invalid("IPv4 and IPv6 cannot be compared"));
    }
    Ok(outer.contains(&inner).into())
}

fn cidrhost(call: &Call<'_>) -> Answer {
    let (range, host) = (network(&call.string(0)?)?, whole(call, 1)?);
    let offset =
        if host < BigInt::ZERO { size(range, range.prefix_len()) + &host } else { host.clone() };
    let found =
        nth(range, &offset).ok_or_else(|| Stop::invalid(format!("{range} has no host {host}")))?;
    Ok(found.to_canonical().to_string().into())
}

fn cidrnetmask(call: &Call<'_>) -> Answer {
    match network(&call.string(0)?)? {
        IpNet::V4(range) => Ok(range.netmask().to_string().into()),
        IpNet::V6(_) => Err(Stop::invalid("an IPv6 range has no netmask")),
    }
}

fn cidrsubnet(call: &Call<'_>) -> Answer {
    let (range, bits, number) = (network(&call.string(0)?)?, call.integer(1)?, whole(call, 2)?);
    // Terraform accepts these, and gives an address outside the range.
    if bits < 0 || number < BigInt::ZERO {
        return Err(call.unsupported());
    }
    let length = extended(range, bits)?;
    let found = subnet(range, &(&number * size(range, length)), length);
    let missing = || Stop::invalid(format!("{range} has no /{length} with the number {number}"));
    Ok(found.ok_or_else(missing)?.into())
}

fn cidrsubnets(call: &Call<'_>) -> Answer {
    let range = network(&call.string(0)?)?;
    let mut taken = BigInt::ZERO;
    let subnets = (1..call.arguments.len()).map(|position| {
        let bits = call.integer(position)?;
        if !(1..=32).contains(&bits) {
            return Err(Stop::invalid("a prefix must be extended by 1 to 32 bits"));
        }
        let length = extended(range, bits)?;
        let size = size(range, length);
        let start = (&taken + &size - 1) / &size * &size;
        taken = &start + size;
        subnet(range, &start, length)
            .ok_or_else(|| Stop::invalid(format!("{range} has no room for a further /{length}")))
    });
    Ok(strings(subnets.collect::<Answer<Vec<_>>>()?))
}

fn whole(call: &Call<'_>, position: usize) -> Answer<BigInt> {
    call.number(position)?.to_integer().ok_or_else(|| Stop::invalid("a whole number is required"))
}

fn network(text: &str) -> Answer<IpNet> {
    let parsed = text.split_once('/').and_then(|(start, length)| {
        let length = length.parse().ok().filter(|_| !length.starts_with('+'))?;
        IpNet::new(address(start)?, length).ok()
    });
    parsed
        .map(|range| range.trunc())
        .ok_or_else(|| Stop::invalid(format!("`{text}` is not an address range")))
}

/// Terraform reads an octet with leading zeros as decimal, where the standard library refuses it.
fn address(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok();
    }
    let octets =
        text.split('.').map(|octet| octet.parse().ok().filter(|_| !octet.starts_with('+')));
    Some(<[u8; 4]>::try_from(octets.collect::<Option<Vec<_>>>()?).ok()?.into())
}

fn extended(range: IpNet, bits: i64) -> Answer<u8> {
    let length = u8::try_from(bits).ok().and_then(|bits| range.prefix_len().checked_add(bits));
    (length.filter(|length| *length <= range.max_prefix_len()))
        .ok_or_else(|| Stop::invalid(format!("{range} cannot be extended by {bits} bits")))
}

/// The number of addresses in a subnet of `range` whose prefix has this length.
fn size(range: IpNet, length: u8) -> BigInt {
    BigInt::from(1) << (range.max_prefix_len() - length)
}

fn subnet(range: IpNet, offset: &BigInt, length: u8) -> Option<String> {
    Some(format!("{}/{length}", nth(range, offset)?))
}

fn nth(range: IpNet, offset: &BigInt) -> Option<IpAddr> {
    let address: IpAddr = match range.network() {
        IpAddr::V4(start) => {
            Ipv4Addr::from_bits(start.to_bits().checked_add(offset.try_into().ok()?)?).into()
        }
        IpAddr::V6(start) => {
            Ipv6Addr::from_bits(start.to_bits().checked_add(offset.try_into().ok()?)?).into()
        }
    };
    range.contains(&address).then_some(address)
}
