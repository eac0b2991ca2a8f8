package core

// This file gives rules private variables of their own, such as a counter for each call.

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A numbering is the variables that one function's rules have asked for.
// A variable is named @calls.main.0, so that no two functions can choose one name.
type numbering struct {
	made map[request]*ir.Value
	next map[string]int // by the name's first part
}

type request struct {
	name string
	t    *ir.Type
	root int32
}

var numberings = analyses.NewKey(analyses.UntilFunctionEnd, func(*analyses.Cache, *numbering) *numbering {
	return &numbering{map[request]*ir.Value{}, map[string]int{}}
})

// newGlobal gives the same answer when it is asked again, since a guard may run any number of times.
func newGlobal(c *native.Context, name string, t *ir.Type) *ir.Value {
	isWord := name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if !isWord || name == "llvm" {
		c.Because(`%q is not a word of letters, digits and _, other than "llvm"`, name)
		return nil
	}
	if !c.Layout.HasFixedSize(t) {
		c.Because("%s has no fixed size", t)
		return nil
	}
	n, asked := numberings.Get(&c.Cache), request{name, t, c.Root.ID}
	for n.made[asked] == nil {
		spelled := ir.CanonicalName(fmt.Sprintf(`"%s.%s.%d"`, name, strings.Trim(c.Func.Name, `"`), n.next[name]))
		if n.next[name]++; c.Func.Module.Global(spelled) != nil { // An earlier run of the rules has made it.
			continue
		}
		v, err := c.Func.Import(fmt.Sprintf("@%s = private global %s zeroinitializer, align %d", spelled, t, c.Layout.PreferredAlign(t)))
		if err != nil {
			c.Because("%v", err)
			return nil
		}
		n.made[asked] = v
	}
	return n.made[asked]
}
