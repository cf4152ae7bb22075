# Written by `seaworthy generate` from the spec, and yours to keep. See README.md.

environment        = "prod"
name               = "shop-prod"
location           = "japaneast"
kubernetes_version = "1.35"
sku_tier           = "Free"

# A range that moves replaces the cluster.
network_range = "10.99.0.0/16"
service_range = "172.25.0.0/20"
pod_range     = "192.168.64.0/18"

node_subnets = {
  nodes      = "10.99.7.0/28"
  nodes-apps = "10.99.8.0/28"
}

load_balancer_subnet = {
  name  = "ingress"
  range = "10.99.9.0/28"
}

system_pool = "system"

pools = {
  system = {
    vm_size   = "Standard_D4s_v5"
    os_type   = "Linux"
    os_sku    = "Ubuntu"
    min_count = 3
    max_count = 3
    max_pods  = 250
    max_surge = "10%"
  }
  apps = {
    vm_size     = "Standard_D4s_v5"
    os_type     = "Linux"
    os_sku      = "Ubuntu"
    min_count   = 1
    max_count   = 4
    max_pods    = 250
    max_surge   = "10%"
    node_subnet = "nodes-apps"
  }
}

cluster_upgrade_channel = "none"
node_os_upgrade_channel = "None"
