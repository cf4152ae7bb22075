//! IPv4 ranges.

use std::net::{IpAddr, Ipv4Addr};

pub use ipnet::Ipv4Net as Range;

/// Azure and AWS both keep the first four addresses of a subnet and its last.
const RESERVED_IN_A_SUBNET: u64 = 5;

/// RFC 1918.
pub const PRIVATE: [Range; 3] =
    [of([10, 0, 0, 0], 8), of([172, 16, 0, 0], 12), of([192, 168, 0, 0], 16)];

/// RFC 6598.
pub const SHARED: Range = of([100, 64, 0, 0], 10);

/// No AKS service range, pod range or network may touch these.
pub const AKS_RESERVED: [Range; 4] = [
    of([169, 254, 0, 0], 16),
    of([172, 30, 0, 0], 16),
    of([172, 31, 0, 0], 16),
    of([192, 0, 2, 0], 24),
];

pub const AZURE_SERVICES: Range = of([10, 0, 0, 0], 16);
pub const AZURE_PODS: Range = of([10, 244, 0, 0], 16);

/// EKS takes the first for a VPC in 10.0.0.0/8, and otherwise the second.
pub const EKS_SERVICES: [Range; 2] = [of([172, 20, 0, 0], 16), of([10, 100, 0, 0], 16)];

pub const fn of([a, b, c, d]: [u8; 4], prefix: u8) -> Range {
    Range::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

/// Reads a range as it is written, host bits and all; nothing for one of IPv6.
pub fn parse(text: &str) -> Result<Option<Range>, String> {
    let Some((address, prefix)) = text.split_once('/') else {
        return Err(format!("{text:?} is not a range: it lacks a prefix length such as /24"));
    };
    let address = address.parse::<IpAddr>();
    let address =
        address.map_err(|_| format!("{text:?} is not a range: its address is invalid"))?;
    let longest = if address.is_ipv4() { 32 } else { 128 };
    match (address, prefix.parse::<u8>().ok().filter(|prefix| *prefix <= longest)) {
        (IpAddr::V4(address), Some(prefix)) => Ok(Range::new(address, prefix).ok()),
        (IpAddr::V6(_), Some(_)) => Ok(None),
        (_, None) => {
            Err(format!("{text:?} is not a range: its prefix length must be 0 to {longest}"))
        }
    }
}

pub fn overlap(first: &Range, second: &Range) -> bool {
    first.contains(second) || second.contains(first)
}

pub fn size(prefix: u8) -> u64 {
    1 << (32 - prefix)
}

/// The addresses of a subnet that machines can have.
pub fn usable(prefix: u8) -> u64 {
    size(prefix).saturating_sub(RESERVED_IN_A_SUBNET)
}

/// The address that many after the start of a range, if the range reaches so far.
pub fn host(range: &Range, offset: u32) -> Option<Ipv4Addr> {
    let address = Ipv4Addr::from_bits(range.network().to_bits().checked_add(offset)?);
    range.contains(&address).then_some(address)
}

/// The lowest block of a size in any of `spaces`, tried in order, that touches nothing taken.
pub fn first_free(spaces: &[Range], prefix: u8, taken: &[Range]) -> Option<Range> {
    spaces.iter().filter(|space| space.prefix_len() <= prefix).find_map(|space| {
        let mut candidate = Range::new(space.network(), prefix).ok()?;
        while let Some(obstacle) = taken.iter().find(|taken| overlap(taken, &candidate)) {
            let next = obstacle.broadcast().max(candidate.broadcast()).to_bits().checked_add(1)?;
            candidate = Range::new(next.into(), prefix).ok().filter(|next| space.contains(next))?;
        }
        Some(candidate)
    })
}

/// A private block outside every network, near `preferred` if there is room.
pub fn free_private(preferred: Range, prefix: u8, taken: &[Range]) -> Option<Range> {
    let taken = [taken, &AKS_RESERVED].concat();
    first_free(&[preferred, PRIVATE[1], PRIVATE[2], PRIVATE[0]], prefix, &taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_range_says_which_part_is_wrong() {
        for (text, cause) in
            [("10.0.0.0", "lacks"), ("10.0.0/8", "address"), ("10.0.0.0/33", "0 to 32")]
        {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
        assert_eq!(parse("fd00::/64"), Ok(None));
    }

    #[test]
    fn free_blocks_skip_what_is_taken_and_stay_aligned() {
        let taken = [of([10, 0, 0, 16], 28), of([10, 0, 1, 0], 24)];
        assert_eq!(first_free(&[of([10, 0, 0, 0], 22)], 24, &taken), Some(of([10, 0, 2, 0], 24)));
        assert_eq!(first_free(&[of([10, 0, 0, 0], 23)], 24, &taken), None);
        assert_eq!(first_free(&[of([255, 0, 0, 0], 8)], 24, &[of([0, 0, 0, 0], 0)]), None);
    }
}
