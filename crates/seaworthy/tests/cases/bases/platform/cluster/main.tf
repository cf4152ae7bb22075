variable "stage" {
  type = string
}

variable "nodes" {
  type    = number
  default = 3
}

data "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = "network"
  virtual_network_name = "main-${var.stage}"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                = "main-${var.stage}"
  resource_group_name = "cluster"

  identity {
    type         = "UserAssigned"
    identity_ids = ["/subscriptions/0/resourceGroups/access/providers/Microsoft.ManagedIdentity/userAssignedIdentities/aks"]
  }

  default_node_pool {
    name           = "system"
    node_count     = var.nodes
    vnet_subnet_id = data.azurerm_subnet.nodes.id
  }

  network_profile {
    network_plugin = "azure"
  }
}
