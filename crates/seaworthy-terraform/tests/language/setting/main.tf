# What every expression in ../expressions can refer to.

terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}

variable "name" { type = string }
variable "empty" { type = string }
variable "two" { type = number }
variable "yes" { type = bool }
variable "names" { type = list(string) }
variable "tags" { type = map(string) }

locals {
  greeting = "Hello, $${name}!"
  lone     = "$${name}"
}
