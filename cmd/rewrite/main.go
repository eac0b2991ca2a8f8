// Rewrite transforms LLVM IR by rules. Run "rewrite help" for its usage.
package main

import "github.com/rewrite/rewrite/cli"

func main() { cli.Main() }
