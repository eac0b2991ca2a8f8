package bits

// This file walks from a value to its operands, gathering facts.

import (
	"math/bits"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// These bounds only limit the search, so that a question takes constant time. Past one, less is known.
const (
	maxDepth      = 5  // levels of operands
	contextDepth  = 2  // levels at which branches and assumptions are consulted
	maxIncoming   = 8  // operands of a phi, and predecessors of a block
	maxUses       = 12 // uses of a value that are searched for conditions on it
	maxLanes      = 64 // lanes of a constant vector
	maxPremises   = 8  // parts of the condition that Implies assumes
	maxLogicDepth = 2  // levels of and, or, xor and select between a comparison and its branch
)

// An Analysis answers questions about the values of one function.
type Analysis struct {
	cache *analyses.Cache
	// recent holds the last answers, since one rule after another asks about the same values.
	// It never serves the inner steps of a walk: an answer must not depend on what was asked before.
	recent   [16]answer
	premises premises // scratch
}

type answer struct {
	value, at *ir.Value
	facts     Facts
}

var key = analyses.NewKey(analyses.UntilChange, func(c *analyses.Cache, a *Analysis) *Analysis {
	if a == nil {
		a = new(Analysis)
	}
	a.cache = c
	for i := range a.recent {
		a.recent[i].value = nil
	}
	return a
})

// For returns the analysis of the cache's function. It is valid until the function changes.
func For(c *analyses.Cache) *Analysis { return key.Get(c) }

// widthOf returns the width of v's Facts, or 0 if it has none.
func (a *Analysis) widthOf(v *ir.Value) int {
	t, width := v.Type.Scalar(), 0
	if t.IsInt() {
		width = t.Bits
	} else if t.IsPointer() && !a.cache.Layout.IsNonIntegral(t) {
		width = int(a.cache.Layout.Bits(t))
	}
	if width > MaxWidth {
		return 0
	}
	return width
}

// At returns what is known of v just before the instruction at. If at is nil, the facts hold wherever
// v is used. Their Width is 0 unless v is an integer or an integral pointer of at most MaxWidth bits,
// or a vector of them.
func (a *Analysis) At(v, at *ir.Value) Facts {
	if a.widthOf(v) == 0 {
		return Facts{}
	}
	if v.Op.IsConstant() {
		return a.walkAt(nil).facts(v)
	}
	known := &a.recent[int(v.ID)%len(a.recent)]
	if known.value != v || known.at != at {
		*known = answer{v, at, a.walkAt(at).facts(v)}
	}
	return known.facts
}

// A walk is one step of a question.
type walk struct {
	*Analysis
	at    *ir.Value // where the question is asked, or nil
	given *premises // or nil
	depth int
}

func (a *Analysis) walkAt(at *ir.Value) walk {
	if at != nil && at.Op == ir.OpPhi { // its operands are read elsewhere
		at = nil
	}
	return walk{Analysis: a, at: at}
}

func (w walk) deeper() walk {
	if w.depth++; w.depth >= contextDepth {
		w.at = nil
	}
	return w
}

// elsewhere is for a value of another lane or iteration, of which the conditions say nothing.
func (w walk) elsewhere() walk { return walk{Analysis: w.Analysis, depth: w.depth} }

// facts needs a value that has a Width.
func (w walk) facts(v *ir.Value) Facts {
	width := w.widthOf(v)
	if n, ok := v.Int(); ok {
		word, _ := n.Uint64()
		return exactly(width, word)
	}
	f := unknown(width)
	switch {
	case v.Type.Scalar().IsPointer():
		w.boundPointer(&f, v)
	case v.Op == ir.OpAggregate:
		return constantLanes(v, width)
	case w.depth < maxDepth && v.Op.IsInstruction():
		f = w.deeper().result(v, width)
	}
	boundDeclared(&f, v)
	if w.at != nil || w.given != nil {
		w.boundByConditions(&f, v)
	}
	f.sharpen()
	return f
}

func constantLanes(v *ir.Value, width int) Facts {
	if v.NumOperands() > maxLanes {
		return unknown(width)
	}
	var all Facts
	for i := range v.NumOperands() {
		if n, ok := v.Operand(i).Int(); ok {
			word, _ := n.Uint64()
			all.include(exactly(width, word))
		} else if v.Operand(i).Op != ir.OpPoison {
			return unknown(width)
		}
	}
	return all
}

// include widens f, which starts as the zero Facts, to cover more.
func (f *Facts) include(more Facts) {
	if f.Width == 0 {
		*f = more
	}
	*f = either(*f, more)
}

// result derives the facts of an integer instruction from its operands.
func (w walk) result(v *ir.Value, width int) Facts {
	switch v.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpTrunc, ir.OpPtrToInt:
		return w.cast(v, width)
	case ir.OpICmp:
		if holds, known := w.compare(v.Pred, v.Operand(0), v.Operand(1)); known {
			return truthFacts(holds)
		}
	case ir.OpSelect:
		if w.given != nil {
			if condition := w.facts(v.Operand(0)); condition.isConstant() {
				return w.facts(v.Operand(2 - int(condition.One)))
			}
		}
		return either(w.facts(v.Operand(1)), w.facts(v.Operand(2)))
	case ir.OpPhi:
		return w.elsewhere().phi(v, width)
	case ir.OpCall:
		return w.call(v, width)
	case ir.OpExtractElement:
		return w.elsewhere().facts(v.Operand(0))
	case ir.OpInsertElement, ir.OpShuffleVector:
		var f Facts
		for i := range 2 {
			if source := v.Operand(i); source.Op != ir.OpPoison || i == 1 && f.Width == 0 {
				f.include(w.elsewhere().facts(source))
			}
		}
		return f
	default:
		if v.Op.IsBinary() {
			a, b := w.facts(v.Operand(0)), w.facts(v.Operand(1))
			f := binary(v.Op, v.Flags, a, b)
			if x, y := v.Operand(0), v.Operand(1); !y.Op.IsConstant() {
				w.boundRelated(&f, v, x, y, a)
				if v.Op.IsCommutative() {
					w.boundRelated(&f, v, y, x, b)
				}
			}
			return f
		}
	}
	return unknown(width)
}

