variable "name" { type = string }

variable "size" {
  default  = 3
  nullable = false
}

module "leaf" { source = "./leaf" }

output "label" { value = "${var.name}x${var.size}" }
output "folder" { value = module.leaf.folder }
