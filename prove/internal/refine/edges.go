package refine

// This file numbers blocks, and is the part of the vocabulary of meanings that asks about them.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// The pattern's blocks have their indices for numbers. Any other has an unknown one with the top bit set.
const (
	blockBits = 6
	// A run that returns, or that goes on after a root that is no terminator, is said to go to one of these.
	returned, onward = 30, 31
)

// A `...` stands for up to so many cases of a switch, or instructions of a block.
const maxUnwrittenCases, maxUnwrittenLines = 3, 2

// The root's block has up to so many predecessors.
const maxEntries = 3

type namedBlock struct {
	name   string
	number *term.Term
}

func blockName(v *rule.Var) string {
	if v.Name == "" {
		return "the root's block"
	}
	return valueName(v)
}

func (e *encoder) blockNumber(index int) *term.Term { return e.Int(blockBits, index) }

func (e *encoder) blockSymbol(number *term.Term) symbol { return e.known(native.Block, number) }

func (e *encoder) blockList(numbers []*term.Term) symbol {
	list := symbol{kind: native.Block.List(), defined: e.True}
	for _, number := range numbers {
		list.items = append(list.items, e.blockSymbol(number))
	}
	return list
}

// indexOf returns which of the pattern's blocks a number is, in a case of its own if that is open.
func (e *encoder) indexOf(number *term.Term) (index int, known bool) {
	for index = range max(len(e.blocks), 1) {
		if e.split(e.Is(number, index)) {
			return index, true
		}
	}
	return 0, false
}

// someBlock returns a block that the given ones of the pattern have edges to. It may be one of the pattern's that allows them.
func (e *encoder) someBlock(name string, preds ...*rule.Var) *term.Term {
	number := e.Join(e.Fresh(blockBits-1), e.Int(1, 1))
	for i := len(e.blocks) - 1; i > 0; i-- {
		if b := e.blocks[i]; b.AnyPreds || !slices.ContainsFunc(preds, func(pred *rule.Var) bool { return !slices.Contains(b.Preds, pred) }) {
			number = e.If(e.Fresh(term.Bool), e.blockNumber(i), number)
		}
	}
	number = e.If(e.Fresh(term.Bool), e.blockNumber(0), number)
	e.blockNames = append(e.blockNames, namedBlock{name, number})
	return number
}

func (e *encoder) blockName(s *symbolic.Story, number *term.Term) string {
	for _, b := range e.blockNames {
		if s.Holds(e.Eq(b.number, number)) {
			return b.name
		}
	}
	return "the root's block"
}

// bindBlocks numbers the blocks that have labels.
func (e *encoder) bindBlocks() {
	for i, b := range e.blocks {
		e.names[b.Var] = e.blockSymbol(e.blockNumber(i))
		e.blockNames = append(e.blockNames, namedBlock{blockName(b.Var), e.blockNumber(i)})
	}
	e.bindRest()
}

// bindRest names the instructions that each `...` line stands for.
func (e *encoder) bindRest() {
	for i, b := range e.blocks {
		if i > 0 && b.Rest != nil && b.Rest.Var != nil {
			e.names[b.Rest.Var] = e.valueList(e.restOf(i))
		}
	}
}

func (e *encoder) valueList(values []*value) symbol {
	list := symbol{kind: native.Value.List(), defined: e.True}
	for _, v := range values {
		list.items = append(list.items, e.valueSymbol(v))
	}
	return list
}

// matchEdges gives a terminator of the pattern its successors, and a switch the cases that are not written.
func (e *encoder) matchEdges(v *value) {
	line := e.origin[v.inst]
	for _, label := range line.Labels {
		v.edges = append(v.edges, e.matchLabel(v, label.Block.Var))
	}
	if line.Op == ir.OpSwitch && line.Rest != nil {
		if line.Rest.Form != rule.Wildcard {
			notCovered("the operands of switch are not written out")
		}
		for i := range e.decide("how many more cases has "+line.At.String(), maxUnwrittenCases+1) {
			tested, name := v.operands[0], fmt.Sprintf("case %d of %s", i+1, v.name)
			number := e.number(tested.class, tested.typ, e.Fresh(tested.typ.Bits))
			number.name, v.operands = name, append(v.operands, number)
			e.Show(name, number.on(e.Source))
		}
	}
	e.requireValidCases(v)
	successors := map[ir.Op]int{ir.OpBr: len(v.operands) + 1, ir.OpSwitch: len(v.operands)}[line.Op]
	for len(v.edges) < successors {
		v.edges = append(v.edges, e.matchLabel(v, nil))
	}
}

