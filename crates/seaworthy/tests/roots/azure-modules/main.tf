terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
}

variable "regions" {
  type = map(object({
    index   = number
    overlay = optional(bool, true)
    pools   = optional(map(object({ nodes = number, zones = optional(set(number), [3, 1]) })), {})
  }))
}

locals {
  tags = yamldecode(file("${path.module}/tags.yaml"))
}

resource "azurerm_resource_group" "this" {
  for_each = var.regions

  name     = "rg-${each.key}"
  location = each.key
  tags     = merge(local.tags, { index = each.value.index })
}

module "network" {
  source   = "./modules/network"
  for_each = azurerm_resource_group.this

  group = each.value
  range = cidrsubnet("10.128.0.0/12", 4, var.regions[each.key].index)
}

module "cluster" {
  source   = "./modules/cluster"
  for_each = { for name, region in var.regions : name => region if length(region.pools) > 0 }

  group     = azurerm_resource_group.this[each.key]
  subnet_id = module.network[each.key].node_subnet_id
  overlay   = each.value.overlay
  pools     = each.value.pools
}

resource "azurerm_virtual_network_peering" "this" {
  for_each = {
    for pair in setproduct(keys(var.regions), keys(var.regions)) : join("-to-", pair) => pair if pair[0] != pair[1]
  }

  name                      = each.key
  resource_group_name       = azurerm_resource_group.this[each.value[0]].name
  virtual_network_name      = module.network[each.value[0]].network.name
  remote_virtual_network_id = module.network[each.value[1]].network.id
}

output "ranges" {
  value = { for name, network in module.network : name => network.ranges }
}