func truthFacts(holds bool) Facts {
	if holds {
		return exactly(1, 1)
	}
	return exactly(1, 0)
}

func (w walk) cast(v *ir.Value, width int) Facts {
	if w.widthOf(v.Operand(0)) == 0 {
		f := unknown(width)
		if v.Op == ir.OpTrunc {
			zero, one := wide(v, w.depth-1)
			f.Zero, _ = zero.Uint64()
			f.One, _ = one.Uint64()
		}
		return f
	}
	source := w.facts(v.Operand(0))
	switch {
	case v.Op == ir.OpSExt:
		return signExtend(source, width)
	case source.Width > width:
		return truncate(v.Flags, source, width)
	case v.Flags&ir.NonNeg != 0:
		source.UMax = min(source.UMax, source.signBit()-1)
	}
	return zeroExtend(source, width)
}

func (w walk) call(v *ir.Value, width int) Facts {
	f := unknown(width)
	switch name := v.IntrinsicName(); name {
	case "llvm.ctpop", "llvm.bswap", "llvm.bitreverse":
		return unaryIntrinsic(name, w.facts(v.Operand(0)), false)
	case "llvm.ctlz", "llvm.cttz", "llvm.abs":
		strict, _ := v.Operand(1).Int()
		return unaryIntrinsic(name, w.facts(v.Operand(0)), strict.IsOne())
	case "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax",
		"llvm.uadd.sat", "llvm.usub.sat", "llvm.sadd.sat", "llvm.ssub.sat":
		return binaryIntrinsic(name, w.facts(v.Operand(0)), w.facts(v.Operand(1)))
	case "llvm.fshl", "llvm.fshr":
		if amount := w.facts(v.Operand(2)); amount.isConstant() {
			n := int(amount.One % uint64(width))
			if name == "llvm.fshr" {
				n = width - n
			}
			f = funnel(w.facts(v.Operand(0)), w.facts(v.Operand(1)), n)
		}
		if v.Operand(0) == v.Operand(1) && NotUndef(v.Operand(0)) {
			f.excludeZero(w.facts(v.Operand(0)).UMin > 0)
		}
	case "llvm.ushl.sat", "llvm.sshl.sat":
		f.excludeZero(w.facts(v.Operand(0)).UMin > 0)
	case "llvm.scmp", "llvm.ucmp":
		f.boundSigned(-1, 1)
	case "llvm.vscale":
		f.excludeZero(width >= 32) // a narrower result may have wrapped
		if least, most, ok := v.Func().Attrs().VScaleRange(); ok && most <= f.mask() {
			f.boundUnsigned(least, most)
		}
	}
	return f
}

func (w walk) phi(v *ir.Value, width int) Facts {
	if v.NumOperands() == 0 || v.NumOperands() > maxIncoming {
		return unknown(width)
	}
	w.depth = max(w.depth, maxDepth-1) // loops would fill the whole depth
	if v.NumOperands() == 2 {
		for i := range 2 {
			if step := v.Operand(i); step.Op.IsBinary() && step.Operand(0) == v {
				return recurrence(step, w.facts(v.Operand(1-i)), w.facts(step.Operand(1)))
			}
		}
	}
	var f Facts
	for i := 0; i == 0 || i < v.NumOperands() && !f.isUnknown(); i++ {
		f.include(w.facts(v.Operand(i)))
	}
	return f
}

