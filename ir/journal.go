// The journal of a function's changes, from which traces and explanations are written.

package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Journal describes a function's changes with the names that the output will have.
//
// Those names are known only after the last change, since a later one can renumber a value or
// take its name. So the text that a Journal gives is a draft, which has a placeholder for each
// local. Finish returns the function that fills them in.
type Journal struct {
	f        *Function
	drafting bool

	locals []local       // by the number of their placeholder
	number map[local]int // the inverse
	heirs  map[*Value]*Value

	texts   map[*Value]string // of each instruction that is not wide, as of its last change
	changes map[*Value]*change
	changed []*Value // the keys of changes, in order
}

// A change is what one call of Record has done to an instruction.
type change struct {
	moved         bool
	before, after []string // the operands that were replaced in a wide instruction
}

// isWide reports whether v has too many operands to be shown in full at every change:
// replacing each entry of a phi in turn would then print text that grows with the square.
func isWide(v *Value) bool {
	const widest = 32
	return len(v.operands) > widest || len(v.Successors()) > widest
}

// StartJournal starts a journal of f. It has no effect on the output.
func (f *Function) StartJournal() *Journal {
	f.journal = &Journal{f: f, number: map[local]int{}, heirs: map[*Value]*Value{}}
	return f.journal
}

// SetDrafting says whether the String and Ref methods of the function's locals return drafts.
func (j *Journal) SetDrafting(on bool) { j.drafting = on }

// Record calls edit and returns a draft of each instruction that it changed, moved, erased or made,
// as it was before and as it is after. Those among first lead the former list.
// Once Record has been called, every later change to the function must be made through it.
func (j *Journal) Record(edit func(), first ...*Value) (before, after []string) {
	if j.texts == nil {
		j.texts = map[*Value]string{}
		for v := range j.f.Instructions() {
			j.remember(v)
		}
	}
	j.changes, j.changed = map[*Value]*change{}, j.changed[:0]
	flow := j.f.CFGVersion
	edit()
	old := map[*Value]string{}
	var remaining []*Value
	for _, v := range j.changed {
		was, is := j.describe(v, j.changes[v])
		if was != is || j.changes[v].moved || isWide(v) {
			if old[v] = was; is != "" {
				after, remaining = append(after, is), append(remaining, v)
			}
		}
	}
	if j.f.CFGVersion != flow {
		after = j.underLabels(remaining, after)
	}
	for _, v := range slices.Concat(first, j.changed) {
		if old[v] != "" {
			before, old[v] = append(before, old[v]), ""
		}
	}
	j.changes = nil
	return before, after
}

// underLabels sorts the drafts of instructions as the output will, and starts each block with its label.
func (j *Journal) underLabels(instructions []*Value, drafts []string) (lines []string) {
	inBlock := map[*Block][]int{}
	for i, v := range instructions {
		inBlock[v.Block] = append(inBlock[v.Block], i)
	}
	if len(inBlock) < 2 {
		return drafts
	}
	for i, v := range instructions {
		if inBlock[v.Block][0] != i || inBlock[v.Block.Prev()] != nil {
			continue
		}
		for b := v.Block; inBlock[b] != nil; b = b.next {
			p := j.printer()
			p.blockName(b)
			lines = append(lines, string(p.buf)+":")
			for _, k := range slices.SortedFunc(slices.Values(inBlock[b]), func(x, y int) int { return cmp.Compare(instructions[x].order, instructions[y].order) }) {
				lines = append(lines, drafts[k])
			}
		}
	}
	return lines
}

// describe returns v's text before and after a change, or "" for when it did not exist.
func (j *Journal) describe(v *Value, c *change) (was, is string) {
	was, existed := j.texts[v]
	if existed && was == "" { // it was wide
		if v.Erased() {
			return j.draft(v), ""
		}
		j.remember(v)
		return j.excerpt(v, c.before), j.excerpt(v, c.after)
	}
	if v.Erased() {
		return was, ""
	}
	j.remember(v)
	return was, j.draft(v)
}

func (j *Journal) remember(v *Value) {
	if j.texts[v] = ""; !isWide(v) {
		j.texts[v] = j.draft(v)
	}
}

func (j *Journal) printer() *printer { return &printer{f: j.f, journal: j} }

func (j *Journal) draft(v *Value) string {
	p := j.printer()
	p.instruction(v)
	return string(p.buf)
}

