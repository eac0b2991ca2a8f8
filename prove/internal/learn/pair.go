package learn

// This file lines up two functions: what they share, and what a rule must match and make.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/ir"
)

// maxInstructions bounds each function of a pair. The work grows with its square.
const maxInstructions = 64

var errSame = errors.New("@src and @tgt compute the same by the same instructions")

// A pair is a function before and after a change.
type pair struct {
	src, tgt *ir.Function
	// twins has the value of src for each of tgt's that is computed alike.
	twins map[*ir.Value]*ir.Value
	// root is what the rule replaces or erases. result, in tgt, is what it gives instead; it is nil if the root is a store.
	root, result *ir.Value
	// erased has the stores that only src makes, and added those that only tgt does.
	erased, added []*ir.Value

	names  map[*ir.Value]string
	labels map[*ir.Block]string
}

func instructions(f *ir.Function) []*ir.Value {
	return slices.DeleteFunc(slices.Collect(f.Instructions()), func(v *ir.Value) bool { return v.Op == ir.OpDebug })
}

func operands(v *ir.Value) (all []*ir.Value) {
	n := v.NumOperands()
	if v.Op.IsCall() {
		n = v.NumArgs()
	}
	for i := range n {
		all = append(all, v.Operand(i))
	}
	return all
}

func isAssume(v *ir.Value) bool { return v.IntrinsicName() == "llvm.assume" }

func touchesMemory(v *ir.Value) bool {
	return v.Op == ir.OpAlloca || v.MemoryAccess() != ir.NoAccess && !isAssume(v)
}

func isWrite(v *ir.Value) bool { return touchesMemory(v) && v.HasSideEffects() }

func onlyReturn(f *ir.Function) (ret *ir.Value, err error) {
	all := instructions(f)
	if len(all) > maxInstructions {
		return nil, fmt.Errorf("@%s has more than %d instructions; cut it down to the part that changes", f.Name, maxInstructions)
	}
	for _, v := range all {
		switch {
		case !isWritable(v):
			return nil, fmt.Errorf("%s:%d:1: a rule with `%s` cannot be learned", f.Module.Name, v.Line(), v)
		case v.Op == ir.OpRet && ret != nil:
			return nil, fmt.Errorf("%s:%d:1: a rule has one root, so @%s must have one ret; join the results with a phi", f.Module.Name, v.Line(), f.Name)
		case v.Op == ir.OpRet:
			ret = v
		}
	}
	if ret == nil {
		return nil, fmt.Errorf("@%s never returns", f.Name)
	}
	return ret, nil
}

func newPair(src, tgt *ir.Function) (*pair, error) {
	oldRet, oldErr := onlyReturn(src)
	newRet, newErr := onlyReturn(tgt)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return nil, err
	}
	p := &pair{src: src, tgt: tgt, twins: map[*ir.Value]*ir.Value{}}
	p.lineUp(oldRet.Block)
	var last *ir.Value
	if len(p.erased) > 0 {
		last = p.erased[len(p.erased)-1]
	}
	switch changed := !p.alike(newRet, oldRet); {
	case changed && oldRet.Operand(0).Block == oldRet.Block && p.twin(newRet.Operand(0)) != oldRet.Operand(0):
		p.root, p.result = oldRet.Operand(0), newRet.Operand(0)
	case changed:
		p.root, p.result = oldRet, newRet
	case last != nil:
		// The last store may be the same in both, and stay.
		if p.root = last; len(p.added) > 0 && p.alike(p.added[len(p.added)-1], last) {
			p.erased, p.added = p.erased[:len(p.erased)-1], p.added[:len(p.added)-1]
		}
	case len(p.added) > 0:
		return nil, errors.New("@tgt only adds to @src, so there is nothing for a pattern to match")
	default:
		return nil, errSame
	}
	if last != nil && (last.Block != p.root.Block || p.root.Before(last)) {
		return nil, errors.New("both the result and a later store change, and a rule has one root; learn from two pairs")
	}
	p.name()
	return p, nil
}

