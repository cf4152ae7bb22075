use std::fmt;

use super::{Method, Setting};
use crate::Fact;

/// The machine image of an EKS node group.
#[derive(Clone, Debug)]
pub struct Image {
    /// The user names the image, so EKS adds no user data of its own.
    pub own: Setting,
    /// Nothing when EKS or eksctl chooses between Amazon Linux 2 and 2023.
    pub family: Option<Fact<Family>>,
    /// Nothing when the image is picked to suit the instance types.
    pub architecture: Option<Fact<Architecture>>,
    /// The minor version of Kubernetes that an image of the user's is looked up for.
    pub built_for: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    AmazonLinux2,
    AmazonLinux2023,
    Bottlerocket,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X86,
    Arm,
}

impl Family {
    /// How a node of this family is told to join.
    pub fn method(self) -> Method {
        match self {
            Self::AmazonLinux2 => Method::Script,
            Self::AmazonLinux2023 => Method::NodeConfig,
            Self::Bottlerocket => Method::Settings,
            Self::Windows => Method::PowerShell,
        }
    }
}

impl Architecture {
    /// Reads EC2's name for it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "x86_64" => Some(Self::X86),
            "arm64" => Some(Self::Arm),
            _ => None,
        }
    }
}

/// The 33 of `1.33` or `1.33.2`.
pub fn minor_version(version: &str) -> Option<u32> {
    let rest = version.trim_start_matches('v').strip_prefix("1.")?;
    rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::AmazonLinux2 => "Amazon Linux 2",
            Self::AmazonLinux2023 => "Amazon Linux 2023",
            Self::Bottlerocket => "Bottlerocket",
            Self::Windows => "Windows",
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::X86 => "x86_64",
            Self::Arm => "arm64",
        })
    }
}
