stage = "dev"
nodes = 3
