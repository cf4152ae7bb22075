pools = {
  bare = {}
  null = { size = null, disk = null }
  full = { size = "5", zones = [3, 1, 1], labels = { spot = true }, disk = { kind = "ssd" }, taints = [{ key = "a" }], extra = 1 }
}
strict  = null
lenient = null
mixed   = [1, "a", true]
pair    = [1, "true"]
