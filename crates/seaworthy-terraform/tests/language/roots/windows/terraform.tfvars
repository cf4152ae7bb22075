name = "x" # comment
