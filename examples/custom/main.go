// Command custom is rewrite with one more guard function.
package main

import (
	"strings"

	"github.com/rewrite/rewrite/cli"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

func main() {
	cli.Main(engine.Func1("is_register(p)", "The address is that of a device register.", isRegister))
}

func isRegister(c engine.Context, p *ir.Value) bool {
	if p.Op == ir.OpGlobal && strings.HasPrefix(p.Name, "mmio_") {
		return true
	}
	c.Because(p.Ref() + " is not a global named mmio_*")
	return false
}
