use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, value_parser};
use seaworthy_model::addresses::{Networking, PlannedPool, Sizing};
use seaworthy_model::ec2::InstanceType;
use seaworthy_model::{AksMode, Allocation, Range, Surge, VpcCni, range};
use seaworthy_report::addresses::{self, Answer};

use super::Cloud;
use crate::output::{Format, Output};
use crate::status::Status;

pub(crate) const EXAMPLES: &str = "\
Examples:
  seaworthy addresses --cloud aks --mode kubenet --nodes 3 --within 10.25.0.0/24
  seaworthy addresses --cloud aks --mode node-subnet --nodes 3 --nodes 2..20 --max-pods 50
  seaworthy addresses --cloud eks --instance-type m6i.large --nodes 3..30 --zones 3 \\
      --within 10.60.0.0/16 --avoid 10.60.0.0/20

The exit status is 1 when there is no layout.";

const MAX_NODES: u64 = 100_000;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The service; may be left out when --mode tells
    #[arg(long, value_enum, required_unless_present = "mode")]
    cloud: Option<Cloud>,

    /// Where pods get addresses [default: overlay on AKS, vpc-cni on EKS]
    #[arg(long, value_enum)]
    mode: Option<Mode>,

    /// The size of a pool, or the range that it scales in; repeat it for each pool
    #[arg(long, value_name = "N|MIN..MAX", required = true, value_parser = pool_size)]
    nodes: Vec<(u64, u64)>,

    /// The most pods on a node [default: the service's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1000))]
    max_pods: Option<u64>,

    /// The extra nodes of each pool in an upgrade [default: 10% on AKS, two a zone on EKS]
    #[arg(long, value_name = "N|N%", value_parser = surge)]
    surge: Option<Surge>,

    /// The address space of the network, to place the subnets in; may be repeated
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = ipv4_range)]
    within: Vec<Range>,

    /// A range that is taken: a subnet, or a peered or connected network; may be repeated
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = ipv4_range, requires = "within")]
    avoid: Vec<Range>,

    #[command(flatten)]
    eks: EksArguments,

    #[command(flatten)]
    output: Output,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "EKS")]
struct EksArguments {
    /// The nodes' instance type [default: t3.medium, as in EKS]
    #[arg(long, value_name = "TYPE")]
    instance_type: Option<String>,

    /// The availability zones, each with a subnet [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(2..=6))]
    zones: Option<u64>,

    /// The VPC CNI's setting of that name
    #[arg(long, value_name = "N")]
    warm_ip_target: Option<u16>,

    /// The VPC CNI's setting of that name
    #[arg(long, value_name = "N")]
    minimum_ip_target: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// AKS: a /24 for each node from a range outside the network
    Kubenet,
    /// AKS: Azure CNI Overlay, with or without Cilium; sized as kubenet
    Overlay,
    /// AKS: Azure CNI, with pods in the nodes' subnet
    NodeSubnet,
    /// AKS: Azure CNI, with pods in a subnet of their own
    PodSubnet,
    /// AKS: the same, with static block allocation
    StaticBlock,
    /// EKS: the VPC CNI
    VpcCni,
    /// EKS: the VPC CNI with /28 prefixes
    PrefixDelegation,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let pools = arguments.nodes.iter().map(|&(start, maximum)| PlannedPool {
        start,
        maximum,
        max_pods: arguments.max_pods,
        surge: arguments.surge,
        instance_type: None,
    });
    let sizing = Sizing { networking: networking(arguments)?, pools: pools.collect() };
    let (within, avoid) = (&arguments.within, &arguments.avoid);
    let requirements = sizing.requirements();
    let layout = (!within.is_empty()).then(|| sizing.layout(within, avoid));
    let impossible =
        matches!(layout, Some(Err(_))) || requirements.iter().any(|own| own.prefix.is_none());
    let answer = Answer { sizing: &sizing, within, avoid, requirements: &requirements, layout };
    arguments.output.write(&match arguments.output.format {
        Format::Text => addresses::text(&answer),
        Format::Json => addresses::json(&answer),
    })?;
    Ok(if impossible { Status::Findings } else { Status::Clean })
}

fn networking(arguments: &Arguments) -> Result<Networking> {
    let usual = if arguments.cloud == Some(Cloud::Eks) { Mode::VpcCni } else { Mode::Overlay };
    let (mode, pod_subnet) = match arguments.mode.unwrap_or(usual) {
        Mode::Kubenet => (AksMode::Kubenet, None),
        Mode::Overlay => (AksMode::Overlay, None),
        Mode::NodeSubnet => (AksMode::Flat, None),
        Mode::PodSubnet => (AksMode::Flat, Some(Allocation::Dynamic)),
        Mode::StaticBlock => (AksMode::Flat, Some(Allocation::StaticBlock)),
        Mode::VpcCni => return on_eks(arguments, false),
        Mode::PrefixDelegation => return on_eks(arguments, true),
    };
    ensure!(
        arguments.cloud != Some(Cloud::Eks),
        "that --mode is one of AKS; EKS has vpc-cni and prefix-delegation"
    );
    ensure!(
        arguments.eks == EksArguments::default(),
        "--instance-type, --zones and the IP targets are for EKS"
    );
    ensure!(
        arguments.max_pods.is_none_or(|pods| (10..=250).contains(&pods)),
        "on AKS, --max-pods is from 10 to 250"
    );
    Ok(Networking::Aks { mode, pod_subnet })
}

fn on_eks(arguments: &Arguments, prefix_delegation: bool) -> Result<Networking> {
    let eks = &arguments.eks;
    ensure!(
        arguments.cloud != Some(Cloud::Aks),
        "that --mode is one of EKS; see --help for those of AKS"
    );
    let name = eks.instance_type.as_deref().unwrap_or("t3.medium");
    let machine = InstanceType::named(name)
        .with_context(|| format!("instance type {name} is not in this version's table"))?;
    if prefix_delegation && !machine.nitro {
        bail!("{name} cannot take prefixes, since it does not run on Nitro");
    }
    let cni = VpcCni {
        prefix_delegation,
        warm_addresses: eks.warm_ip_target.map(u64::from),
        minimum_addresses: eks.minimum_ip_target.map(u64::from),
        ..VpcCni::default()
    };
    Ok(Networking::Eks {
        cni,
        instance_type: (name.into(), machine),
        zones: eks.zones.unwrap_or(2),
    })
}

fn pool_size(text: &str) -> Result<(u64, u64), String> {
    let (least, most) =
        text.split_once("..").or_else(|| text.split_once('-')).unwrap_or((text, text));
    let size = least.parse().ok().zip(most.parse().ok());
    size.filter(|(least, most)| least <= most && (1..=MAX_NODES).contains(most)).ok_or_else(|| {
        format!("write a number of nodes from 1 to {MAX_NODES}, or a rising range such as 2..6")
    })
}

fn surge(text: &str) -> Result<Surge, &'static str> {
    Surge::parse(text).ok_or("write a number of nodes, or a percentage such as 33%")
}

fn ipv4_range(text: &str) -> Result<Range, String> {
    let range = range::parse(text)?.ok_or("only IPv4 ranges are planned")?;
    if range == range.trunc() {
        Ok(range)
    } else {
        Err(format!("it has host bits set; write {}", range.trunc()))
    }
}
