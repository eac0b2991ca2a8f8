package interp

// This file executes instructions.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

const (
	maxSteps = 1_000_000
	maxDepth = 200
)

type machine struct {
	module       *ir.Module
	layout       *ir.Layout
	functions    map[string]*ir.Function
	regions      map[string]uint64 // of each global
	objects      map[uint64]*object
	events       []event
	steps, depth int
}

// An event is something that the outside world sees.
type event struct {
	what string
	data value
}

func (m *machine) record(what string, data value) { m.events = append(m.events, event{what, data}) }

func (m *machine) function(name string) *ir.Function {
	if m.functions[name] == nil {
		m.functions[name] = must(m.module.Function(name))
	}
	return m.functions[name]
}

func (m *machine) call(f *ir.Function, args []value) value {
	locals := make([]value, f.NumValues())
	copy(locals, args)
	get := func(v *ir.Value) value {
		if v.Op.IsConstant() {
			return m.constant(v)
		}
		return locals[v.ID]
	}
	m.depth++
	var from *ir.Block
	var slots []*object
	for block := f.Entry(); ; {
		var phis []value // all are read before any is written
		for v := block.First(); v.Op == ir.OpPhi; v = v.Next() {
			phis = append(phis, get(v.IncomingFor(from)))
		}
		var operands []value
		for v := range block.Instructions() {
			if m.steps++; m.steps > maxSteps || m.depth > maxDepth {
				panic(stop{fmt.Errorf("@%s runs for too long", f.Name)})
			}
			if v.Op == ir.OpPhi {
				locals[v.ID], phis = phis[0], phis[1:]
			} else if v.Op != ir.OpDebug {
				operands = evaluateOperands(v, get)
				if !v.Op.IsTerminator() {
					locals[v.ID] = m.execute(v, operands)
				}
				if v.Op == ir.OpAlloca {
					slots = append(slots, m.objectAt(locals[v.ID][0].bits))
				}
			}
		}
		if block.Terminator().Op == ir.OpRet {
			for _, slot := range slots {
				slot.dead = true
			}
			m.depth--
			return slices.Concat(operands...)
		}
		from, block = block, successor(block.Terminator(), operands)
	}
}

func evaluateOperands(v *ir.Value, get func(*ir.Value) value) []value {
	operands := make([]value, v.NumOperands())
	for i := range operands {
		operands[i] = get(v.Operand(i))
	}
	return operands
}

func successor(terminator *ir.Value, operands []value) *ir.Block {
	targets := terminator.Successors()
	switch terminator.Op {
	case ir.OpBr:
		if len(operands) > 0 && operands[0][0].known("a condition").IsZero() {
			return targets[1]
		}
	case ir.OpSwitch:
		selector := operands[0][0].known("a condition")
		return targets[1+slices.IndexFunc(operands[1:], func(c value) bool { return c[0].bits.Eq(selector) })]
	case ir.OpUnreachable:
		undefined("unreachable is reached")
	default:
		unsupported(terminator)
	}
	return targets[0]
}

func (m *machine) constant(c *ir.Value) (v value) {
	if c.Op == ir.OpConstExpr {
		return m.execute(c, evaluateOperands(c, m.constant))
	}
	if c.Type.IsAggregate() || c.Type.IsVector() {
		for i := 0; c.Element(i) != nil; i++ {
			v = append(v, m.constant(c.Element(i))...)
		}
		return v
	}
	bits := ir.NewInt(m.width(c.Type), 0)
	switch c.Op {
	case ir.OpConstInt:
		bits, _ = c.Int()
	case ir.OpConstFloat:
		bits, _ = c.FloatBits()
	case ir.OpGlobal:
		bits = ir.NewUint(bits.Width(), m.global(c.Global()).start)
	case ir.OpUndef, ir.OpPoison:
		return value{undefLane(bits.Width()).poisonIf(c.Op == ir.OpPoison)}
	case ir.OpNull:
	default:
		unsupported(c)
	}
	return value{defined(bits)}
}

// eachLane computes a result of type t lane by lane.
func eachLane(t *ir.Type, f func(i int) lane) value {
	out := make(value, laneCount(t))
	for i := range out {
		out[i] = f(i)
	}
	return out
}

