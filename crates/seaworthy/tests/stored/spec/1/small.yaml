# A spec and its lock file as version 1 of each format has them. Never edit the two.
version: 1
name: shop
cloud: aks
region: japaneast
kubernetes: "1.35"
network:
  internal_load_balancers: true
pools:
  system: {size: Standard_D4s_v5, min: 3, max: 3}
  apps: {size: Standard_D4s_v5, min: 1, max: 4}
environments:
  prod: {}
