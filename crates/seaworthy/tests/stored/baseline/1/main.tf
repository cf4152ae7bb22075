variable "pods" {
  type    = string
  default = "10.244.0.0/24"
}

variable "nodes" {
  type    = number
  default = 3
}

resource "azurerm_kubernetes_cluster" "main" {
  name = "main"

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name       = "system"
    node_count = var.nodes
  }

  network_profile {
    network_plugin = "kubenet"
    pod_cidr       = var.pods
  }
}
