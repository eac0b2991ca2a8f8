package driver

// This file rules a rule out from the outline of its text, so that it need not be parsed.

import (
	"slices"
	"unicode"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// A sieve passes every instruction that one of a pattern could match, and few others.
type sieve struct {
	opcodes    opSet
	callees    []*ir.Intrinsic // nil for any
	predicates []ir.Pred       // likewise
	operands   []opSet         // each must have the opcode of some operand
	named      opSet           // has the opcode of each operand that the pattern defines

	// These go beyond an instruction's shape.
	numbers []int64 // each must be some operand
	inner   []sieve // each must pass some operand
}

// A shipped rule is only skimmed, and a test checks what that gives. A user's is checked already.

func rootsOf(r *rule.Rule) (roots opSet) {
	if r.Shipped() {
		return opsNamed(r.RootOpcodes())
	}
	variants, _ := r.Variants()
	for _, v := range variants {
		roots.addMatched(v.Root())
	}
	return roots
}

func (s *opSet) addMatched(in *rule.Instruction) {
	if s.add(in.Op); in.Any {
		*s = everyOp
	}
}

func sieveOf(r *rule.Rule) (s sieve) {
	if r.Shipped() {
		return sieveOfOutline(r.Outline())
	}
	variants, _ := r.Variants()
	for _, v := range variants {
		for _, o := range v.Root().Operands {
			if o.Def != nil {
				s.named.addMatched(o.Def)
			}
		}
	}
	return s
}

func sieveOfOutline(outline dsl.Outline) sieve {
	s := sieve{opcodes: opsNamed(outline.Opcodes), callees: intrinsics(outline.Callees), named: opsNamed(outline.Others)}
	s.inner = make([]sieve, len(outline.Inner))
	for i, outline := range outline.Inner {
		inner := sieveOfOutline(outline)
		ops := inner.opcodes
		if ops.has(ir.OpCall) && (inner.callees == nil || slices.Contains(inner.callees, nil)) {
			ops.add(plainCall)
		}
		s.inner[i], s.operands = inner, append(s.operands, ops)
	}
	s.addLiterals(outline)
	return s
}

func intrinsics(names []string) (found []*ir.Intrinsic) {
	for _, name := range names {
		found = append(found, ir.LookupIntrinsic(name[1:]))
	}
	return found
}

func (s *sieve) addLiterals(outline dsl.Outline) {
	for _, word := range outline.Opcodes {
		op, _ := ir.LookupOp(word)
		if !op.IsBinary() && op != ir.OpICmp && op != ir.OpFCmp && op != ir.OpSelect && op != ir.OpCall {
			return // A word may be a type, an index or an alignment.
		}
		for _, qualifier := range outline.Qualifiers {
			if pred, ok := ir.LookupPred(op, qualifier); ok && (op == ir.OpICmp || op == ir.OpFCmp) {
				s.predicates = append(s.predicates, pred, pred.Swapped())
			}
		}
	}
	for _, words := range outline.Literals {
		if ops, known := constantsSpelt(words); known {
			s.operands = append(s.operands, ops)
		}
		if n, common := commonNumbers[words[0]]; common && len(words) == 1 {
			s.numbers = append(s.numbers, n)
		}
	}
}

var commonNumbers = map[string]int64{"0": 0, "1": 1, "-1": -1}

func constantsSpelt(words []string) (ops opSet, known bool) {
	for _, word := range words {
		switch first := rune(word[0]); {
		case unicode.IsDigit(first) || first == '-':
			ops.add(ir.OpConstFloat)
			ops.add(ir.OpConstInt)
		case unicode.IsUpper(first) || word == "true" || word == "false":
			ops.add(ir.OpConstInt)
		case word == "undef":
			ops.add(ir.OpUndef)
		case word == "poison":
			ops.add(ir.OpPoison)
		default:
			return ops, false
		}
	}
	return ops, true
}

func (s *sieve) admits(shape *shape) bool {
	if s.callees != nil && !slices.Contains(s.callees, shape.callee) || s.predicates != nil && !slices.Contains(s.predicates, shape.pred) {
		return false
	}
	for i := range s.operands {
		ops := &s.operands[i]
		if !shape.more && !ops.has(shape.operands[0]) && !ops.has(shape.operands[1]) && !ops.has(shape.operands[2]) {
			return false
		}
	}
	return true
}

// passes looks at an instruction of a shape that s admits, and at those that feed it.
func (s *sieve) passes(v *ir.Value) bool {
	const longest = 8 // A phi or a switch may have any number of operands.
	count := v.NumOperands()
	if count > longest {
		return true
	}
	for _, number := range s.numbers {
		found := false
		for i := 0; i < count && !found; i++ {
			n, ok := v.Operand(i).Int()
			found = ok && n.Eq(ir.NewInt(n.Width(), number))
		}
		if !found {
			return false
		}
	}
	for j := range s.inner {
		inner, found := &s.inner[j], false
		for i := 0; i < count && !found; i++ {
			if operand := v.Operand(i); inner.opcodes.has(operand.Op) {
				shape := shapeOf(operand, &everyOp)
				found = inner.admits(&shape) && inner.passes(operand)
			}
		}
		if !found {
			return false
		}
	}
	return true
}

var everyOp = opsNamed([]string{rule.AnyOpcode})
