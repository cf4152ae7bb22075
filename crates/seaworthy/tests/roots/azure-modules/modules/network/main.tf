variable "group" {
  type = object({ name = string, location = string })
}

variable "range" {
  type = string
}

locals {
  ranges = zipmap(["nodes", "ingress", "database"], cidrsubnets(var.range, 4, 11, 8))
}

resource "azurerm_virtual_network" "this" {
  name                = replace(var.group.name, "/^rg-/", "vnet-")
  location            = var.group.location
  resource_group_name = var.group.name
  address_space       = [var.range]
  dns_servers         = [for host in range(4, 6) : cidrhost(local.ranges.ingress, host)]
}

resource "azurerm_subnet" "this" {
  for_each = local.ranges

  name                 = each.key
  resource_group_name  = var.group.name
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = [each.value]

  dynamic "delegation" {
    for_each = each.key == "database" ? ["Microsoft.DBforPostgreSQL/flexibleServers"] : []

    content {
      name = basename(delegation.value)

      service_delegation {
        name = delegation.value
      }
    }
  }
}

resource "azurerm_network_security_group" "this" {
  name                = "${azurerm_virtual_network.this.name}-ingress"
  location            = var.group.location
  resource_group_name = var.group.name

  dynamic "security_rule" {
    for_each = [443, 80]

    content {
      name                       = "allow-${security_rule.value}"
      priority                   = 100 + 10 * security_rule.key
      direction                  = "Inbound"
      access                     = "Allow"
      protocol                   = "Tcp"
      source_port_range          = "*"
      destination_port_range     = security_rule.value
      source_address_prefix      = "Internet"
      destination_address_prefix = one(azurerm_subnet.this["ingress"].address_prefixes)
    }
  }
}

output "network" {
  value = azurerm_virtual_network.this
}

output "node_subnet_id" {
  value = azurerm_subnet.this["nodes"].id
}

output "ranges" {
  value = local.ranges
}
