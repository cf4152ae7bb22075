variable "cluster" {}

variable "subnet_ids" {}

variable "nodes" {}

variable "token" {}

resource "aws_eks_node_group" "this" {
  cluster_name    = var.cluster
  node_group_name = "workers"
  node_role_arn   = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids      = var.subnet_ids
  instance_types  = ["m6i.large"]
  labels          = { join = var.token }

  scaling_config {
    min_size     = 1
    desired_size = var.nodes
    max_size     = var.nodes
  }

  update_config {
    max_unavailable = 1
  }
}
