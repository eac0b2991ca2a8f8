// The assembly of the output from the input and the text of changed functions.

package ir

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/diag"
)

// additions is what one function's new text needs from the rest of the module.
// Its new metadata is numbered from 0, and gets its place in the module's numbering
// only when the functions are written in order.
type additions struct {
	declarations []*Global // may list one several times
	nodes        []Metadata
	nodeIndex    map[Metadata]int
	holes        []hole
	bodyEnd      int         // where the function's text ends and that of its new nodes starts
	blockNumbers map[int]int // old to new, where they differ
}

// A hole is a place in a function's text where the number of a new node belongs.
type hole struct{ offset, node int }

func (a *additions) declare(g *Global) {
	if n := len(a.declarations); n == 0 || a.declarations[n-1] != g {
		a.declarations = append(a.declarations, g)
	}
}

func (a *additions) referTo(md Metadata, offset int) {
	index, ok := a.nodeIndex[md]
	if !ok {
		if a.nodeIndex == nil {
			a.nodeIndex = make(map[Metadata]int)
		}
		index = len(a.nodes)
		a.nodeIndex[md], a.nodes = index, append(a.nodes, md)
	}
	a.holes = append(a.holes, hole{offset, index})
}

// finishAdditions appends the definitions of the new nodes that the function mentions,
// and notes which of its blocks have new numbers.
func (p *functionPrinter) finishAdditions() {
	a := p.extras
	for i := 0; i < len(a.nodes); i++ { // printing a node can add more
		p.metadata(a.nodes[i])
		p.str(" = ")
		p.node(a.nodes[i].content())
		p.str(p.f.Module.newline)
	}
	a.nodeIndex = nil
	for id, r := range p.names.blocks {
		if b := p.f.Blocks[id]; r.changed && b.Name == "" && b.state&ownsName != 0 {
			if a.blockNumbers == nil {
				a.blockNumbers = make(map[int]int)
			}
			a.blockNumbers[int(b.number)] = r.number
		}
	}
}

func (m *Module) write(w io.Writer, results []result) error {
	changed := slices.ContainsFunc(results, func(r result) bool { return r.changed })
	if !changed || !m.marks.useListOrder.Load() && !m.marks.blockAddress.Load() {
		return m.assemble(w, results)
	}
	var draft bytes.Buffer
	if err := m.assemble(&draft, results); err != nil {
		return err
	}
	return m.mendReferences(w, draft.String(), results)
}

// opaqueMarker makes LLVM 15 and 16, which go by the first pointer type in a file, read
// typed pointers as ptr. Without it they would refuse the ptr in new text.
const opaqueMarker = "%rewrite.opaque_pointers = type ptr"

func (m *Module) assemble(w io.Writer, results []result) error {
	declarations, err := m.declarations(results)
	if err != nil {
		return err
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, min(len(m.src), 1<<19))
	copied := 0
	copyTo := func(offset int32) {
		out.Write(m.bytes[copied:offset])
		copied = int(offset)
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.text != nil }) && m.dialect().typedPointers {
		copyTo(int32(m.preambleEnd))
		out.WriteString(m.newline + opaqueMarker + m.newline)
	}

	var nodes bytes.Buffer
	firstNode := m.metadata.next
	for i := range results {
		r := &results[i]
		if r.text == nil {
			continue
		}
		copyTo(m.functions[i].start)
		copied = int(m.functions[i].end)
		r.fill(out, 0, r.bodyEnd, firstNode)
		r.fill(&nodes, r.bodyEnd, len(r.text), firstNode)
		firstNode += len(r.nodes)
	}
	copyTo(int32(len(m.src)))
	if len(declarations)+nodes.Len() > 0 {
		if !strings.HasSuffix(m.src, "\n") {
			out.WriteString(m.newline)
		}
		out.Write(nodes.Bytes())
		if len(declarations) > 0 {
			out.WriteString(m.newline)
			out.Write(declarations)
		}
	}
	return out.Flush()
}

// declarations returns the text of the globals that the new code uses and the input lacks, each once, in file order.
func (m *Module) declarations(results []result) (text []byte, _ error) {
	declared := make(map[string]*Global)
	for i := range results {
		for _, g := range results[i].declarations {
			if first := declared[g.Value.Name]; first == nil {
				declared[g.Value.Name] = g
				text = append(text, strings.ReplaceAll(g.text+"\n", "\n", m.newline)...)
			} else if difference := g.differsFrom(first); difference != "" {
				return nil, diag.At(m.Name, m.src, int(m.functions[i].start), "one name cannot stand for two things, but new code here uses @%s with %s", g.Value.Name, difference)
			}
		}
	}
	return text, nil
}

// fill writes part of r's text, with the numbers of new nodes in its holes.
func (r *result) fill(w io.Writer, start, end, firstNode int) {
	for ; len(r.holes) > 0 && r.holes[0].offset <= end; r.holes = r.holes[1:] {
		w.Write(r.text[start:r.holes[0].offset])
		io.WriteString(w, strconv.Itoa(firstNode+r.holes[0].node))
		start = r.holes[0].offset
	}
	w.Write(r.text[start:end])
}

// mendReferences copies the draft to w, correcting what reaches into changed functions from
// outside: it renumbers the blocks in blockaddress constants, and drops uselistorder
// directives, which must list every use.
func (m *Module) mendReferences(w io.Writer, draft string, results []result) (err error) {
	defer catch(&err)
	blockNumbers := make(map[string]map[int]int)
	for i := range results {
		if numbers := results[i].blockNumbers; numbers != nil {
			blockNumbers[m.functions[i].Value.Name] = numbers
		}
	}
	out, copied := make([]byte, 0, len(draft)), 0
	l := lexer{file: m.Name, src: draft, whole: draft, marks: &m.marks}
	if len(blockNumbers) > 0 || m.marks.useListOrder.Load() {
		l.seek(0)
	}
	for l.tok != tokEOF {
		switch {
		case l.atUseListOrder():
			out = append(out, draft[copied:l.start]...)
			l.skipUseListOrder()
			copied = l.prevEnd
		case l.acceptWord("blockaddress") && l.accept('(') && l.tok == tokGlobal:
			numbers := blockNumbers[canonicalName(l.take(tokGlobal, ""))]
			l.accept(',')
			if number, ok := numbers[parseNumber(l.text)]; ok && l.tok == tokLocal {
				out = fmt.Appendf(out, "%s%%%d", draft[copied:l.start], number)
				copied = l.end
			}
		default:
			l.next()
		}
	}
	_, err = w.Write(append(out, draft[copied:]...))
	return err
}
