//! An input is user data. It is read as a snapshot's is, and then as a template with holes.

use std::hint::black_box;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use seaworthy_snapshot::bootstrap::OwnCluster;

use crate::files::Files;
use crate::{run, seeds};

const TEMPLATE: &str = "node.tftpl";
const ROOT: &str = r#"
variable "unset" {}
resource "aws_eks_cluster" "main" {
  name = "ledger"
  kubernetes_network_config { service_ipv4_cidr = "172.20.0.0/16" }
}
resource "aws_launch_template" "workers" {
  image_id = "ami-0123456789abcdef0"
  user_data = base64encode(templatefile("node.tftpl", {
    cluster = aws_eks_cluster.main, cidr = "172.20.0.0/16", dns = "172.20.0.10", x = var.unset
  }))
}
resource "aws_eks_node_group" "workers" {
  cluster_name = aws_eks_cluster.main.name
  launch_template { id = aws_launch_template.workers.id }
}
"#;

pub(crate) fn run(input: &[u8]) -> bool {
    let own = OwnCluster {
        name: "ledger".into(),
        endpoint: Some("https://ledger.example".into()),
        certificate_authority: Some("Q0E=".into()),
        service_ranges: vec!["172.20.0.0/16".into()],
    };
    let facts = black_box(seaworthy_read::bootstrap_facts(&BASE64_STANDARD.encode(input), &own));
    let files = Files::from([("main.tf".into(), ROOT.into()), (TEMPLATE.into(), input.into())]);
    let report = run::check(&run::sources(&files), &run::request());
    run::has_cluster(&report) && !facts.joins.is_empty()
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    seeds::distinct(seeds::cases().into_iter().filter_map(|mut files| files.remove(TEMPLATE)))
}
