provider "aws" {
  region = "eu-west-1"
}

variable "stage" {
  type = string
}

variable "nodes" {
  type    = number
  default = 2
}

variable "join_token" {
  type      = string
  sensitive = true
}

data "aws_vpc" "shared" {
  tags = { Name = "shared" }
}

data "aws_subnet" "nodes" {
  for_each = toset(["a", "b"])

  vpc_id = data.aws_vpc.shared.id
  tags   = { Name = "nodes-${each.key}" }
}

resource "aws_eks_cluster" "main" {
  name     = "ledger-${var.stage}"
  role_arn = "arn:aws:iam::123456789012:role/cluster"

  vpc_config {
    subnet_ids = [for subnet in data.aws_subnet.nodes : subnet.id]
  }

  kubernetes_network_config {
    service_ipv4_cidr = "172.20.0.0/16"
  }
}

module "group" {
  source = "./group"

  cluster    = aws_eks_cluster.main.name
  subnet_ids = [for subnet in data.aws_subnet.nodes : subnet.id]
  nodes      = var.nodes
  token      = var.join_token
}