func (m *machine) execute(v *ir.Value, in []value) value {
	op := v.ExprOp()
	if op.IsBinary() {
		return eachLane(v.Type, func(i int) lane { return binary(op, v.Flags, in[0][i], in[1][i]) })
	}
	switch op {
	case ir.OpICmp:
		return eachLane(v.Type, func(i int) lane { return compare(v.Pred, v.Flags, in[0][i], in[1][i]) })
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return eachLane(v.Type, func(i int) lane { return resize(op, v.Flags, in[0][i], m.width(v.Type)) })
	case ir.OpBitCast:
		return regroup(in[0], m.width(v.Type), m.layout.BigEndian)
	case ir.OpFreeze:
		return eachLane(v.Type, func(i int) lane { return defined(in[0][i].bits) })
	case ir.OpSelect:
		return eachLane(v.Type, func(i int) lane { return choose(in[0][i%len(in[0])], in[1][i], in[2][i]) })
	case ir.OpExtractValue, ir.OpInsertValue:
		t, first := v.Operand(0).Type, 0
		for _, index := range v.Indices() {
			t, first = t.Member(int64(index)), first+firstLane(t, index)
		}
		return extractOrInsert(in, first, laneCount(t), op == ir.OpInsertValue)
	case ir.OpExtractElement, ir.OpInsertElement:
		index := in[len(in)-1][0]
		if n, small := index.bits.Uint64(); index.isDefined() && small && n < uint64(len(in[0])) {
			return extractOrInsert(in, int(n), 1, op == ir.OpInsertElement)
		}
		return m.constant(ir.Poison(v.Type))
	case ir.OpShuffleVector:
		lanes, mask := slices.Concat(in[0], in[1]), v.Mask()
		return eachLane(v.Type, func(i int) lane { return lanes[max(mask[i], 0)].poisonIf(mask[i] < 0) })
	case ir.OpGEP:
		return value{m.address(v, in)}
	case ir.OpAlloca:
		size := m.layout.AllocSize(v.Elem)
		if len(in) > 0 {
			size *= int64(in[0][0].number("a count"))
		}
		slot := m.allocate(uint64(globalsBelow+len(m.objects)), size, v.Align())
		return value{defined(ir.NewUint(m.width(v.Type), slot.start))}
	case ir.OpLoad:
		loaded := m.decode(m.access(in[0][0], m.layout.StoreSize(v.Type), v.Align(), false), v.Type)
		if v.IsVolatile() {
			m.record("volatile load", loaded)
		}
		return loaded
	case ir.OpStore:
		t := v.Operand(0).Type
		m.encode(m.access(in[1][0], m.layout.StoreSize(t), v.Align(), true), t, in[0])
		if v.IsVolatile() {
			m.record("volatile store", in[0])
		}
	case ir.OpCall:
		return m.executeCall(v, in[:v.NumArgs()])
	case ir.OpFence:
	default:
		unsupported(v)
	}
	return nil
}

func choose(condition, yes, no lane) lane {
	switch {
	case !condition.undef.IsZero():
		differ := yes.bits.Xor(no.bits).Or(yes.undef).Or(no.undef)
		return lane{yes.bits.And(differ.Not()), differ, condition.poison || yes.poison || no.poison}
	case condition.bits.IsZero():
		return no.poisonIf(condition.poison)
	}
	return yes.poisonIf(condition.poison)
}

func extractOrInsert(in []value, first, count int, inserts bool) value {
	if inserts {
		return slices.Concat(in[0][:first], in[1], in[0][first+count:])
	}
	return in[0][first:][:count]
}

func (m *machine) executeCall(v *ir.Value, args []value) value {
	callee := v.CalledFunction()
	switch {
	case callee == nil:
		unsupported(v)
	case callee.Defined:
		return m.call(m.function(callee.Value.Name), args)
	case strings.HasPrefix(callee.Value.Name, "llvm."):
		return m.intrinsic(v, args)
	}
	var seen value
	for i, arg := range args {
		if !v.Operand(i).Type.IsPointer() { // a slot's address differs from run to run
			seen = append(seen, arg...)
		}
	}
	m.record("call @"+callee.Value.Name, seen)
	if v.Type == ir.Void {
		return nil
	}
	return m.constant(ir.Zero(v.Type))
}

func (m *machine) intrinsic(v *ir.Value, args []value) value {
	switch name := strings.TrimSuffix(strings.TrimPrefix(v.IntrinsicName(), "llvm."), ".inline"); name {
	case "bswap":
		return eachLane(v.Type, func(i int) lane { return args[0][i].moveBits(ir.Int.ByteSwap) })
	case "fshl", "fshr":
		return eachLane(v.Type, func(i int) lane {
			if args[2][i].poison {
				return args[2][i]
			}
			width := m.width(v.Type)
			amount, _ := args[2][i].known("a shift").URem(ir.NewInt(width, int64(width))).Uint64()
			down := int(amount)
			if name == "fshl" {
				down = width - down
			}
			joined := regroup(value{args[1][i], args[0][i]}, 2*width, false)[0]
			return joined.moveBits(func(n ir.Int) ir.Int { return n.LShr(down).Trunc(width) })
		})
	case "memcpy", "memmove", "memset":
		m.transfer(v, name, args)
	case "lifetime.start", "lifetime.end":
		if slot := m.objectAt(args[len(args)-1][0].bits); slot != nil {
			slot.bytes, slot.dead = undefBytes(int64(len(slot.bytes))), name == "lifetime.end"
		}
	case "assume":
		if args[0][0].known("an assumption").IsZero() {
			undefined("an assumption is false")
		}
	default:
		if len(args) == 0 || !v.Type.Scalar().IsInt() {
			unsupported(v)
		}
		last := args[len(args)-1]
		return eachLane(v.Type, func(i int) lane { return integerIntrinsic(v, name, args[0][i], last[i%len(last)]) })
	}
	return nil
}

func (m *machine) transfer(v *ir.Value, name string, args []value) {
	size := int64(args[2][0].number("a length"))
	if size == 0 {
		return
	}
	destination := m.access(args[0][0], size, v.ArgAttrs(0).Align(), true)
	if name == "memset" {
		copy(destination, slices.Repeat(args[1], int(size)))
	} else {
		gap, _ := args[0][0].bits.Sub(args[1][0].bits).Abs().Int64()
		if name == "memcpy" && gap != 0 && gap < size {
			undefined("a memcpy overlaps itself")
		}
		copy(destination, m.access(args[1][0], size, v.ArgAttrs(1).Align(), false))
	}
	if v.IsVolatile() {
		m.record("volatile "+name, slices.Clone(destination))
	}
}
