regions = {
  japaneast   = { index = 0, pools = { apps = { nodes = 3 }, batch = { nodes = "5", zones = [2] } } }
  japanwest   = { index = 1, overlay = false, pools = { apps = { nodes = 2, zones = null } } }
  northeurope = { index = 7 }
}
