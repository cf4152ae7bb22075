variable "group" {}

variable "subnet_id" {}

variable "overlay" {}

variable "pools" {}

resource "azurerm_kubernetes_cluster" "this" {
  name                = "aks-${trimprefix(var.group.name, "rg-")}"
  location            = var.group.location
  resource_group_name = var.group.name
  dns_prefix          = substr(sha1(var.group.name), 0, 8)
  tags                = var.group.tags

  identity {
    type = "SystemAssigned"
  }

  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D4s_v5"
    node_count     = max(2, length(var.pools))
    vnet_subnet_id = var.subnet_id
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = var.overlay ? "overlay" : null
    pod_cidr            = var.overlay ? "192.168.0.0/16" : null
    service_cidr        = "172.21.0.0/16"
    dns_service_ip      = cidrhost("172.21.0.0/16", 10)
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "this" {
  for_each = var.pools

  name                  = each.key
  kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id
  vm_size               = "Standard_D8s_v5"
  node_count            = each.value.nodes
  zones                 = each.value.zones
  vnet_subnet_id        = var.subnet_id
  node_labels           = { pool = each.key, large = each.value.nodes > 3 }

  upgrade_settings {
    max_surge = each.value.nodes > 3 ? "33%" : 1
  }
}
