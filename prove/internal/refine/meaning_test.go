package refine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/ruletest"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

var sampleWidths = []int{1, 2, 3, 8, 16, 33, 63, 64, 65, 128}

// A trial is one call of a guard function, in Go and by its meaning.
type trial struct {
	*encoder
	random *rand.Rand
	width  int
	model  term.Model
	code   []native.Code
	args   []symbol
	shown  []string
}

func bareEncoder() *encoder {
	return newEncoder(&Claim{typing: &typing{shaped: true}}, &Assignment{}, symbolic.NeverUndef, nil)
}

func pass[T any](t *trial, v T, s symbol) {
	t.code, t.args = append(t.code, func(*native.Context) T { return v }), append(t.args, s)
	t.shown = append(t.shown, fmt.Sprint(v))
}

func oneOf[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

// variable keeps the builder from folding the call away, as it cannot in a proof.
func (t *trial) variable(v ir.Int) *term.Term {
	variable := t.Fresh(v.Width())
	t.model[variable] = v
	return variable
}

func someConstant(r *rand.Rand, width int) ir.Int {
	v := oneOf(r, ir.NewInt(width, r.Int64N(5)-2), ir.NewInt(width, r.Int64N(int64(width)+2)), ir.SignedMin(width),
		ir.NewInt(width, 1).Shl(r.IntN(width)), ir.LowMask(width, r.IntN(width)).Shl(r.IntN(width)),
		ir.NewUint(width, r.Uint64()).Shl(r.IntN(width)).Xor(ir.NewUint(width, r.Uint64())))
	return oneOf(r, v, v, v.Not(), v.Neg())
}

func (t *trial) addArgument(kind native.Kind, isWidth, isIndex bool) {
	r := t.random
	switch {
	case kind == native.Constant:
		v := someConstant(r, oneOf(r, t.width, t.width, t.width, t.width, t.width, oneOf(r, sampleWidths...)))
		pass(t, v, t.constant(t.variable(v)))
	case kind == native.Predicate:
		p := ir.PredEQ + ir.Pred(r.IntN(int(ir.PredSLE)))
		if r.IntN(3) == 0 {
			p = ir.PredFFalse + ir.Pred(r.IntN(16))
		}
		pass(t, p, t.known(kind, t.variable(t.Predicate(p).Value)))
	case kind == native.Type:
		lane := ir.IntType(oneOf(r, sampleWidths...))
		written := oneOf(r, lane, ir.VectorType(2, lane, false))
		pass(t, written, t.guardLiteral(&rule.Expr{Kind: kind, Type: written}))
	case kind == native.String:
		text, bytes := "", []*term.Term{}
		for range r.IntN(MaxString + 1) {
			letter := oneOf(r, "a", "b", "\x80")
			text, bytes = text+letter, append(bytes, t.variable(ir.NewUint(8, uint64(letter[0]))))
		}
		pass(t, text, t.spelt(bytes))
	case kind == native.Bool:
		truth := r.IntN(2) == 0
		pass(t, truth, t.boolean(t.Truth(truth)))
	case isIndex:
		n := r.IntN(MaxString+3) - 1
		pass(t, n, t.integer(n))
	case isWidth:
		n := oneOf(r, t.width, t.width, oneOf(r, sampleWidths...), 0, -1)
		pass(t, n, t.integer(n))
	default:
		n, _ := someConstant(r, min(t.width, 64)).Int64()
		n = oneOf(r, n, n, n, n+1, math.MinInt64, math.MaxInt64)
		pass(t, int(n), t.exactly(t.variable(t.integer(int(n)).term.Value)))
	}
}

func (t *trial) byGo(entry *native.Entry) string {
	context := &native.Context{}
	context.Layout = t.Layout
	result := reflect.ValueOf(entry.Bind(t.code)).Call([]reflect.Value{reflect.ValueOf(context)})[0].Interface()
	if context.Failed {
		return "undefined"
	}
	switch result := result.(type) {
	case ir.Int:
		return fmt.Sprintf("i%d %s", result.Width(), result)
	case *ir.Type:
		if result == nil {
			return "undefined"
		}
		return fmt.Sprint("lanes of ", result.Scalar().Bits)
	}
	return fmt.Sprint(result)
}

func (t *trial) byMeaning(entry *native.Entry) (shown string, err error) {
	defer symbolic.Catch(&err)
	s := t.call(&rule.Expr{Op: rule.Call, Entry: entry, Kind: native.KindOf(entry.Result)}, t.args)
	if !t.model.Holds(s.defined) {
		return "undefined", nil
	}
	if s.kind == native.String {
		for _, b := range t.bytesOf(s) {
			shown += string([]byte{byte(t.model.Value(b).Big().Uint64())})
		}
		return shown, nil
	} else if s.kind == native.Type {
		return fmt.Sprint("lanes of ", s.typ.Scalar().Bits), nil
	}
	switch v := t.model.Value(s.term); s.kind {
	case native.Bool:
		return fmt.Sprint(v.IsOne()), nil
	case native.Predicate:
		return ir.Pred(v.Big().Int64()).String(), nil
	case native.Constant:
		return fmt.Sprintf("i%d %s", v.Width(), v), nil
	default:
		return v.String(), nil
	}
}

// isExact reports whether an entry's meaning fixes its result, from arguments that need no function around them.
func isExact(entry *native.Entry) bool {
	plain := []native.Kind{native.Int, native.Constant, native.Predicate, native.Type, native.String, native.Bool}
	return len(entry.Params) > 0 && entry.Meaning() != "" && !strings.Contains(entry.Meaning(), "(free)") && !strings.Contains(entry.Meaning(), "(some ") &&
		!slices.ContainsFunc(entry.Params, func(param reflect.Type) bool { return !slices.Contains(plain, native.KindOf(param)) })
}

func TestMeaningsAgreeWithGo(t *testing.T) {
	checked := 0
	for _, entry := range rule.Of(ruletest.Shipped(t)[0]).Set.Table.Entries() {
		if !isExact(entry) {
			continue
		}
		checked++
		random := rand.New(rand.NewPCG(1, 2))
		for range 250 {
			call := &trial{encoder: bareEncoder(), random: random, width: oneOf(random, sampleWidths...), model: term.Model{}}
			for i, name := range definitionOf(entry).params {
				call.addArgument(native.KindOf(entry.Params[i]), name == "width" || native.KindOf(entry.Result) == native.Type, i > 0 && native.KindOf(entry.Params[0]) == native.String)
			}
			got, err := call.byMeaning(entry)
			if want := call.byGo(entry); err != nil || got != want {
				t.Errorf("%s of %v at %d bits: Go gives %s, and the meaning %s (error: %v)", entry.Form, call.shown, call.width, want, got, err)
				break
			}
		}
	}
	if checked == 0 {
		t.Error("no entry has an exact meaning")
	}
}

func TestMalformedMeaningsAreNotCovered(t *testing.T) {
	for _, meaning := range []string{
		"(", ")", "()", "(ult a", "(ult a a) a", "(ult a b)", "(frob a a)", "(frob a)", "(ult a)", "(and a a)", "(not)",
		"(if a true false)", "(+ a a)", "(known a)", "(zext a a)", "(ult 1 2)", "(case ult a true)", "(some true true)",
	} {
		entry := native.Field("f(a)", "", ir.Int.IsZero).Means(meaning)
		call := &trial{encoder: bareEncoder(), random: rand.New(rand.NewPCG(1, 2)), width: 8, model: term.Model{}}
		call.addArgument(native.Constant, false, false)
		if got, err := call.byMeaning(entry); err == nil || !strings.HasPrefix(err.Error(), "the meaning of f(a) ") {
			t.Errorf("%q gives %q and the error %v", meaning, got, err)
		}
	}
}
