stage         = "prod"
address_space = "10.42.0.0/16"
node_count    = 8
