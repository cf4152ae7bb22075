# What the cases in this folder can refer to. `support::Cloud` plays the provider.

variable "unset" {}

variable "secret" {
  default   = "hunter2"
  sensitive = true
}

resource "cloud_thing" "a" { size = 1 }
resource "cloud_thing" "b" {}
resource "cloud_group" "g" {}
data "cloud_zones" "all" {}

locals {
  a     = cloud_thing.a.id
  b     = cloud_thing.b.id
  path  = cloud_group.g.id
  zones = data.cloud_zones.all.names
  name  = "Rg-${var.unset}"
  both  = toset([local.a, local.b])
  yaml  = <<-E
    pools:
      - size: 31
  E
}
