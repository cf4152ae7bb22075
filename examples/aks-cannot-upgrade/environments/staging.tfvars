stage         = "staging"
address_space = "10.41.0.0/16"
node_count    = 2
