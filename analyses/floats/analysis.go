package floats

// This file walks from a value to its operands, gathering facts.

import (
	"math"
	mathbits "math/bits"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

// These bounds only limit the search, so that a question takes constant time. Past one, less is known.
const (
	maxDepth    = 4  // levels of operands; an operation on a single value counts as half a level
	maxUses     = 8  // uses of a value that are searched for conditions on it
	maxIncoming = 4  // inputs of a phi
	maxLanes    = 64 // lanes of a constant vector
)

// A Query asks about values as they are just before one instruction.
type Query struct {
	cache      *analyses.Cache
	at         *ir.Value
	flushes    bool // the function may treat subnormal numbers as zeros
	oneReading bool
	inPhi      bool // the value may be that of an earlier trip of a loop, of which conditions say nothing
	halfLevels int
}

// At returns the query for the point just before the instruction at.
func At(cache *analyses.Cache, at *ir.Value) Query {
	return Query{cache: cache, at: at, flushes: cache.Func.MayFlushDenormals()}
}

// OneReading returns a query in which an undef that is read twice counts as one value.
// Its answers only suit a rewrite to a constant.
func (q Query) OneReading() Query {
	q.oneReading = true
	return q
}

func (q Query) readsAlike(v *ir.Value) bool { return q.oneReading || bits.NotUndef(v) }

func (q Query) modes(t *ir.Type) (results, operands ir.DenormalMode) {
	if !q.flushes {
		return ir.DenormalsKept, ir.DenormalsKept
	}
	return q.cache.Func.DenormalModes(t)
}

// below returns the query for the operands of v, and false if they are too deep.
func (q Query) below(v *ir.Value) (Query, bool) {
	ok := v.Op.IsInstruction() && q.halfLevels < 2*maxDepth
	if q.halfLevels += 2; v.NumOperands() == 1 || v.Op == ir.OpCall && v.NumArgs() == 1 {
		q.halfLevels--
	}
	return q, ok
}

// Facts returns what is known of v, which may have any type.
func (q Query) Facts(v *ir.Value) Facts {
	f := ofClasses(anyClass)
	format, ok := FormatOf(v.Type)
	switch {
	case !ok:
		return f
	case v.Op == ir.OpConstFloat:
		return format.ofNumber(v)
	case v.Op == ir.OpPoison && q.halfLevels > 0:
		return noValue()
	case v.Op == ir.OpAggregate && v.NumOperands() <= maxLanes:
		f = noValue()
		for i := range v.NumOperands() {
			if lane := v.Operand(i); lane.Op != ir.OpPoison {
				f = either(f, q.Facts(lane))
			}
		}
		return f
	case v.Op.IsConstant():
		return f
	}
	if deeper, ok := q.below(v); ok {
		f = deeper.result(v, format)
	}
	f.Classes = f.Classes.seenBy(v)
	f.Classes &^= excludedBy(v.Flags) | excludedByAttribute(v.Attrs())
	if v.Op == ir.OpCall && v.CalledFunction() != nil {
		f.Classes &^= excludedByAttribute(v.CalledFunction().ResultAttrs)
	}
	if q.halfLevels <= 2 && !q.inPhi {
		f = q.underConditions(f, v)
	}
	return format.sharpened(f)
}

// copied returns the facts of operand i as an instruction v that only moves bits sees it.
func (q Query) copied(v *ir.Value, i int) Facts {
	f := q.Facts(v.Operand(i))
	f.Classes = f.Classes.seenBy(v) &^ excludedBy(v.Flags)
	return f
}

// operand returns the facts of operand i as the arithmetic v sees it.
func (q Query) operand(v *ir.Value, i int) Facts {
	_, mode := q.modes(v.Operand(i).Type)
	f := q.copied(v, i).flushed(mode)
	f.Classes = f.Classes.seenBy(v)
	return f
}

// seenBy adds the other zero if v has nsz, which lets it take either zero for the other.
// For example, fdiv nsz 1.0, 0.0 may be either infinity.
func (c Classes) seenBy(v *ir.Value) Classes {
	return c | zeros.when(c&zeros != 0 && v.Flags.Has(ir.NoSignedZeros))
}

// excludedBy returns the classes that an instruction's flags make poison, in its result and its operands.
func excludedBy(flags ir.Flags) Classes {
	return nans.when(flags.Has(ir.NoNaNs)) | infinities.when(flags.Has(ir.NoInfs))
}

var classesByName = map[string]Classes{
	"all": anyClass, "nan": nans, "snan": signalingNaN, "qnan": quietNaN,
	"inf": infinities, "ninf": negativeInfinity, "pinf": positiveInfinity,
	"norm": normals, "nnorm": negativeNormal, "pnorm": positiveNormal,
	"sub": subnormals, "nsub": negativeSubnormal, "psub": positiveSubnormal,
	"zero": zeros, "nzero": negativeZero, "pzero": positiveZero,
}

func excludedByAttribute(attrs *ir.Attrs) (excluded Classes) {
	if !attrs.Has(ir.AttrNoFPClass) {
		return 0
	}
	_, names, _ := strings.Cut(attrs.String(), "nofpclass(")
	names, _, _ = strings.Cut(names, ")")
	for name := range strings.FieldsSeq(names) {
		number, _ := strconv.ParseUint(name, 10, 10)
		excluded |= classesByName[name] | Classes(number)
	}
	return excluded
}

// underConditions narrows the facts of v by its tests, where a branch or an assumption settles them.
func (q Query) underConditions(f Facts, v *ir.Value) Facts {
	seen := 0
	for use := range v.Uses() {
		if seen++; seen > maxUses {
			break
		}
		user := use.User
		for range 2 {
			if user.NumUses() > 0 && (user.Op == ir.OpBitCast || user.Op == ir.OpAnd && user.Type != ir.I1 || WithoutSign(user) == v) {
				user = user.FirstUse().User
			}
		}
		if user == q.at || user.Type != ir.I1 {
			continue
		}
		if test, ok := q.testOf(user, v); ok {
			if truth := bits.For(q.cache).At(user, q.at); truth.One == 1 || truth.Zero == 1 {
				f = q.given(f, test, user, truth.One == 1)
			}
		}
	}
	return f
}

// result derives the facts of an instruction from its operands.
func (q Query) result(v *ir.Value, format Format) Facts {
	switch v.Op {
	case ir.OpFNeg:
		return q.copied(v, 0).negated()
	case ir.OpSelect:
		return either(q.arm(v, true), q.arm(v, false))
	case ir.OpPhi:
		return q.merged(v)
	case ir.OpExtractValue:
		return q.fraction(v.Operand(0))
	case ir.OpExtractElement:
		return q.Facts(v.Operand(0))
	case ir.OpInsertElement, ir.OpShuffleVector:
		return either(q.Facts(v.Operand(0)), q.Facts(v.Operand(1)))
	case ir.OpBitCast:
		return q.reinterpreted(v, format)
	case ir.OpSIToFP, ir.OpUIToFP:
		return q.converted(v, format)
	case ir.OpCall:
		switch v.IntrinsicName() {
		case "llvm.arithmetic.fence":
			return q.copied(v, 0)
		case "llvm.fabs":
			return q.copied(v, 0).magnitude()
		case "llvm.copysign":
			size := q.copied(v, 0).magnitude()
			switch sign := q.Sign(v.Operand(1)); {
			case v.Flags.Has(ir.NoSignedZeros) && q.Facts(v.Operand(1)).may(zeros):
			case sign == Clear:
				return size
			case sign == Set:
				return size.negated()
			}
			return either(size, size.negated())
		}
	}
	mode, _ := q.modes(v.Type)
	return q.arithmetic(v, format).flushed(mode)
}

// arm returns the facts of an arm of a select, when the condition chooses it.
func (q Query) arm(v *ir.Value, chosenIf bool) Facts {
	i := 2
	if chosenIf {
		i = 1
	}
	f := q.copied(v, i)
	if test, ok := q.testOf(v.Operand(0), v.Operand(i)); ok && q.readsAlike(v.Operand(i)) {
		return q.given(f, test, v.Operand(0), chosenIf)
	}
	return f
}

// given narrows the facts of a value by the outcome of a condition, which is a test of it.
func (q Query) given(f Facts, test ClassTest, condition *ir.Value, holds bool) Facts {
	if !holds {
		test.MayPass = test.MayFail
	}
	f.Classes &= test.MayPass
	if condition.Op != ir.OpFCmp || condition.Operand(0) != test.Value || q.flushes {
		return f
	}
	accepted := Accepted(condition.Pred)
	if !holds {
		accepted = ^accepted
	}
	if bound, ok := condition.Operand(1).Float(); ok && !math.IsNaN(bound) {
		if accepted&less == 0 {
			f.low = max(f.low, bound)
		}
		if accepted&greater == 0 {
			f.high = min(f.high, bound)
		}
	}
	return f
}

// fraction returns the facts of the floating-point member of an aggregate, if llvm.frexp gives it.
func (q Query) fraction(pair *ir.Value) Facts {
	if pair.Op != ir.OpCall || pair.CalledFunction() == nil || !strings.HasPrefix(pair.Callee().Name, "llvm.frexp.") || pair.NumArgs() != 1 {
		return ofClasses(anyClass)
	}
	x := q.operand(pair, 0)
	return ofClasses(bySign(ofClasses(x.Classes&^(zeros|infinities)))&(normals|nans) | x.Classes&(zeros|infinities))
}

// merged looks only one level past a phi, which may be part of a cycle.
func (q Query) merged(phi *ir.Value) Facts {
	if phi.NumOperands() > maxIncoming {
		return ofClasses(anyClass)
	}
	f := noValue()
	q.halfLevels, q.inPhi = max(q.halfLevels, 2*maxDepth-1), true
	for i := 0; i < phi.NumOperands() && f.Classes != anyClass; i++ {
		if in := phi.Operand(i); in != phi {
			f = either(f, q.Facts(in))
		}
	}
	if f.Classes == anyClass {
		return ofClasses(anyClass)
	}
	return f
}

// integer returns what is known of an integer operand.
func (q Query) integer(v *ir.Value) bits.Facts {
	if q.inPhi {
		return bits.Facts{}
	}
	return bits.For(q.cache).At(v, q.at)
}

// reinterpreted derives the classes of a bitcast from the known bits of an integer.
func (q Query) reinterpreted(v *ir.Value, format Format) Facts {
	source := v.Operand(0)
	if !isLaneCast(v) || !source.Type.Scalar().IsInt() {
		return ofClasses(anyClass)
	}
	n := q.integer(source)
	if n.Width == 0 {
		return ofClasses(anyClass)
	}
	var possible Classes
	for class, span := range format.encodings(n.Width) {
		varying := uint64(1)<<mathbits.Len64(span.low^span.high) - 1
		fits := span.low <= n.UMax && n.UMin <= span.high && span.low&^varying&n.Zero == 0 && n.One&^(span.low|varying) == 0
		possible |= class.when(fits && n.One|span.low&^varying <= span.high && (span.low|varying)&^n.Zero >= span.low)
	}
	return ofClasses(possible)
}

// isLaneCast reports whether v is a bitcast of each lane by itself.
func isLaneCast(v *ir.Value) bool {
	return v.Op == ir.OpBitCast && v.Type.Scalar().Bits == v.Operand(0).Type.Scalar().Bits && v.Type.IsVector() == v.Operand(0).Type.IsVector()
}

func (q Query) converted(v *ir.Value, format Format) Facts {
	source, signed := v.Operand(0), v.Op == ir.OpSIToFP
	n, width := q.integer(source), source.Type.Scalar().Bits
	if signed || v.Flags.Has(ir.NonNeg) {
		width--
	}
	if n.Width != 0 && signed {
		width = min(width, n.Width-n.SignBits())
	} else if n.Width != 0 {
		width = min(width, mathbits.Len64(n.UMax))
	}
	limit := math.Inf(1) // rounding never passes a power of two
	if width <= format.MaxExponent {
		limit = math.Ldexp(1, width)
	}
	f := Facts{normals | infinities | positiveZero.when(n.Width == 0 || n.UMin == 0), true, 0, limit}
	if signed && (n.Width == 0 || n.SMin < 0) {
		f.low = -limit
	}
	if exact := int64(1) << format.Precision; n.Width != 0 && signed && -exact <= n.SMin && n.SMax <= exact {
		f.low, f.high = float64(n.SMin), float64(n.SMax)
	} else if n.Width != 0 && !signed && n.UMax <= uint64(exact) {
		f.low, f.high = float64(n.UMin), float64(n.UMax)
	}
	return f
}

// A SignBit is what is known of the sign bit of a value, which may be a NaN.
type SignBit uint8

// The signs.
const (
	EitherSign SignBit = iota
	Clear
	Set
)

// Sign returns what is known of v's sign bit.
func (q Query) Sign(v *ir.Value) SignBit {
	if _, ok := FormatOf(v.Type); !ok {
		return EitherSign
	}
	f := q.Facts(v)
	switch {
	case !f.may(nans | negatives):
		return Clear
	case !f.may(nans | positives):
		return Set
	case f.may(negatives) && f.may(positives):
		return EitherSign
	}
	// The numbers agree, so it remains to see whether the NaNs do.
	if sign := q.signOfNaN(v); sign == Clear && !f.may(negatives) || sign == Set && !f.may(positives) {
		return sign
	}
	return EitherSign
}

// testedSign returns the sign that conditions on the bits of v leave.
func (q Query) testedSign(v *ir.Value) SignBit {
	if q.halfLevels > 0 || v.Op.IsConstant() || v.NumUses() > maxUses {
		return EitherSign
	}
	for use := range v.Uses() {
		if isLaneCast(use.User) && use.User.Type.IsInt() {
			if sign := signOf(q.integer(use.User)); sign != EitherSign {
				return sign
			}
		}
	}
	return EitherSign
}

func signOf(n bits.Facts) SignBit {
	if n.Width != 0 && n.SMin >= 0 {
		return Clear
	} else if n.Width != 0 && n.SMax < 0 {
		return Set
	}
	return EitherSign
}

// signOfNaN returns the sign that v has if it is a NaN.
func (q Query) signOfNaN(v *ir.Value) SignBit {
	if encoding, ok := v.FloatBits(); ok && encoding.IsNegative() {
		return Set
	} else if ok {
		return Clear
	}
	if sign := q.testedSign(v); sign != EitherSign {
		return sign
	}
	deeper, ok := q.below(v)
	switch name := v.IntrinsicName(); {
	case !ok:
	case name == "llvm.fabs":
		return Clear
	case name == "llvm.copysign" && !v.Flags.Has(ir.NoSignedZeros):
		return deeper.Sign(v.Operand(1))
	case v.Op == ir.OpFNeg:
		return [...]SignBit{EitherSign, Set, Clear}[deeper.signOfNaN(v.Operand(0))]
	case v.Op == ir.OpSelect:
		if sign := deeper.Sign(v.Operand(1)); sign != EitherSign && sign == deeper.Sign(v.Operand(2)) {
			return sign
		}
	case isLaneCast(v) && v.Operand(0).Type.Scalar().IsInt():
		return signOf(q.integer(v.Operand(0)))
	}
	return EitherSign
}
