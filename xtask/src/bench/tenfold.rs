//! The base cases, each with as many as are asked for of one kind of thing.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::workspace;

pub(super) struct Kind {
    pub(super) name: &'static str,
    base: &'static str,
    pub(super) clusters: usize,
    usual: usize,
    file: &'static str,
    one: One,
}

pub(super) const KINDS: [Kind; 7] = [
    Kind::eks("security-group-rules", 20, "more.tf", security_group_rule),
    Kind::eks("eks-pools", 3, "more.tf", eks_pool),
    Kind::aks("aks-pools", 1, "more.tf", aks_pool),
    Kind::eks("eks-subnets", 6, "more.tf", eks_subnet),
    Kind::aks("aks-subnets", 6, "more.tf", aks_subnet),
    Kind::eks("eks-workloads", 50, "workloads/more.yaml", workload),
    Kind::aks("aks-workloads", 50, "workloads/more.yaml", workload),
];

type One = fn(usize) -> String;

impl Kind {
    const fn eks(name: &'static str, usual: usize, file: &'static str, one: One) -> Self {
        Self { name, base: "eks", clusters: 1, usual, file, one }
    }

    const fn aks(name: &'static str, usual: usize, file: &'static str, one: One) -> Self {
        Self { name, base: "aks", clusters: 2, usual, file, one }
    }

    /// A hundred times too, since starting the process is most of the usual case.
    pub(super) fn sizes(&self) -> [usize; 3] {
        [1, 10, 100].map(|factor| self.usual * factor)
    }

    pub(super) fn write(&self, folder: &Path, size: usize) -> Result<()> {
        let bases = workspace::path("crates/seaworthy/tests/cases/bases");
        workspace::copy_folder(&bases.join(self.base), folder)?;
        Ok(fs::write(folder.join(self.file), (0..size).map(self.one).collect::<String>())?)
    }
}

fn security_group_rule(index: usize) -> String {
    let (high, low, port) = (index / 250, index % 250, 20_000 + index);
    format!(
        r#"resource "aws_vpc_security_group_ingress_rule" "more_{index}" {{
  security_group_id = aws_security_group.nodes.id
  cidr_ipv4         = "10.{}.{low}.0/24"
  ip_protocol       = "tcp"
  from_port         = {port}
  to_port           = {port}
}}
"#,
        60 + high
    )
}

fn eks_pool(index: usize) -> String {
    let subnet = if index == 0 { private_subnet("pools", 1, 1) } else { String::new() };
    format!(
        r#"{subnet}resource "aws_eks_node_group" "more_{index}" {{
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "more-{index}"
  node_role_arn   = aws_iam_role.this["nodes"].arn
  subnet_ids      = [aws_subnet.pools.id]
  labels          = {{ team = "team-{index}" }}
  launch_template {{
    id      = aws_launch_template.workers.id
    version = aws_launch_template.workers.latest_version
  }}
  scaling_config {{
    min_size     = 0
    desired_size = 0
    max_size     = 1
  }}
}}
"#
    )
}

fn aks_pool(index: usize) -> String {
    let subnet = if index == 0 { subnet("pools", 2, 2) } else { String::new() };
    format!(
        r#"{subnet}resource "azurerm_kubernetes_cluster_node_pool" "more_{index}" {{
  name                  = "more{index}"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.shop.id
  vm_size               = "Standard_D4s_v5"
  node_count            = 1
  vnet_subnet_id        = azurerm_subnet.pools.id
}}
"#
    )
}

fn eks_subnet(index: usize) -> String {
    private_subnet(&format!("more-{index}"), 12, 2048 + index)
}

fn private_subnet(name: &str, bits: u8, number: usize) -> String {
    format!(
        r#"resource "aws_subnet" "{name}" {{
  vpc_id            = aws_vpc.main.id
  availability_zone = local.zones[{number} % 2]
  cidr_block        = cidrsubnet(var.vpc_cidr, {bits}, {number})
}}

resource "aws_route_table_association" "{name}" {{
  subnet_id      = aws_subnet.{name}.id
  route_table_id = aws_route_table.private.id
}}
"#
    )
}

fn aks_subnet(index: usize) -> String {
    subnet(&format!("more-{index}"), 12, 1024 + index)
}

fn subnet(name: &str, bits: u8, number: usize) -> String {
    format!(
        r#"resource "azurerm_subnet" "{name}" {{
  name                 = "{name}"
  resource_group_name  = azurerm_resource_group.shop.name
  virtual_network_name = azurerm_virtual_network.spoke.name
  address_prefixes     = [cidrsubnet(var.address_space, {bits}, {number})]
}}
"#
    )
}

/// With the Service and the budget that select it.
fn workload(index: usize) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: app-{index}, namespace: apps}}
spec:
  replicas: 2
  selector:
    matchLabels: {{app: app-{index}}}
  template:
    metadata:
      labels: {{app: app-{index}}}
    spec:
      nodeSelector: {{kubernetes.io/os: linux}}
      containers:
        - name: app
          image: registry.example.com/app-{index}:1.0.0
          ports: [{{containerPort: 8080}}]
          securityContext: {{allowPrivilegeEscalation: false}}
---
apiVersion: v1
kind: Service
metadata: {{name: app-{index}, namespace: apps}}
spec:
  selector: {{app: app-{index}}}
  ports: [{{port: 80, targetPort: 8080}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{name: app-{index}, namespace: apps}}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{app: app-{index}}}
"
    )
}
