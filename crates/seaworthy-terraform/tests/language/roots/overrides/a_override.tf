variable "size" { default = 2 }
locals { replaced = "first" }
resource "terraform_data" "one" { input = "first" }