// recurrence describes every value of x in: x = start, and again and again x = x op step.
func recurrence(next *ir.Value, start, step Facts) Facts {
	f := unknown(start.Width)
	switch next.Op {
	case ir.OpAdd, ir.OpSub:
		low := lowMask(step.trailingZeros())
		f.Zero, f.One = start.Zero&low, start.One&low
		if next.Op == ir.OpAdd && next.Flags&ir.NUW != 0 {
			f.UMin = start.UMin
		}
		if next.Flags&ir.NSW != 0 && (step.SMin >= 0 || step.SMax <= 0) {
			if rises := (step.SMin >= 0) == (next.Op == ir.OpAdd); rises {
				f.SMin = start.SMin
			} else {
				f.SMax = start.SMax
			}
		}
	case ir.OpMul, ir.OpShl:
		f.Zero = lowMask(start.trailingZeros())
		f.excludeZero(start.UMin > 0 && next.Flags&(ir.NUW|ir.NSW) != 0 && (next.Op == ir.OpShl || step.UMin > 0))
	case ir.OpLShr, ir.OpUDiv, ir.OpURem:
		f.UMax = start.UMax
	case ir.OpAShr:
		f.boundSigned(min(start.SMin, 0), max(start.SMax, -1))
	case ir.OpAnd:
		f.Zero = start.Zero
	case ir.OpOr:
		f.One = start.One
	}
	return f
}

// boundDeclared applies range attributes and range metadata.
func boundDeclared(f *Facts, v *ir.Value) {
	if v.Op != ir.OpArgument && v.Op != ir.OpLoad && !v.Op.IsCall() {
		return
	}
	f.boundRange(v.Attrs().Range())
	if v.Op.IsCall() && v.CalledFunction() != nil {
		f.boundRange(v.CalledFunction().ResultAttrs.Range())
	}
	ranges := v.Metadata("range")
	if ranges.NumOperands() < 2 || ranges.NumOperands() > 2*maxIncoming {
		return
	}
	var all Facts
	for i := 0; i < ranges.NumOperands(); i += 2 {
		one := *f
		if lower, upper := ranges.Operand(i).Constant(), ranges.Operand(i+1).Constant(); lower != nil && upper != nil {
			first, _ := lower.Int()
			end, _ := upper.Int()
			one.boundRange(first, end, true)
		}
		all.include(one.sharpened())
	}
	*f = all
}

// boundRange keeps the values from first up to, wrapping, but not including end.
func (f *Facts) boundRange(first, end ir.Int, declared bool) {
	if declared && first.Width() == f.Width && end.Width() == f.Width {
		from, _ := first.Uint64()
		to, _ := end.Uint64()
		f.boundWrapped(from, to-1)
	}
}

// boundPointer finds a pointer's alignment and whether it may be null.
func (w walk) boundPointer(f *Facts, v *ir.Value) {
	nullIsNowhere := v.Type.Scalar().AddrSpace == 0 && !w.cache.Func.Attrs().Has(ir.AttrNullPointerIsValid)
	align := int64(0)
	switch v.Op {
	case ir.OpNull, ir.OpZero:
		f.UMax = 0
	case ir.OpAlloca:
		align = v.Align()
		f.excludeZero(nullIsNowhere)
	case ir.OpGlobal:
		g := v.Global()
		if g.AbsoluteSymbol {
			break
		}
		if g.Kind == ir.GlobalVariable {
			align = g.Align
		}
		f.excludeZero(nullIsNowhere && (g.Kind == ir.GlobalVariable || g.Kind == ir.GlobalFunction) && !g.ExternWeak())
	case ir.OpArgument, ir.OpCall, ir.OpInvoke:
		align = v.Attrs().Align()
		f.excludeZero(v.HasAttr(ir.AttrNonNull) || nullIsNowhere && v.Attrs().Dereferenceable() > 0)
	case ir.OpLoad:
		f.excludeZero(!v.Metadata("nonnull").IsNone())
	case ir.OpGEP:
		if w.depth < maxDepth && v.Operand(0).Type == v.Type {
			base := w.deeper().facts(v.Operand(0))
			offset, constant := w.cache.Layout.ConstantOffset(v)
			if constant {
				f.Zero = lowMask(min(base.trailingZeros(), bits.TrailingZeros64(uint64(offset))))
			}
			f.excludeZero(base.UMin > 0 && (v.Flags&ir.NUW != 0 || nullIsNowhere && v.Flags&ir.InBounds != 0))
		}
	case ir.OpSelect:
		if w.depth < maxDepth {
			*f = either(w.deeper().facts(v.Operand(1)), w.deeper().facts(v.Operand(2)))
		}
	case ir.OpPhi:
		if w.depth < maxDepth {
			*f = w.deeper().elsewhere().phi(v, f.Width)
		}
	}
	if align > 0 {
		f.Zero = uint64(align - 1)
	}
}
