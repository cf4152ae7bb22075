resource "terraform_data" "counted" {
  count = "3"
  input = cidrsubnet("10.0.0.0/16", 4, count.index)
}

resource "terraform_data" "by_set" {
  for_each = toset(["b", "a", "b"])
  input    = "${each.key}=${each.value}"
}

resource "terraform_data" "chained" {
  for_each = terraform_data.by_set
  input    = { from = each.value.input, again = 1, again = 2 }
}

resource "terraform_data" "none" {
  count = 0
}

output "counted" { value = [terraform_data.counted[*].input, element(terraform_data.counted, 4).input, length(terraform_data.counted)] }
output "keyed" { value = [keys(terraform_data.by_set), values(terraform_data.chained)[*].input] }
output "none" { value = [try(terraform_data.none[0].id, "none"), concat(terraform_data.none[*].id, [""])[0]] }
output "ids" { value = [length(compact(terraform_data.counted[*].id)), terraform_data.counted[0].id != null] }
