package testscripts

// This file runs the peepholes on random integer expressions: they must settle,
// and the interpreter must find that each result refines its input.

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/ir"
)

const expressionPrelude = "@g = global i8 0\ndeclare void @use(...)\n"

func TestPeepholesRefineExpressions(t *testing.T) {
	const functions, calls = 200, 8
	eachSeed(t, 25, func(t *testing.T, seed int) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		declarations := map[string]bool{expressionPrelude: true}
		var before []byte
		var expressions []*expression
		for i := range functions {
			expressions = append(expressions, newExpression(random, declarations))
			before = append(before, expressions[i].function(i)...)
		}
		before = append(before, strings.Join(slices.Sorted(maps.Keys(declarations)), "")...)
		after := rewrite(t, before, "-verify-each", "-j", "1", "-rules", "peephole.rules")
		compared := 0
		for i, e := range expressions {
			before, after := alone(before, i), alone(after, i)
			for range calls {
				args := []uint64{e.argument(), e.argument(), e.argument()}
				if err := interp.Compare(before, after, "f", args...); err == nil {
					compared++
				} else if !errors.Is(err, interp.ErrUndefined) {
					t.Fatalf("on %#x, %v\n%sbecame\n%s", args, err, before, after)
				}
			}
		}
		if compared < functions*calls/2 {
			t.Errorf("only %d calls were well defined", compared)
		}
	})
}

// alone returns one function as a module, which is far quicker to read again for each call.
func alone(module []byte, index int) []byte {
	return fmt.Appendf(nil, "define i64 @f%s\n}\n%s", sketchIn(module, index), expressionPrelude)
}

// An expression has few inputs and related constants, and uses its values again, as patterns do.
type expression struct {
	sketch
	width, lanes int
	number       int64            // most constants are near this one
	opcodes      []string         // the few binary ones that it uses
	made         map[int][]string // by width
	declarations map[string]bool
}

func newExpression(random *rand.Rand, declarations map[string]bool) *expression {
	e := &expression{sketch: sketch{Rand: random}, made: map[int][]string{}, declarations: declarations}
	e.width, e.lanes = []int{3, 8, 8, 8, 16, 32, 64}[e.IntN(7)], 1
	if e.width < 64 && e.IntN(4) == 0 {
		e.lanes = 2
	}
	e.number = []int64{e.Int64N(16), 1 << e.IntN(e.width), e.Int64()}[e.IntN(3)]
	for range 2 + e.IntN(3) {
		e.opcodes = append(e.opcodes, e.oneOf("add", "add", "sub", "sub", "and", "and", "or", "or", "xor", "xor", "mul", "shl", "shl", "lshr", "ashr",
			e.oneOf("udiv", "sdiv", "urem", "srem")))
	}
	return e
}

func (e *expression) function(index int) string {
	packed := fmt.Sprint("i", e.width*e.lanes)
	for _, input := range []string{"%x", "%y", "%z"}[:1+e.IntN(3)] {
		if e.lanes > 1 {
			input = e.emit("bitcast %s %s to %s", packed, input, e.typeOf(e.width))
		}
		e.made[e.width] = append(e.made[e.width], input)
	}
	for range 1 + e.IntN(2) {
		width := []int{e.width, 1}[e.IntN(2)]
		e.do("call void (...) @use(%s %s)", e.typeOf(width), e.instruction(width, 2+e.IntN(3)))
	}
	return fmt.Sprintf("define i64 @body%d(%s %%x, %[2]s %%y, %[2]s %%z) {\n%s  ret i64 0\n}\n", index, packed, &e.text)
}

func (e *expression) typeOf(width int) string {
	if e.lanes > 1 {
		return fmt.Sprintf("<%d x i%d>", e.lanes, width)
	}
	return fmt.Sprint("i", width)
}

func (e *expression) someNumber(width int) ir.Int {
	n, sign := e.number, int64(1)<<min(width-1, 63)
	choices := []int64{0, 0, 1, 1, -1, -1, 2, n, n, -n, ^n, n + 1, n - 1, sign, sign - 1, int64(width - 1), e.Int64N(int64(width)), e.Int64()}
	return ir.NewInt(width, choices[e.IntN(len(choices))])
}

func (e *expression) argument() (packed uint64) {
	for range e.lanes {
		lane, _ := e.someNumber(e.width).Uint64()
		packed = packed<<e.width | lane
	}
	return packed
}

func (e *expression) constant(width int, n ir.Int) string {
	if e.lanes == 1 {
		if e.IntN(12) == 0 {
			return fmt.Sprintf("ptrtoint (ptr @g to i%d)", width) // a constant that does not fold
		}
		return n.String()
	}
	second := e.oneOf(n.String(), n.String(), n.String(), n.String(), e.someNumber(width).String(), "poison")
	return fmt.Sprintf("<i%d %s, i%[1]d %[3]s>", width, n, second)
}

