variable "size" {
  type    = string
  default = 1
}

locals {
  kept     = "base"
  replaced = "base"
}

resource "terraform_data" "one" {
  input            = "base"
  triggers_replace = "base"
}

output "values" { value = [var.size, local.kept, local.replaced, terraform_data.one.input, terraform_data.one.triggers_replace] }
output "replaced" { value = "base" }
