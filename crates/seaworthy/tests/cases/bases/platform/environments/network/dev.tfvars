stage       = "dev"
nodes_range = "10.8.0.0/24"
