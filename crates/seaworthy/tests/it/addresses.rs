//! `seaworthy addresses`, and that what it plans passes `seaworthy check`.

use std::fmt::Write;

use proptest::prelude::*;
use seaworthy_model::Range;
use seaworthy_model::range::{self, overlap};

use crate::case::{items, text};
use crate::project::Project;

const CAPACITY_RULES: [&str; 4] =
    ["subnet-too-small", "pod-range-too-small", "no-room-to-upgrade", "no-room-to-scale"];
const ZONES: [&str; 3] = ["eu-west-1a", "eu-west-1b", "eu-west-1c"];

#[derive(Clone, Debug)]
struct Question {
    mode: &'static str,
    pools: Vec<(u64, u64)>,
    max_pods: u64,
    surge: String,
    instance_type: &'static str,
    zones: usize,
    within: Range,
    avoid: Vec<Range>,
}

/// Ranges by purpose, as `addresses` names them.
type Layout = Vec<(String, Range)>;

fn questions() -> impl Strategy<Value = Question> {
    let mode = prop::sample::select(vec![
        "kubenet",
        "overlay",
        "node-subnet",
        "pod-subnet",
        "static-block",
        "vpc-cni",
        "prefix-delegation",
    ]);
    let pools = prop::collection::vec(
        (1..40_u64, 0..60_u64).prop_map(|(start, more)| (start, start + more)),
        1..4,
    );
    let surge = prop_oneof![
        (1..6_u8).prop_map(|nodes| nodes.to_string()),
        (1..=100_u8).prop_map(|percent| format!("{percent}%"))
    ];
    let instance_type = prop::sample::select(vec!["t3.small", "m6i.large", "m5.4xlarge"]);
    let block = |prefixes: std::ops::Range<u8>| {
        let space =
            prop::sample::select(vec![[10, 0], [10, 244], [172, 16], [172, 20], [192, 168]]);
        (space, any::<u8>(), prefixes)
            .prop_map(|([a, b], c, prefix)| range::of([a, b, c, 0], prefix).trunc())
    };
    (
        mode,
        pools,
        30..=250_u64,
        surge,
        instance_type,
        2..=3_usize,
        block(16..20),
        prop::collection::vec(block(14..25), 0..4),
    )
        .prop_map(|(mode, pools, max_pods, surge, instance_type, zones, within, avoid)| {
            Question { mode, pools, max_pods, surge, instance_type, zones, within, avoid }
        })
}

impl Question {
    fn is_eks(&self) -> bool {
        matches!(self.mode, "vpc-cni" | "prefix-delegation")
    }

    fn layout(&self) -> Option<Layout> {
        let mut line = format!(
            "addresses --format json --mode {} --max-pods {} --within {}",
            self.mode, self.max_pods, self.within
        );
        self.pools
            .iter()
            .for_each(|(start, maximum)| write!(line, " --nodes {start}..{maximum}").unwrap());
        self.avoid.iter().for_each(|range| write!(line, " --avoid {range}").unwrap());
        if self.is_eks() {
            write!(line, " --instance-type {} --zones {}", self.instance_type, self.zones).unwrap();
        } else {
            write!(line, " --surge {}", self.surge).unwrap();
        }
        let run = Project::empty().run(&line.split(' ').collect::<Vec<_>>());
        let answer = run.json();
        assert_eq!(run.status == 1, answer["obstacle"].is_string());
        let placed = items(&answer["layout"])
            .map(|own| (text(&own["purpose"]).to_owned(), text(&own["range"]).parse().unwrap()));
        (run.status == 0).then(|| placed.collect())
    }

    /// The address rules that fire on a cluster with this layout.
    fn faults(&self, layout: &Layout) -> Vec<String> {
        let project = Project::empty();
        project.write("main.tf", if self.is_eks() { self.eks(layout) } else { self.aks(layout) });
        let remote = self
            .avoid
            .iter()
            .filter(|range| !overlap(range, &self.within))
            .map(ToString::to_string);
        project.write(
            "seaworthy.toml",
            format!("connected.office = {:?}", remote.collect::<Vec<_>>()),
        );
        let report = project.run(&["check", "--format", "json"]).json();
        let own = |key| {
            let rules = items(&report[key]).map(|entry| text(&entry["rule"]).to_owned());
            rules
                .filter(|name| {
                    seaworthy_rules::TOPICS[0].rules.iter().any(|rule| rule.name == name)
                })
                .collect::<Vec<_>>()
        };
        assert_eq!(
            (own("undecided"), items(&report["problems"]).count()),
            (Vec::new(), 0),
            "{report:#}"
        );
        own("findings")
    }

