variable "nodes" {
  type = number
}

variable "services" {
  type    = string
  default = "172.20.0.0/24"
}

resource "azurerm_kubernetes_cluster" "main" {
  name                 = "shop-${terraform.workspace}"
  azure_policy_enabled = true

  default_node_pool {
    name           = "system"
    node_count     = var.nodes
    max_pods       = 30
    vnet_subnet_id = "/subscriptions/1/resourceGroups/net/providers/Microsoft.Network/virtualNetworks/spoke/subnets/nodes"
  }

  network_profile {
    network_plugin = "azure"
    service_cidr   = var.services
    dns_service_ip = cidrhost(var.services, 10)
  }
}
