apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig

metadata:
  name: shop
  region: eu-west-1
  version: "1.34"

availabilityZones: [eu-west-1a, eu-west-1b, eu-west-1c]

vpc:
  cidr: 10.42.0.0/16

kubernetesNetworkConfig:
  serviceIPv4CIDR: 172.20.0.0/16

addons:
  - name: vpc-cni

managedNodeGroups:
  - name: general
    instanceType: m5.xlarge
    desiredCapacity: 6
    maxSize: 12
    privateNetworking: true
