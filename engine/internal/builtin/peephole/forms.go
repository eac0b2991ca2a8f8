package peephole

// This file offers other forms of a tree of integer instructions to rules, which decide whether one pays.

import (
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/engine/internal/builtin/peephole/internal/forms"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A form is another way to compute a value, with the number of instructions that it saves.
type form struct {
	*forms.Form
	saving int
}

// findForm is undefined unless v is the root or one of its integer operands, and find has an answer.
func findForm(c *native.Context, v *ir.Value, find func(v, root *ir.Value) *forms.Form) *form {
	if !v.Type.Scalar().IsInt() || c.Root.Op == ir.OpPhi || v != c.Root && !isOperandOf(v, c.Root) {
		return nil
	}
	f := find(v, c.Root)
	if f == nil {
		return nil
	}
	return &form{f, f.Saving(v, c.Root)}
}

func isOperandOf(v, user *ir.Value) bool {
	for i := range user.NumOperands() {
		if user.Operand(i) == v {
			return true
		}
	}
	return false
}

func otherForms() []*native.Entry {
	finder := func(written, doc string, find func(v, root *ir.Value) *forms.Form) *native.Entry {
		return native.Func1(written, doc, func(c *native.Context, v *ir.Value) *form { return findForm(c, v, find) })
	}
	return []*native.Entry{
		native.Record[*form]("form", "Instructions, not made yet, that compute something from the operands under v, which is the root or one of its integer operands."),
		native.Field("form.saving", "How many instructions go if the root no longer needs v, less those that the form adds.", func(f *form) int { return f.saving }),
		finder("logic_form(v)", "The shortest tree of and, or and xor that equals v and reads each input once; undefined if nothing in v could cancel.", forms.Logic),
		finder("sum_form(v)", "A tree of sums and constant multiples with its like terms collected; undefined unless that is shorter.", forms.Sum),
		finder("routed_form(v)", "The fewest shifts, masks, casts and reversals that give v, if each of its bits is a constant or follows one bit of one value; undefined unless that is shorter.", forms.Routed),
		finder("exponent_form(v)", "The k for which v is 2^k, unless v is 0; undefined unless v is built from powers of two.", forms.Exponent),
		finder("complement_form(v)", "~v, with the complement sunk into v's operands; undefined unless that is cheaper than an xor.", forms.Complement),
		finder("negation_form(v)", "-v, with the negation sunk into v's operands; undefined unless that is cheaper than a sub.", forms.Negation),
		native.Func2("masked_form(v, mask)", "What agrees with v in the bits of the mask, without the instructions that change only other bits; undefined if there are none.",
			func(c *native.Context, v *ir.Value, mask ir.Int) *form {
				word, fits := mask.Uint64()
				if !fits || mask.Width() != v.Type.Scalar().Bits {
					return nil
				}
				return findForm(c, v, func(v, root *ir.Value) *forms.Form { return forms.Demanded(bits.For(&c.Cache), v, root, word) })
			}),
		native.Func2("resized_form(v, T)", "The low bits of v, computed at type T; undefined unless that is cheaper than a cast. If T is wider, the other bits may be anything.",
			func(c *native.Context, v *ir.Value, t *ir.Type) *form {
				if !t.Scalar().IsInt() || t == v.Type || v.Type.WithScalar(t.Scalar()) != t {
					return nil
				}
				return findForm(c, v, func(v, root *ir.Value) *forms.Form { return forms.Resized(bits.For(&c.Cache), v, root, t) })
			}),
		native.Maker(native.Func2("build FORM as TYPE", "Make the instructions of a form, which must have that type.",
			func(c *native.Context, f *form, _ *ir.Type) *ir.Value { return f.Build(c.Build) })).
			Requires(native.Func2("", "", func(_ *native.Context, f *form, t *ir.Type) bool { return f.Type() == t })),
	}
}
