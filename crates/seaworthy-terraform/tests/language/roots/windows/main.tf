variable "name" {}

output "text" {
  value = <<-E
    one
      ${var.name}

    %{ if true ~}
    two
    %{ endif ~}
  E
}
