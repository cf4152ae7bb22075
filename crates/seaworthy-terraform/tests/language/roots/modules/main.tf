module "single" {
  source = "./child"
  name   = 1
  size   = null
}

module "counted" {
  source = "./child"
  count  = 2
  name   = "${module.single.label}-${count.index}"
}

module "keyed" {
  source   = "./child"
  for_each = { a = 5, b = 6 }
  name     = each.key
  size     = each.value
}

module "absent" {
  source = "./child"
  count  = 0
  name   = "none"
}

output "whole" { value = module.single }
output "labels" { value = [module.counted[*].label, { for key, each in module.keyed : key => each.label }, one(module.absent[*].label)] }
output "functions" { value = [keys(module.single), length(module.keyed), lookup(module.single, "other", 0), merge(module.single, { label = "" }), jsonencode(module.keyed)] }
