variable "a" { default = "default" }
variable "b" { default = "default" }
variable "c" { default = "default" }
variable "d" { default = "default" }
variable "e" { default = "default" }
variable "f" { default = "default" }
variable "list" { type = list(number) }
variable "text" { type = string }
variable "untyped" {}

output "winners" { value = [var.a, var.b, var.c, var.d, var.e, var.f] }
output "from_environment" { value = [var.list, var.text, var.untyped] }
