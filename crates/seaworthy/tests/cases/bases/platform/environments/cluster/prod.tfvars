stage = "prod"
nodes = 3
