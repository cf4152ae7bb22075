variable "pools" {
  type = map(object({
    size   = optional(number, 3)
    zones  = optional(set(string))
    labels = optional(map(string), {})
    disk   = optional(object({ gib = optional(number, 64), kind = optional(string) }), {})
    taints = optional(list(object({ key = string, effect = optional(string, "NoSchedule") })), [])
  }))
}

variable "strict" {
  type     = string
  default  = "fallback"
  nullable = false
}

variable "lenient" {
  type    = string
  default = "fallback"
}

variable "mixed" { type = list(any) }
variable "pair" { type = tuple([string, bool]) }
variable "untyped" { default = { a = [1, "b"] } }

output "pools" { value = var.pools }
output "nulls" { value = [var.strict, var.lenient] }
output "converted" { value = [var.mixed, var.pair, var.untyped] }
