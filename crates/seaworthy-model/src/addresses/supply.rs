use crate::{Cloud, counted, range};

/// What a range is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The usable addresses of a subnet.
    Addresses,
    /// The whole /28 blocks of a subnet, which prefix delegation takes.
    Prefixes,
    /// Blocks of this prefix length, of which each node gets one from a pod range.
    Blocks(u8),
}

impl Unit {
    /// How many a range of this prefix length has.
    pub fn supply(self, prefix: u8) -> u64 {
        let blocks = |block: u8| if prefix > block { 0 } else { 1_u64 << (block - prefix) };
        match self {
            Self::Addresses => range::usable(prefix),
            // The first and the last block each hold a reserved address.
            Self::Prefixes => blocks(28).saturating_sub(2),
            Self::Blocks(block) => blocks(block),
        }
    }

    /// The longest prefix that the cloud allows and with which `ranges` of them give `need`.
    pub fn smallest_prefix(self, need: u64, ranges: u64, cloud: Cloud) -> Option<u8> {
        let allowed = match (self, cloud) {
            (Self::Blocks(block), _) => 8..=block,
            (_, Cloud::Azure) => 8..=29,
            (_, Cloud::Aws) => 16..=28,
        };
        allowed.rev().find(|prefix| self.supply(*prefix).saturating_mul(ranges) >= need)
    }

    /// `3 addresses`, `1 /24 block`.
    pub fn amount(self, count: u64) -> String {
        match self {
            Self::Addresses => counted(count, "address"),
            Self::Prefixes => counted(count, "free /28 block"),
            Self::Blocks(block) => counted(count, &format!("/{block} block")),
        }
    }
}
