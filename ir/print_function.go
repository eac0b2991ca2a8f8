// The printing of a function. What has not changed is copied from the input with its
// comments and spacing, so that a diff shows only the rewrite.

package ir

import (
	"bytes"
	"slices"
	"strings"
)

// A functionPrinter prints one function at a time, reusing its memory.
type functionPrinter struct {
	printer
	src      string
	reprint  bool
	cursor   int      // where the text copied last ends in the input; -1 after other text
	comments []extent // not yet written
}

// String returns the definition with its body printed from the parsed form.
func (f *Function) String() string {
	var p functionPrinter
	p.function(f, true, nil)
	return string(p.buf)
}

// function appends the text of f. New metadata and callees are recorded in extras, if that is not nil.
func (p *functionPrinter) function(f *Function, reprint bool, extras *additions) {
	p.f, p.extras, p.src, p.reprint, p.comments = f, extras, f.Module.src, reprint, f.body.comments
	g, order := f.Global, f.printOrder()
	p.names.assignForOutput(f, order)

	size := int(g.end - g.start)
	p.buf, p.cursor = slices.Grow(p.buf, size+size/4), -1
	if reprint {
		p.comments = nil
		p.copy(int(g.start), int(g.bodyStart))
	} else {
		p.copy(int(g.start), int(f.Entry().source.lead))
	}
	for _, b := range order {
		p.label(b)
		for v := b.first; v != nil; v = v.next {
			p.statement(v)
		}
	}
	p.copyComments(f.body.tail)
	if reprint {
		p.str(f.Module.newline + "}")
		p.copy(f.body.end, int(g.end))
	} else {
		p.copyAfterBreak(f.body.tail, int(g.end), "")
	}
}

// printOrder returns the blocks in the order of the text.
func (f *Function) printOrder() []*Block {
	if f.flow.last == nil {
		return f.Blocks
	}
	order := make([]*Block, 0, len(f.Blocks))
	for b := f.Entry(); b != nil; b = b.next {
		order = append(order, b)
	}
	return order
}

func (p *functionPrinter) copy(start, end int) {
	p.str(p.src[start:end])
	p.cursor = end
}

// copyAfterBreak copies text that need not follow what it followed in the input.
// It starts a line if the text does not, since the line may now end in a comment.
func (p *functionPrinter) copyAfterBreak(start, end int, indent string) {
	if c := p.src[start]; start != p.cursor && c != '\n' && c != '\r' {
		p.newLine(indent)
		for start < end && isBlank(p.src[start]) {
			start++
		}
	}
	p.copy(start, end)
}

func (p *functionPrinter) newLine(indent string) {
	p.str(p.f.Module.newline)
	p.str(indent)
	p.cursor = -1
}

// copyComments writes the comments between instructions that start at or before offset.
func (p *functionPrinter) copyComments(offset int) {
	for len(p.comments) > 0 && p.comments[0].start <= offset {
		p.copyAfterBreak(p.comments[0].start, p.comments[0].end, "")
		p.comments = p.comments[1:]
	}
}

func (p *functionPrinter) statement(v *Value) {
	indent, s := "  ", v.source
	if s.start == 0 || p.reprint {
		if v.Op == OpDebug && !p.f.usesDebugCalls() {
			indent = "    "
		}
		p.newLine(indent)
		p.instruction(v)
		return
	}
	inPlace := !p.names.hasMoved(v)
	if inPlace {
		p.copyComments(int(s.lead) - 1)
	}
	if v.state&edited != 0 || p.names.affects(v) {
		p.copyAfterBreak(int(s.lead), int(s.start), indent)
		p.instruction(v)
		p.copy(int(s.end), int(s.trail))
	} else {
		p.copyAfterBreak(int(s.lead), int(s.trail), indent)
	}
	if inPlace {
		p.copyComments(int(s.trail))
	}
}

const predsComment = "; preds = "

func (p *functionPrinter) label(b *Block) {
	s, changed := b.source, int(b.ID) < len(p.names.blocks) && p.names.blocks[b.ID].changed
	isNew := s.lead == 0
	if !isNew {
		p.copyComments(int(s.lead) - 1)
	}
	switch {
	case s.start == 0 && !changed && (b.ID == 0 || !p.reprint): // the input has no label, and needs none
	case s.start == 0 || p.reprint:
		if b.ID > 0 {
			p.newLine("")
		}
		p.newLine("")
		p.labelText(b, true)
	default:
		trail := p.src[s.end:s.trail]
		stale := b.state&predsEdited != 0 || p.names.anyPred(b.Preds)
		if listsPreds := strings.Contains(trail, predsComment); changed || stale && listsPreds {
			p.copyAfterBreak(int(s.lead), int(s.start), "")
			if p.labelText(b, listsPreds); !listsPreds {
				p.str(trail)
			}
			p.cursor = int(s.trail)
		} else {
			p.copyAfterBreak(int(s.lead), int(s.trail), "")
		}
	}
	if !isNew {
		p.copyComments(int(max(s.lead, s.trail)))
	}
}

func (p *functionPrinter) labelText(b *Block, withPreds bool) {
	const commentColumn = 50
	start := len(p.buf)
	p.blockName(b)
	if p.char(':'); !withPreds || len(b.Preds) == 0 {
		return
	}
	p.buf = append(p.buf, padding[:max(commentColumn-(len(p.buf)-start), 1)]...)
	p.str(predsComment)
	for i, pred := range slices.Backward(b.Preds) { // LLVM lists the latest first
		p.comma(len(b.Preds) - 1 - i)
		p.blockRef(pred)
	}
}

var padding = bytes.Repeat([]byte{' '}, 50)
