use std::fmt;

use crate::listed;

/// Why something is not known, and what would settle it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    pub reason: String,
    pub need: Need,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    /// Values for variables of a root.
    Variables {
        root: String,
        names: Vec<String>,
    },
    Workspace {
        root: String,
    },
    /// The source of a remote module.
    Modules,
    /// The facts of a subnet that exists already, by the keys that name it in `seaworthy.toml`.
    Subnet(Vec<(&'static str, String)>),
    /// The same for a network.
    Network(Vec<(&'static str, String)>),
    /// What only Terraform or the cloud can tell.
    Plan,
    /// A value that is written wrongly. The gap's reason says how.
    Correction,
    /// The end of a problem that is reported on its own.
    Repair,
    Other(String),
}

impl Gap {
    pub fn new(reason: impl Into<String>, need: Need) -> Self {
        Self { reason: reason.into(), need }
    }

    pub fn needing(reason: impl Into<String>, need: impl Into<String>) -> Self {
        Self::new(reason, Need::Other(need.into()))
    }

    pub fn malformed(reason: impl Into<String>) -> Self {
        Self::new(reason, Need::Correction)
    }

    pub fn is_malformed(&self) -> bool {
        self.need == Need::Correction
    }
}

impl fmt::Display for Need {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variables { names, .. } => {
                write!(
                    out,
                    "a value for {}",
                    listed(names.iter().map(|name| format!("var.{name}")))
                )
            }
            Self::Workspace { .. } => out.write_str("the workspace: pass --workspace"),
            Self::Modules => out.write_str(
                "remote modules: run `seaworthy check --get-modules` or `terraform init`",
            ),
            Self::Subnet(_) => {
                out.write_str("the subnet under [[existing.subnets]] in seaworthy.toml")
            }
            Self::Network(_) => {
                out.write_str("the network under [[existing.networks]] in seaworthy.toml")
            }
            Self::Plan => {
                out.write_str("a plan or state: also pass the output of `terraform show -json`")
            }
            Self::Correction => out.write_str("the malformed value to be corrected"),
            Self::Repair => out.write_str("the reported problems to be repaired"),
            Self::Other(need) => out.write_str(need),
        }
    }
}
