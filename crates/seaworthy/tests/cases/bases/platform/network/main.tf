terraform {
  backend "azurerm" {
    storage_account_name = "state"
    container_name       = "platform"
  }
}

variable "stage" {
  type = string
}

variable "nodes_range" {
  type = string
}

resource "azurerm_virtual_network" "main" {
  name                = "main-${var.stage}"
  resource_group_name = "network"
  address_space       = ["10.8.0.0/16"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "network"
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = [var.nodes_range]
}

output "subnet_id" {
  value = azurerm_subnet.nodes.id
}
