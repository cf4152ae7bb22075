//! What the gate answers for one pool.

use seaworthy_model::nodes::ImageVersion;
use seaworthy_model::rollout::ObservedPool;

use super::{Keep, Proof, Reason, Route};

#[derive(Clone, Debug)]
pub struct Decision<'a> {
    pub pool: &'a ObservedPool,
    pub verdict: Verdict,
    /// The node pool snapshots to take while staging still runs an image that the pool is yet to
    /// get.
    pub keep: Vec<Keep>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Promote(Box<Promotion>),
    UpToDate,
    /// With one reason or more.
    Hold(Vec<Reason>),
}

#[derive(Clone, Debug)]
pub struct Promotion {
    pub proof: Proof,
    pub route: Route,
}

impl Promotion {
    pub fn image(&self) -> &ImageVersion {
        &self.proof.run.image
    }

    /// Whether whoever agreed to the one has agreed to the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.image() == other.image() && self.route.name() == other.route.name()
    }
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Promote(_) => "promote",
            Self::UpToDate => "up-to-date",
            Self::Hold(_) => "hold",
        }
    }

    pub fn promotion(&self) -> Option<&Promotion> {
        if let Self::Promote(promotion) = self { Some(promotion) } else { None }
    }

    pub fn reasons(&self) -> &[Reason] {
        if let Self::Hold(reasons) = self { reasons } else { &[] }
    }
}

impl From<Reason> for Verdict {
    fn from(reason: Reason) -> Self {
        Self::Hold(vec![reason])
    }
}