    fn aks(&self, layout: &Layout) -> String {
        let range =
            |purpose| layout.iter().find(|(own, _)| own == purpose).map(|(_, range)| *range);
        let subnet = |name, range| {
            format!(r#"{{ name = "{name}", properties = {{ addressPrefix = "{range}" }} }},"#)
        };
        let subnets = [("nodes", "node subnet"), ("pods", "pod subnet")]
            .map(|(name, purpose)| range(purpose).map(|own| subnet(name, own)).unwrap_or_default())
            .concat();
        let optional =
            |present: bool, text: &str| if present { format!("\"{text}\"") } else { "null".into() };
        let services = range("service range").unwrap();
        format!(
            r#"
resource "azapi_resource" "network" {{
  type      = "Microsoft.Network/virtualNetworks@2024-05-01"
  name      = "net"
  parent_id = "/subscriptions/0/resourceGroups/a"
  body      = {{ properties = {{ addressSpace = {{ addressPrefixes = ["{within}"] }}, subnets = [{subnets}] }} }}
}}
resource "azapi_resource" "cluster" {{
  type      = "Microsoft.ContainerService/managedClusters@2025-05-01"
  name      = "a"
  parent_id = "/subscriptions/0/resourceGroups/a"
  body = {{ properties = {{
    networkProfile = {{
      networkPlugin = "{plugin}", networkPluginMode = {overlay}, podCidr = {pods}
      serviceCidr = "{services}", dnsServiceIP = cidrhost("{services}", 10)
    }}
    agentPoolProfiles = [for index, size in {pools:?} : {{
      name = "pool${{index}}", enableAutoScaling = true, minCount = size[0], maxCount = size[1]
      maxPods = {max_pods}, upgradeSettings = {{ maxSurge = "{surge}" }}
      vnetSubnetID = "${{azapi_resource.network.id}}/subnets/nodes"
      podSubnetID = {pod_subnet}, podIPAllocationMode = {allocation}
    }}]
  }} }}
}}"#,
            within = self.within,
            plugin = if self.mode == "kubenet" { "kubenet" } else { "azure" },
            overlay = optional(self.mode == "overlay", "overlay"),
            pods = range("pod range").map_or("null".into(), |own| format!("\"{own}\"")),
            pools = self.sizes(),
            max_pods = self.max_pods,
            surge = self.surge,
            pod_subnet = optional(
                range("pod subnet").is_some(),
                "${azapi_resource.network.id}/subnets/pods"
            ),
            allocation = optional(self.mode == "static-block", "StaticBlock"),
        )
    }

    fn eks(&self, layout: &Layout) -> String {
        let ranges = |purpose| {
            layout
                .iter()
                .filter(move |(own, _)| own == purpose)
                .map(|(_, range)| range.to_string())
                .collect::<Vec<_>>()
        };
        format!(
            r#"
resource "aws_vpc" "main" {{ cidr_block = "{within}" }}
resource "aws_subnet" "nodes" {{
  count             = {zones}
  vpc_id            = aws_vpc.main.id
  cidr_block        = {subnets:?}[count.index]
  availability_zone = {ZONES:?}[count.index]
}}
resource "aws_eks_cluster" "main" {{
  name = "main"
  vpc_config {{ subnet_ids = aws_subnet.nodes[*].id }}
  kubernetes_network_config {{ service_ipv4_cidr = {services:?}[0] }}
}}
resource "aws_eks_addon" "cni" {{
  cluster_name         = "main"
  addon_name           = "vpc-cni"
  configuration_values = jsonencode({{ env = {{ ENABLE_PREFIX_DELEGATION = "{prefixes}" }} }})
}}
resource "aws_eks_node_group" "main" {{
  for_each       = {{ for index, size in {pools:?} : index => size }}
  cluster_name   = "main"
  subnet_ids     = aws_subnet.nodes[*].id
  instance_types = ["{instance_type}"]
  scaling_config {{
    min_size     = each.value[0]
    desired_size = each.value[0]
    max_size     = each.value[1]
  }}
}}"#,
            within = self.within,
            zones = self.zones,
            subnets = ranges("node subnet"),
            services = ranges("service range"),
            prefixes = self.mode == "prefix-delegation",
            pools = self.sizes(),
            instance_type = self.instance_type,
        )
    }

    fn sizes(&self) -> Vec<[u64; 2]> {
        self.pools.iter().copied().map(Into::into).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_layout_passes_the_rules_and_one_prefix_smaller_does_not(question in questions()) {
        let layout = question.layout();
        prop_assume!(layout.is_some());
        let layout = layout.unwrap();
        prop_assert!(layout.iter().all(|(_, range)| question.avoid.iter().all(|taken| !overlap(range, taken))));
        prop_assert_eq!(question.faults(&layout), Vec::<String>::new());

        for purpose in ["node subnet", "pod subnet", "pod range"].into_iter().filter(|own| layout.iter().any(|(purpose, _)| purpose == own)) {
            let halve = |(own, range): &(String, Range)| (own.clone(), Range::new(range.network(), range.prefix_len() + u8::from(own == purpose)).unwrap());
            let faults = question.faults(&layout.iter().map(halve).collect());
            let refused = |rule: &String| CAPACITY_RULES.contains(&rule.as_str()) || rule == "range-not-allowed";
            prop_assert!(faults.iter().any(refused), "a smaller {} gives {:?}", purpose, faults);
        }
    }
}

fn answer(line: &str) -> String {
    let run = Project::empty().run(&line.split(' ').collect::<Vec<_>>());
    format!("{}{}exit {}", run.stdout, run.stderr, run.status)
}

#[test]
fn three_kubenet_nodes_in_a_small_network() {
    insta::assert_snapshot!(answer(
        "addresses --cloud aks --mode kubenet --nodes 3 --within 10.25.0.0/24"
    ));
}

#[test]
fn a_network_without_room_is_refused_with_the_reason() {
    insta::assert_snapshot!(answer(
        "addresses --cloud eks --instance-type m6i.large --nodes 3..30 --zones 3 --within 10.0.0.0/23 --avoid 10.0.0.0/24"
    ));
}