func (e *encoder) matchLabel(v *value, name *rule.Var) *term.Term {
	if name == nil {
		return e.someBlock(fmt.Sprintf("successor %d of %s", len(v.edges), v.name), v.inst.In)
	}
	if _, bound := e.names[name]; !bound {
		var preds []*rule.Var
		for _, line := range e.lines {
			if line.Op.IsTerminator() && slices.ContainsFunc(line.Labels, func(l rule.Label) bool { return l.Block.Var == name }) {
				preds = append(preds, line.In)
			}
		}
		e.names[name] = e.blockSymbol(e.someBlock(valueName(name), preds...))
	}
	return e.names[name].term
}

// requireValidCases says that the cases of a switch are distinct constants of its type.
func (e *encoder) requireValidCases(v *value) {
	for i := 1; v.inst.Op == ir.OpSwitch && i < len(v.operands); i++ {
		e.require(e.Truth(v.operands[i].typ == v.operands[0].typ))
		for _, other := range v.operands[1:i] {
			e.require(e.Differ(e.caseNumber(v.operands[i]), e.caseNumber(other)))
		}
	}
}

func (e *encoder) caseNumber(v *value) *term.Term {
	if v.bits == nil && v.form != eitherForm {
		notCovered("the case %s is not known to be a constant", v.name)
	}
	return v.on(e.Source).Lanes[0].Bits
}

// terminatorOf returns the last line of one of the pattern's blocks, or nil.
func (e *encoder) terminatorOf(block int) *value {
	v := e.root
	if block > 0 {
		lines := e.blocks[block].Lines
		v = e.names[lines[len(lines)-1].Result].value
	}
	if !v.inst.Op.IsTerminator() {
		return nil
	}
	return v
}

func (e *encoder) hasEdge(from int, to *term.Term) *term.Term {
	found := e.False
	if v := e.terminatorOf(from); v != nil {
		for _, number := range v.edges {
			found = e.Or(found, e.Eq(number, to))
		}
	}
	return found
}

// agree returns whether the phis of a block take the same values from two others.
func (e *encoder) agree(block, a, b *term.Term) *term.Term {
	return e.Eq(e.Call("phis", blockBits, block, a), e.Call("phis", blockBits, block, b))
}

func (e *encoder) startsWith(block *term.Term, opcode string) *term.Term {
	return e.Call("starts with "+opcode, term.Bool, block)
}

// restOf returns the instructions that a block's `...` stands for.
func (e *encoder) restOf(block int) []*value {
	b := e.blocks[block]
	if _, made := e.rests[block]; !made && b.Rest != nil {
		e.rests[block] = []*value{}
		for i := range e.decide("how many more lines has "+b.At.String(), maxUnwrittenLines+1) {
			v := &value{form: unwrittenForm, name: fmt.Sprintf("instruction %d of %s", i+1, blockName(b.Var)), class: noClass, typ: ir.Void}
			v.harmless, v.compute = e.unknown(v.name, v.name+" is speculatable", term.Bool), always(&symbolic.Value{Type: ir.Void})
			e.rests[block] = append(e.rests[block], v)
		}
	}
	return e.rests[block]
}

// destination returns where a br or a switch goes on a number.
func (e *encoder) destination(branch *value, number *term.Term) *term.Term {
	if branch.inst.Op == ir.OpBr {
		return e.If(e.Is(number, 1), branch.edges[0], branch.edges[1])
	}
	to := branch.edges[0]
	for i, v := range branch.operands[1:] {
		to = e.If(e.Eq(number, e.caseNumber(v)), branch.edges[i+1], to)
	}
	return to
}

var blockWords = []string{"block_of", "successors", "cases", "destination", "terminator", "predecessors", "instructions", "first_instruction", "taken_from", "is_speculatable"}

func (a *application) onBlocks(word string, args []symbol) (symbol, bool) {
	first, last := args[0], args[len(args)-1]
	switch {
	case word == "case_of" && first.kind == native.Value && last.kind == native.Block:
		return symbol{kind: native.SwitchCase, defined: a.True, value: first.value, term: last.term}, true
	case word == "case_value" && first.kind == native.SwitchCase:
		return a.valueSymbol(first.value), true
	case word == "case_block" && first.kind == native.SwitchCase:
		return a.blockSymbol(first.term), true
	case word == "concat" && first.kind.Elem() != nil:
		first.items = slices.Concat(first.items, last.items)
		return first, true
	case word == "first_of_range" && first.kind == native.SwitchCase.List():
		return a.firstOfRange(first.items), true
	case !slices.Contains(blockWords, word):
		return symbol{}, false
	case !a.exits:
		notCovered("%s asks about blocks, and the root is no terminator", a.node.Entry.Name)
	case first.kind == native.Value:
		return a.onInstruction(word, first.value, last), true
	case word == "first_instruction":
		if block, known := a.indexOf(first.term); known && block > 0 && a.terminatorOf(block) != nil && len(a.restOf(block)) > 0 {
			a.promise(a.Not(a.startsWith(first.term, a.terminatorOf(block).inst.Op.String())))
		}
		return a.valueSymbol(&value{form: unwrittenForm, name: fmt.Sprint("#first", first.term.ID), class: noClass, typ: ir.Void, starts: first.term}), true
	case word == "taken_from":
		return a.takenFrom(first.term, last.term), true
	}
	block, known := a.indexOf(first.term)
	switch {
	case known && word == "predecessors" && block == 0:
		return a.entries(), true
	case known && word == "predecessors" && !a.blocks[block].AnyPreds:
		return a.predecessors(block), true
	case known && word == "terminator" && a.terminatorOf(block) != nil:
		return a.valueSymbol(a.terminatorOf(block)), true
	case known && word == "instructions" && block > 0:
		return a.instructions(block), true
	}
	notCovered("%s asks about a block that the pattern does not show", a.node.Entry.Name)
	return symbol{}, false
}

