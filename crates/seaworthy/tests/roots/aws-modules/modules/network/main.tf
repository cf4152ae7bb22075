terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "name" {
  type = string
}

variable "range" {
  type = string
}

variable "zones" {
  type = list(string)
}

variable "tags" {
  type    = map(string)
  default = {}
}

data "aws_region" "current" {}

data "aws_default_tags" "current" {}

resource "aws_vpc" "this" {
  cidr_block = var.range
  tags       = merge(var.tags, { Name = var.name, Owner = data.aws_default_tags.current.tags.Team })
}

resource "aws_subnet" "this" {
  for_each = zipmap(var.zones, cidrsubnets(var.range, [for zone in var.zones : 4]...))

  vpc_id            = aws_vpc.this.id
  availability_zone = each.key
  cidr_block        = each.value
  tags              = { Name = "${var.name}-${substr(each.key, -1, 1)}" }
}

resource "aws_security_group" "this" {
  name_prefix = "${var.name}-"
  vpc_id      = aws_vpc.this.id

  dynamic "ingress" {
    for_each = setproduct(["tcp", "udp"], [53, 443])
    iterator = pair

    content {
      protocol    = pair.value[0]
      from_port   = pair.value[1]
      to_port     = tostring(pair.value[1])
      cidr_blocks = [for subnet in aws_subnet.this : subnet.cidr_block]
    }
  }
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id       = aws_vpc.this.id
  service_name = "com.amazonaws.${data.aws_region.current.region}.s3"
}

output "subnet_ids" {
  value = values(aws_subnet.this)[*].id
}

output "ranges" {
  value = { for zone, subnet in aws_subnet.this : zone => subnet.cidr_block }
}

output "region" {
  value = data.aws_region.current.region
}
