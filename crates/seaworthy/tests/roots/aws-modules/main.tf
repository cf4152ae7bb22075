terraform {
  required_providers {
    aws       = { source = "hashicorp/aws" }
    cloudinit = { source = "hashicorp/cloudinit" }
  }
}

provider "aws" {
  region = "eu-west-1"

  default_tags {
    tags = { Team = "platform", Stage = var.stage, Revision = 7 }
  }
}

provider "aws" {
  alias  = "backup"
  region = "us-west-2"

  default_tags {
    tags = { Team = "storage" }
  }
}

variable "stage" {
  type    = string
  default = "dev"
}

variable "join_token" {
  type      = string
  sensitive = true
  default   = "correct-horse"
}

variable "groups" {
  type = map(object({
    types  = optional(list(string), ["m6i.large"])
    size   = optional(number, 2)
    taints = optional(map(string), {})
    disks  = optional(list(object({ device = string, gib = optional(number, 20) })), [])
  }))
  default = {
    general = {}
    batch = {
      types  = ["c6i.xlarge", "c5.xlarge"]
      size   = 4
      taints = { dedicated = "batch", spot = true }
      disks  = [{ device = "/dev/xvda" }, { device = "/dev/xvdb", gib = 100 }]
    }
  }
}

data "aws_availability_zones" "all" {}

data "aws_partition" "current" {}

data "aws_caller_identity" "current" {}

locals {
  name  = format("%s-%02d", lower("Harbour"), index(["dev", "prod"], var.stage) + 1)
  zones = slice(data.aws_availability_zones.all.names, 0, 2)
}

module "network" {
  source = "./modules/network"

  name  = local.name
  range = "10.80.0.0/16"
  zones = local.zones
}

module "backup" {
  source    = "./modules/network"
  count     = var.stage == "dev" ? 1 : 0
  providers = { aws = aws.backup }

  name  = "${local.name}-backup"
  range = cidrsubnet("10.96.0.0/12", 8, count.index + 3)
  zones = ["us-west-2b"]
  tags  = { Team = "recovery" }
}

resource "aws_eks_cluster" "main" {
  name     = local.name
  role_arn = aws_iam_role.this["eks"].arn
  version  = 1.34

  vpc_config {
    subnet_ids = module.network.subnet_ids
  }

  kubernetes_network_config {
    service_ipv4_cidr = "172.20.0.0/16"
  }
}

resource "aws_eks_addon" "cni" {
  cluster_name         = aws_eks_cluster.main.name
  addon_name           = "vpc-cni"
  configuration_values = jsonencode({ env = { WARM_IP_TARGET = "2", MINIMUM_IP_TARGET = tostring(2 * 4) } })
}

resource "aws_ssm_parameter" "join" {
  name  = "/${local.name}/join"
  type  = "SecureString"
  value = var.join_token
}

module "group" {
  source   = "./modules/group"
  for_each = var.groups

  name       = each.key
  cluster    = aws_eks_cluster.main.name
  role       = aws_iam_role.this["ec2"].arn
  subnet_ids = module.network.subnet_ids
  settings   = each.value
}

output "ranges" {
  value = merge(module.network.ranges, module.backup[*].ranges...)
}

output "regions" {
  value = concat([module.network.region], module.backup[*].region)
}

output "user_data" {
  value = { for name, group in module.group : name => group.user_data }
}

output "policy" {
  value = jsondecode(data.aws_iam_policy_document.merged.json)
}