func (a *application) onInstruction(word string, v *value, last symbol) symbol {
	switch isBranch := v.form == matchedForm && v.inst.Op.IsTerminator(); {
	case word == "is_speculatable" && v.harmless != nil && !a.usesMemory():
		return a.boolean(v.harmless)
	case word == "block_of" && (v == a.root || v.form == matchedForm && v.inst.In != nil):
		return a.blockSymbol(a.blockNumber(max(a.blockIndex(v.inst.In), 0)))
	case word == "successors" && isBranch:
		return a.blockList(v.edges)
	case word == "cases" && isBranch:
		list := symbol{kind: native.SwitchCase.List(), defined: a.True}
		for i := 1; i < len(v.operands); i++ {
			list.items = append(list.items, symbol{kind: native.SwitchCase, defined: a.True, value: v.operands[i], term: v.edges[i]})
		}
		return list
	case word == "destination" && isBranch:
		if len(v.edges) == 0 || len(v.operands) == 0 || v.operands[0].typ.Bits != last.term.Width {
			return a.undefined()
		}
		return a.blockSymbol(a.destination(v, last.term))
	}
	notCovered("%s asks about an instruction that the pattern does not show", a.node.Entry.Name)
	return symbol{}
}

// entries returns the predecessors of the root's block. Control has come from one of them, if there are any.
func (a *application) entries() symbol {
	var numbers []*term.Term
	came := a.False
	for i := range a.decide("how many predecessors has the root's block", maxEntries+1) {
		numbers = append(numbers, a.Var(fmt.Sprint("#entry", i), blockBits))
		came = a.Or(came, a.Eq(numbers[i], a.Var("#came from", blockBits)))
	}
	a.promise(a.Or(came, a.Truth(numbers == nil)))
	return a.blockList(numbers)
}

func (a *application) predecessors(block int) symbol {
	var numbers []*term.Term
	for from := range a.blocks {
		for _, to := range a.terminatorOf(from).edges {
			if a.split(a.Is(to, block)) {
				numbers = append(numbers, a.blockNumber(from))
			}
		}
	}
	return a.blockList(numbers)
}

func (a *application) instructions(block int) symbol {
	b := a.blocks[block]
	var values []*value
	for _, line := range b.Lines[:len(b.Lines)-1] {
		if line.Op != ir.OpPhi {
			values = append(values, a.names[line.Result].value)
		}
	}
	if len(values) > 0 && len(values)+len(a.restOf(block)) > 1 {
		notCovered("the order of the instructions of %s is not known", blockName(b.Var))
	}
	return a.valueList(append(values, a.restOf(block)...))
}

// takenFrom returns any block, but one that the root goes to if it is asked about the way that control came.
func (a *application) takenFrom(pred, block *term.Term) symbol {
	taken := a.someBlock("the block that " + a.node.Entry.Name + " gives")
	if root := a.root; root.inst.Op.IsTerminator() && len(root.edges) > 0 && len(root.operands) > 0 {
		tested, asked := a.analysed(root.operands[0]).Lanes[0], a.And(a.Is(block, 0), a.Eq(pred, a.Var("#came from", blockBits)))
		a.promise(a.Implies(asked, a.Or(tested.Poison, a.Eq(taken, a.destination(root, tested.Bits)))))
	}
	return a.blockSymbol(taken)
}

// firstOfRange returns a case from which all of them are less far than their number.
func (a *application) firstOfRange(cases []symbol) symbol {
	result := a.undefined()
	for _, first := range cases {
		least, holds := a.caseNumber(first.value), a.True
		for _, other := range cases {
			number := a.caseNumber(other.value)
			if number.Width != least.Width {
				return a.undefined()
			}
			holds = a.And(holds, a.AtMost(a.ZExt(a.Minus(number, least), least.Width+intBits), a.Int(least.Width+intBits, len(cases)-1)))
		}
		result = a.choose(a.And(holds, a.Fresh(term.Bool)), a.valueSymbol(first.value), result)
	}
	return result
}