// lineUp finds the twins. An access has one only while both functions have made the same writes.
func (p *pair) lineUp(lastBlock *ir.Block) {
	for i, parameter := range p.tgt.Params {
		p.twins[parameter] = p.src.Params[i]
	}
	available := slices.DeleteFunc(instructions(p.src), func(v *ir.Value) bool { return v.Block != p.src.Entry() && v.Block != lastBlock })
	effects := slices.DeleteFunc(instructions(p.src), func(v *ir.Value) bool { return !touchesMemory(v) })
	for _, v := range instructions(p.tgt) {
		isTwin := func(old *ir.Value) bool { return p.alike(v, old) }
		switch {
		case v.Op == ir.OpPhi || v.Op.IsTerminator():
		case !touchesMemory(v):
			if i := slices.IndexFunc(available, isTwin); i >= 0 {
				p.twins[v] = available[i]
			}
		default:
			i := slices.IndexFunc(effects, isTwin)
			if i >= 0 && p.added == nil && !slices.ContainsFunc(effects[:i], isWrite) && v.Block == p.tgt.Entry() && effects[i].Block == p.src.Entry() {
				if p.twins[v] = effects[i]; isWrite(v) {
					effects = effects[i+1:]
				}
			} else if isWrite(v) {
				p.added = append(p.added, v)
			}
		}
	}
	p.erased = slices.DeleteFunc(effects, func(v *ir.Value) bool { return !isWrite(v) || p.isPrivate(v) })
}

func (p *pair) twin(v *ir.Value) *ir.Value { return cmp.Or(p.twins[v], v) }

func sameOperation(a, b *ir.Value) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Elem == b.Elem && a.Pred == b.Pred && flagsOf(a) == flagsOf(b) && a.NumOperands() == b.NumOperands() &&
		slices.Equal(a.Indices(), b.Indices()) && (!a.Op.IsCall() || a.Callee().Ref() == b.Callee().Ref())
}

func flagsOf(v *ir.Value) ir.Flags { return v.Flags & (ir.PoisonFlags | ir.FastMath) }

// differing lists the operands of a new instruction that are not those of an old one.
func (p *pair) differing(changed, old []*ir.Value) (positions []int) {
	for i, operand := range changed {
		if !ir.Same(p.twin(operand), old[i]) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (p *pair) alike(v, old *ir.Value) bool {
	if !sameOperation(v, old) {
		return false
	}
	changed := operands(v)
	if p.differing(changed, operands(old)) == nil {
		return true
	}
	slices.Reverse(changed)
	return len(changed) == 2 && (v.Op.IsCommutative() || v.Op.IsCall() && v.Intrinsic() != nil && v.Intrinsic().Commutative) && p.differing(changed, operands(old)) == nil
}

// inner returns the pair for the one operand in which the root and what replaces it differ, or nil.
func (p *pair) inner() *pair {
	changed := p.result
	if changed == nil && len(p.added) == 1 && len(p.erased) == 1 {
		changed = p.added[0]
	} else if changed == nil || len(p.added)+len(p.erased) > 0 {
		return nil
	}
	if changed.Block == nil || p.twins[changed] != nil || changed.Op == ir.OpPhi || !sameOperation(changed, p.root) {
		return nil
	}
	positions := p.differing(operands(changed), operands(p.root))
	if len(positions) != 1 || p.root.Operand(positions[0]).Block != p.root.Block {
		return nil
	}
	inner := *p
	inner.root, inner.result, inner.erased, inner.added = p.root.Operand(positions[0]), changed.Operand(positions[0]), nil, nil
	inner.name()
	return &inner
}

var plainName = lazyregexp.New(`^[a-z][a-z0-9_]*$`)

// name keeps the names that read well, and makes up the others.
func (p *pair) name() {
	p.names, p.labels = map[*ir.Value]string{}, map[*ir.Block]string{}
	taken := map[string]bool{}
	choose := func(written string, usual ...string) string {
		if plainName().MatchString(written) {
			usual = []string{written, "new_" + written}
		}
		for n := 0; ; n++ {
			name := usual[n%len(usual)]
			if n >= len(usual) {
				name += fmt.Sprint(n/len(usual) + 1)
			}
			if !taken[name] {
				taken[name] = true
				return "%" + name
			}
		}
	}
	p.names[p.root] = choose(p.root.Name, "r")
	for _, parameter := range p.src.Params {
		p.names[parameter] = choose(parameter.Name, "x", "y", "z", "w")
	}
	for _, f := range []*ir.Function{p.src, p.tgt} {
		for _, v := range instructions(f) {
			if v != p.root && v != p.result && p.twins[v] == nil && !v.Op.IsTerminator() {
				p.names[v] = choose(v.Name, "a", "b", "c", "d", "e", "f", "g", "h")
			}
		}
		for _, b := range f.Blocks {
			p.labels[b] = choose(b.Name, "block")
		}
	}
	if p.result != nil && p.result.Block != nil && p.twins[p.result] == nil {
		p.names[p.result] = p.names[p.root]
	}
}
