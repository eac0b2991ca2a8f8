// The names and numbers that locals get in the output. The function itself is not changed,
// so printing it in the middle of a run has no effect on the result.

package ir

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A namer gives every local of a function a valid name, and keeps the input's wherever it can.
type namer struct {
	values, blocks []rename // by ID
	anyChanged     bool
	strays         []bool // by ID: merging took it out of the input's order; empty if nothing was merged

	keepGaps bool
	last     int      // the highest number given so far
	floating []*Value // numbered values that have moved, since the last that has not
	unnamed  []request
}

type rename struct {
	localName
	changed bool // the input spells it otherwise, or not at all
}

// A request asks for a fresh name that is like hint.
type request struct {
	slot *rename
	hint string
}

func resized[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// assignForOutput gives the locals of f the names that they have in the output.
func (n *namer) assignForOutput(f *Function, order []*Block) {
	if f.Version == 0 {
		*n = namer{values: n.values[:0], blocks: n.blocks[:0]}
		return
	}
	n.assign(f, order, f.body.hasGaps || f.Module.dialect().isModern())
}

// assign names the locals of f, whose blocks are printed in the given order.
// With keepGaps, numbers stay as they are and new values get names; otherwise numbers are closed up.
func (n *namer) assign(f *Function, order []*Block, keepGaps bool) {
	n.values, n.blocks = resized(n.values, f.NumValues()), resized(n.blocks, len(f.Blocks))
	n.anyChanged, n.keepGaps, n.last, n.unnamed = false, keepGaps, -1, n.unnamed[:0]
	n.strays = n.strays[:0]
	if f.flow.merged {
		n.findStrays(f, order)
	}
	for _, param := range f.Params {
		if param.Name == "" {
			n.last = int(param.number)
		}
	}
	for _, b := range order {
		n.visit(&n.blocks[b.ID], b.Name, b.number, b.state, "block")
		for v := b.first; v != nil; v = v.next {
			switch {
			case v.Type == Void:
			case keepGaps && v.Name == "" && v.state&ownsName != 0 && (v.state&renamed != 0 || n.hasMoved(v)):
				n.floating = append(n.floating, v)
			default:
				n.visit(&n.values[v.ID], v.Name, v.number, v.state, "t")
			}
		}
	}
	n.settleFloating(math.MaxInt)
	if len(n.unnamed) > 0 {
		n.invent(f)
	}
}

// findStrays marks the instructions that do not come between their neighbours of the input.
// The input's labels never change their order, so an instruction must lie between two of them.
func (n *namer) findStrays(f *Function, order []*Block) {
	n.strays, n.anyChanged = resized(n.strays, f.NumValues()), true
	var floor, ceiling int32
	for i, b := range order {
		if b.source.lead != 0 {
			floor, ceiling = b.source.lead, math.MaxInt32
			if next := slices.IndexFunc(order[i+1:], func(b *Block) bool { return b.source.lead != 0 }); next >= 0 {
				ceiling = order[i+1+next].source.lead
			}
		}
		for v := b.first; v != nil; v = v.next {
			if start := v.source.start; start < floor || start >= ceiling {
				n.strays[v.ID] = true
			} else if v.state&moved == 0 {
				floor = start
			}
		}
	}
}

func (n *namer) hasMoved(v *Value) bool {
	return v.state&moved != 0 || len(n.strays) > 0 && n.strays[v.ID]
}

func (n *namer) set(slot *rename, name localName) {
	*slot, n.anyChanged = rename{name, true}, true
}

func (n *namer) visit(slot *rename, name string, number int32, state state, fallback string) {
	owned := state&ownsName != 0
	switch {
	case name != "" && !owned:
		n.unnamed = append(n.unnamed, request{slot, name})
	case name != "":
		if state&renamed != 0 {
			n.set(slot, localName{name: name})
		}
	case !n.keepGaps:
		if n.last++; !owned || n.last != int(number) || state&renamed != 0 {
			n.set(slot, localName{number: n.last})
		}
	case !owned:
		n.unnamed = append(n.unnamed, request{slot, fallback})
	default:
		if len(n.floating) > 0 {
			n.settleFloating(int(number))
		}
		if state&implicit != 0 && int(number) != n.last+1 {
			n.set(slot, localName{number: int(number)})
		}
		n.last = int(number)
	}
}

// settleFloating lets moved values keep their numbers where these still rise, up to the limit.
func (n *namer) settleFloating(limit int) {
	for _, v := range n.floating {
		if number := int(v.number); n.last < number && number < limit {
			n.last = number
			n.set(&n.values[v.ID], localName{number: number})
		} else {
			n.unnamed = append(n.unnamed, request{&n.values[v.ID], "v" + strconv.Itoa(number)})
		}
	}
	n.floating = n.floating[:0]
}

// invent answers each request with its hint, or the hint and a number if that is taken.
func (n *namer) invent(f *Function) {
	taken := make(map[string]int, f.body.names+len(n.unnamed))
	reserve := func(name string, state state) {
		if name != "" && state&ownsName != 0 {
			taken[name] = 0
		}
	}
	for _, param := range f.Params {
		reserve(param.Name, param.state)
	}
	for _, b := range f.Blocks {
		reserve(b.Name, b.state)
		for v := b.first; v != nil; v = v.next {
			reserve(v.Name, v.state)
		}
	}
	for _, r := range n.unnamed {
		n.set(r.slot, localName{name: freshName(r.hint, taken)})
	}
}

// freshName returns a name like hint that is not among the keys of taken, and adds it.
// Each value of taken is the last suffix that was tried for that name.
func freshName(hint string, taken map[string]int) string {
	base := cleanHint(hint)
	first := spellName(base)
	name := first
	suffix, clash := taken[first]
	for clash {
		suffix++
		name = spellName(base + "." + strconv.Itoa(suffix))
		_, clash = taken[name]
	}
	taken[name], taken[first] = 0, suffix
	return name
}

// cleanHint returns the bytes of a name for a hint, which may be made of quoted names and more.
func cleanHint(hint string) string {
	const longest = 200 // LLVM refuses names of over 1024 bytes
	if !isBareName(hint) {
		hint = strings.ReplaceAll(unescape(strings.ReplaceAll(hint, `"`, "")), "\x00", "")
	}
	if hint == "" {
		return "t"
	}
	return hint[:min(len(hint), longest)]
}

// affects reports whether the text of v mentions a local whose name has changed.
func (n *namer) affects(v *Value) bool {
	if !n.anyChanged {
		return false
	}
	if n.values[v.ID].changed {
		return true
	}
	for i := range v.operands {
		if operand := v.operands[i].value; operand.Op.isLocal() && n.values[operand.ID].changed {
			return true
		}
	}
	return v.extra != nil && (n.anyBlock(v.extra.blocks) || v.Op == OpPhi && n.anyPred(v.extra.blocks))
}

// anyPred is anyBlock for the sources of edges, which a merge puts under another label.
func (n *namer) anyPred(preds []*Block) bool {
	return n.anyBlock(preds) || len(n.strays) > 0 && slices.ContainsFunc(preds, func(b *Block) bool { return b.state&moved != 0 })
}

func (n *namer) anyBlock(blocks []*Block) bool {
	return n.anyChanged && slices.ContainsFunc(blocks, func(b *Block) bool { return n.blocks[b.ID].changed })
}
