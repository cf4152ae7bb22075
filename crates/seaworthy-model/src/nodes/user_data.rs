//! What user data tells a node. The text itself may hold secrets, so it is never kept.

use std::fmt;
use std::net::IpAddr;

use crate::{Fact, Gap, Origin, Range};

#[derive(Clone, Debug, Default)]
pub struct UserData {
    pub format: Format,
    pub compressed: bool,
    pub joins: Vec<Join>,
    pub flaws: Vec<(Flaw, Origin)>,
    /// Why it may join the node in a way that was not followed.
    pub unfollowed: Option<Gap>,
    /// Why it may hold a `NodeConfig` that was not read. nodeadm merges all that it finds.
    pub further_config: Option<Gap>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Empty,
    Multipart,
    Script,
    CloudConfig,
    NodeConfig,
    Toml,
    PowerShell,
    /// Text that nothing on a node takes for instructions.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    InvalidYaml,
    InvalidToml,
    /// A `NodeConfig` is in a part that is not typed as one, where nodeadm does not look.
    UntypedNodeConfig,
    /// The launch template is given the text as it is, and not in Base64.
    NotEncoded,
}

/// An instruction to join a cluster. What it leaves out is `None`.
#[derive(Clone, Debug)]
pub struct Join {
    pub method: Method,
    pub origin: Origin,
    pub cluster: Option<Fact<Naming>>,
    pub endpoint: Option<Fact<Naming>>,
    pub authority: Option<Fact<Naming>>,
    pub service_range: Option<Fact<ServiceRange>>,
    /// The first address, which is the one that pods ask.
    pub dns: Option<Fact<Dns>>,
    /// Why it may say more.
    pub more: Option<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Script,
    NodeConfig,
    Settings,
    PowerShell,
}

/// Which cluster a name, an endpoint or a certificate belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Naming {
    /// The one that the group is declared for.
    Own,
    /// Another, with its name if that is known.
    Other(Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceRange {
    /// Whatever the cluster's turns out to be.
    Own,
    Ipv4(Range),
    Ipv6,
    Malformed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dns {
    Address(IpAddr),
    /// With the text, if it is made only of what addresses are made of.
    Malformed(Option<String>),
}

impl UserData {
    pub fn join_by(&self, method: Method) -> Option<&Join> {
        self.joins.iter().find(|join| join.method == method)
    }
}

impl Join {
    pub fn new(method: Method, origin: Origin) -> Self {
        Self {
            method,
            origin,
            cluster: None,
            endpoint: None,
            authority: None,
            service_range: None,
            dns: None,
            more: None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Empty => "empty",
            Self::Multipart => "MIME multipart",
            Self::Script => "a shell script",
            Self::CloudConfig => "a cloud-config",
            Self::NodeConfig => "a bare NodeConfig",
            Self::Toml => "TOML",
            Self::PowerShell => "PowerShell",
            Self::Plain => "plain text",
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Script => "a call of /etc/eks/bootstrap.sh",
            Self::NodeConfig => "a NodeConfig",
            Self::Settings => "TOML with settings.kubernetes",
            Self::PowerShell => "a call of Start-EKSBootstrap.ps1",
        })
    }
}
