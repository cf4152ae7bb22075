name  = "a"
empty = ""
two   = 2
yes   = true
names = ["b", "a", "b"]
tags  = { a = "1", c = "" }