// excerpt shows a wide instruction by some of its operands: %p = phi ..., [ %x, %left ], ...
func (j *Journal) excerpt(v *Value, operands []string) string {
	p := j.printer()
	p.result(v)
	p.opcode(v)
	if len(operands) == 0 {
		return string(p.buf) + " ..."
	}
	return fmt.Sprintf("%s ..., %s, ...", p.buf, strings.Join(operands, ", "))
}

// operand returns a draft of value as operand i of v.
func (j *Journal) operand(v *Value, i int, value *Value) string {
	p := j.printer()
	if v.Op == OpPhi {
		p.incoming(value, v.IncomingBlock(i))
	} else {
		p.typed(value)
	}
	return string(p.buf)
}

// journalOf returns the journal that v's function keeps, or nil.
func journalOf(v *Value) *Journal {
	if f := v.Func(); f != nil {
		return f.journal
	}
	return nil
}

// messagePrinter returns the printer for String and Ref, given a journal or nil.
func (j *Journal) messagePrinter() printer {
	if j == nil || !j.drafting {
		return printer{}
	}
	return *j.printer()
}

// note returns the entry for a change to v.
func (j *Journal) note(v *Value) *change {
	c := j.changes[v]
	if c == nil {
		if c = new(change); j.changes != nil {
			j.changes[v], j.changed = c, append(j.changed, v)
		}
	}
	return c
}

// noteOperand records that operand i of v is no longer old.
func (j *Journal) noteOperand(v *Value, i int, old *Value) {
	if j.heirs[old] == v.Operand(i) {
		return // the new operand has the old one's name, so v reads as before
	}
	if c := j.note(v); isWide(v) && j.changes != nil {
		c.before, c.after = append(c.before, j.operand(v, i, old)), append(c.after, j.operand(v, i, v.Operand(i)))
	}
}

// placeholderMark stands on both sides of a placeholder's number.
const placeholderMark = "\x00\x01"

func (p *printer) placeholder(l local) {
	j := p.journal
	number, ok := j.number[l]
	if !ok {
		number = len(j.locals)
		j.number[l], j.locals = number, append(j.locals, l)
	}
	p.str(placeholderMark)
	p.int(int64(number))
	p.str(placeholderMark)
}

// Finish ends the journal, after the last change, and returns a function that fills in a draft.
// A value that is not in the output keeps its own name. If that is a number, or the output gives
// it to another value, it is shown as %old.NAME.
func (j *Journal) Finish() func(draft string) string {
	j.f.journal = nil
	names := j.finalNames()
	return func(draft string) string {
		parts := strings.Split(draft, placeholderMark)
		for i := 1; i < len(parts); i += 2 {
			if n := parseNumber(parts[i]); n >= 0 && n < len(names) {
				parts[i] = names[n]
			}
		}
		return strings.Join(parts, "")
	}
}

// finalNames returns the name for each placeholder.
func (j *Journal) finalNames() []string {
	if len(j.locals) == 0 {
		return nil
	}
	var p printer
	p.names.assignForOutput(j.f, j.f.printOrder())
	spell := func(l local) string {
		if p.buf = p.buf[:0]; l.value != nil {
			p.valueName(l.value)
		} else {
			p.blockName(l.block)
		}
		return string(p.buf)
	}
	chosen, taken := map[local]string{}, map[string]int{}
	keep := func(l local) { chosen[l] = spell(l); taken[chosen[l]] = 0 }
	for _, param := range j.f.Params {
		keep(local{value: param})
	}
	for _, b := range j.f.Blocks {
		keep(local{block: b})
		for v := b.first; v != nil; v = v.next {
			if v.Type != Void {
				keep(local{value: v})
			}
		}
	}
	p.names = namer{}
	names := make([]string, len(j.locals))
	for i, l := range j.locals {
		if l.value != nil {
			l.value = j.lastHeir(l.value)
		}
		if chosen[l] == "" {
			name := spell(l)
			if _, clash := taken[name]; clash || parseNumber(name) >= 0 {
				name = freshName("old."+name, taken)
			}
			chosen[l], taken[name] = name, 0
		}
		names[i] = chosen[l]
	}
	return names
}

// lastHeir follows v's name from each erased value to the one that took it.
func (j *Journal) lastHeir(v *Value) *Value {
	last := v
	for last.Erased() && j.heirs[last] != nil {
		last = j.heirs[last]
	}
	for v != last { // shorten the chain, which may be long
		next := j.heirs[v]
		j.heirs[v], v = last, next
	}
	return last
}
