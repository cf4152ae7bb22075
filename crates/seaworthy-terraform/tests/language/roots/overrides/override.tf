locals { replaced = "last" }
output "replaced" { value = "last" }
