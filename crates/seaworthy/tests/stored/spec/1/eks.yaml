# Every key for EKS, with each image family both as EKS's image and as one's own.
version: 1
name: full
cloud: eks
region: ap-northeast-1
account: "123456789012"
kubernetes: "1.32"
tags:
  "example.com/cost centre": 東京 = 1

network:
  mode: vpc-cni
  ranges: {services: 172.21.4.0/22}

api:
  logs: api, controllerManager

pools:
  al2023: {size: [m6i.large, m5.large], min: 1, max: 3, spot: true, labels: {tier: apps}}
  al2: {size: m7g.large, min: 0, max: 2, image: {family: al2}, taints: ["dedicated=arm:NoSchedule"]}
  rocket: {size: g5.xlarge, min: 0, max: 2, image: {family: bottlerocket, nvidia: true}, metadata_hop_limit: 1}
  own-al2023: {size: m6i.large, min: 1, max: 2, image: {id: ami-0123456789abcdef0, family: al2023}}
  own-al2: {size: m6i.large, min: 1, max: 2, image: {id: ami-0123456789abcdef1, family: al2}}
  own-rocket:
    size: m6i.large
    min: 1
    max: 2
    disk_gib: 50
    ssh_key: "key ${x}"
    image: {id: ami-0123456789abcdef2, family: bottlerocket}
    allow:
      - {ports: "80, 8000 - 8080", from: [10.0.0.0/8, 20.43.64.9]}
      - {protocol: icmp, from: 10.0.0.0/8}
      - {protocol: all, from: 192.168.0.0/24}

environments:
  dev:
    network: {zones: [a, c]}
  staging:
    addons: [vpc-cni, kube-proxy, coredns@v1.11.4-eksbuild.2, aws-ebs-csi-driver]
    network:
      existing: {id: vpc-0123456789abcdef0, range: 10.1.0.0/16, route_table: rtb-0123456789abcdef0, in_use: [10.1.0.0/20]}
      zones: [a, c, d]
    upgrades: {node_image: automatic}
  prod:
    api: {private: true}
    network:
      existing:
        id: vpc-0123456789abcdef1
        range: 10.2.0.0/16
        subnets:
          - {id: subnet-0123456789abcdef0, range: 10.2.16.0/20, zone: a}
          - {id: subnet-0123456789abcdef1, range: 10.2.32.0/20, zone: c}
    pools:
      al2023:
        release: 1.32.9-20251103
        security_groups: sg-0123456789abcdef0
        allow: [{ports: 443, from: [sg-0123456789abcdef1, pl-01234567]}]
    upgrades: {node_image: promoted, from: staging}