// variable is an earlier value or a new instruction.
func (e *expression) variable(width, depth int) string {
	if made := e.made[width]; len(made) > 0 && (depth <= 0 || e.IntN(3) == 0) {
		return made[min(e.IntN(len(made)), e.IntN(len(made)))]
	}
	return e.instruction(width, depth)
}

func (e *expression) operand(width, depth int) string {
	if e.IntN(3) == 0 {
		return e.constant(width, e.someNumber(width))
	}
	return e.variable(width, depth)
}

func (e *expression) instruction(width, depth int) string {
	var v string
	switch kind := e.IntN(12); {
	case width == 1 && (depth <= 1 || kind < 5):
		v = e.comparison(depth - 1)
	case width != 1 && width != e.width && (depth <= 1 || kind < 5), width == e.width && kind == 0:
		v = e.cast(width, depth-1)
	case kind == 1 || kind == 5:
		v = e.choice(width, depth-1)
	case kind == 6 && width > 1:
		v = e.call(width, depth-1)
	default:
		v = e.binary(width, depth-1)
	}
	e.made[width] = append(e.made[width], v)
	return v
}

// otherWidth is one of the three that the expression has beside i1.
func (e *expression) otherWidth() int {
	return []int{e.width, e.width, e.width, e.width/2 + e.width%2, e.width * 2}[e.IntN(5)]
}

func (e *expression) comparison(depth int) string {
	width := e.otherWidth()
	return e.emit("icmp %s%s %s %s, %s", e.oneOf("", "", "", "", "", "samesign "),
		e.oneOf("eq", "eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"),
		e.typeOf(width), e.variable(width, depth), e.operand(width, depth))
}

func (e *expression) cast(width, depth int) string {
	from := e.width
	if width == e.width {
		from = []int{1, e.width/2 + e.width%2, e.width * 2}[e.IntN(3)]
	}
	opcode := e.oneOf("zext", "zext", "zext nneg", "sext", "sext")
	if from > width {
		opcode = e.oneOf("trunc", "trunc", "trunc nuw", "trunc nsw")
	}
	return e.emit("%s %s %s to %s", opcode, e.typeOf(from), e.variable(from, depth), e.typeOf(width))
}

func (e *expression) choice(width, depth int) string {
	condition := e.typeOf(1) + " " + e.variable(1, depth)
	if e.lanes > 1 && e.IntN(3) == 0 {
		condition = "i1 " + e.emit("extractelement %s, i32 %d", condition, e.IntN(e.lanes))
	}
	return e.emit("select %s, %s %s, %[2]s %[4]s", condition, e.typeOf(width), e.operand(width, depth), e.operand(width, depth))
}

func (e *expression) binary(width, depth int) string {
	opcode := e.oneOf(e.opcodes...)
	if width == 1 && e.IntN(8) > 0 {
		opcode = e.oneOf("and", "or", "xor")
	}
	x, y := e.variable(width, depth), e.operand(width, depth)
	if (opcode == "shl" || strings.HasSuffix(opcode, "shr")) && e.IntN(3) > 0 {
		y = e.constant(width, ir.NewInt(width, []int64{e.Int64N(int64(width)), e.number & int64(width-1), int64(width - 1)}[e.IntN(3)]))
	} else if e.IntN(4) == 0 {
		x, y = y, x
	}
	switch opcode {
	case "add", "sub", "mul", "shl":
		opcode += e.oneOf("", "", "", " nuw", " nsw", " nuw nsw")
	case "lshr", "ashr", "udiv", "sdiv":
		opcode += e.oneOf("", "", "", " exact")
	case "or":
		opcode += e.oneOf("", "", "", " disjoint")
	}
	return e.emit("%s %s %s, %s", opcode, e.typeOf(width), x, y)
}

func (e *expression) call(width, depth int) string {
	t, suffix := e.typeOf(width), fmt.Sprint("i", width)
	if e.lanes > 1 {
		suffix = fmt.Sprint("v", e.lanes, suffix)
	}
	name := e.oneOf("umin", "umax", "smin", "smax", e.oneOf("uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"),
		e.oneOf("abs", "abs", "ctlz", "cttz"), e.oneOf("ctpop", "bitreverse", "fshl", "fshr"))
	types, args := []string{t}, []string{t + " " + e.variable(width, depth)}
	add := func(t, value string) { types, args = append(types, t), append(args, t+" "+value) }
	switch name {
	case "ctpop", "bitreverse":
	case "abs", "ctlz", "cttz":
		add("i1", e.oneOf("true", "false"))
	case "fshl", "fshr":
		add(t, e.operand(width, depth))
		fallthrough
	default:
		add(t, e.operand(width, depth))
	}
	callee := fmt.Sprintf("%s @llvm.%s.%s", t, name, suffix)
	e.declarations[fmt.Sprintf("declare %s(%s)\n", callee, strings.Join(types, ", "))] = true
	return e.emit("call %s(%s)", callee, strings.Join(args, ", "))
}
