# Every key for AKS, with text that would break out of any quotes that are not escaped.
version: 1
name: full
cloud: aks
region: West Europe
kubernetes: 1.35
tier: standard
timezone: Europe/Berlin
tags:
  note: "${file(\"/etc/passwd\")} $${a} %%{b} %{ if x }\n\"'`$(id)` \\ 東京"
  "for": "a = {"
  "持ち主 ${b}": "# c"

network:
  mode: overlay
  internal_load_balancers: yes
  connected:
    "office \"${x}\"\n[roots]": 10.0.0.0/16, 172.16.0.0/16

api:
  public_from: 20.43.64.8/29

pools:
  system: &linux {size: Standard_D4s_v5, min: 2, max: 3, zones: [1, 2, 3], taints: CriticalAddonsOnly=true:NoSchedule}
  apps: {<<: *linux, os: azure-linux, max: 8, max_pods: 40, surge: 33%, disk_gib: 128, taints: [], labels: {example.com/tier: apps}}
  batch: {size: Standard_D4s_v5, min: 0, max: 4, spot: true}

policies:
  - name: no-privilege-escalation
    effect: deny
    except: {namespaces: [consul], containers: ["init ${x}"], images: ["mcr.microsoft.com/*"]}
  - name: registries
    definition: allowed-images
    effect: audit
    parameters: {allowedContainerImagesRegex: '^[^/]+\.azurecr\.io/.+${1}'}
  - name: allowed-service-ports
    effect: deny
    parameters: {allowedServicePortsList: ["443"]}
  - {name: pod-security-baseline, effect: audit}

environments:
  staging:
    network:
      range: 10.40.0.0/16
      peerings:
        hub: {resource_group: network, name: hub, range: 10.1.0.0/16, use_gateway: true}
        partner:
          id: /subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/partner/providers/Microsoft.Network/virtualNetworks/partner
          range: 10.2.0.0/16
    pools:
      win: {size: Standard_D4s_v5, os: windows, min: 1, max: 2}
    upgrades:
      node_image: automatic
      window: fri 10am-5pm
      kubernetes: stable
      kubernetes_window: first Sunday 22:00-04:00
  prod:
    subscription: 22222222-2222-2222-2222-222222222222
    policy_add_on: true
    api: {private: true, public_from: null}
    network:
      existing: {resource_group: "net(1)", name: "spoke \"a\"", range: 10.41.0.0/20, in_use: [10.41.0.0/24]}
      ranges: {services: 192.168.128.0/20}
    pools:
      batch: null
    upgrades: {from: staging}
