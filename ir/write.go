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
	"sync"

	"github.com/rewrite/rewrite/internal/diag"
)

// A Draft is a destination that is thrown away if Transform fails, such as a temporary file.
// Transform writes to one while it works, and so need not keep the output in memory.
type Draft interface {
	io.Writer
	// TakeBack empties the draft and returns what it held.
	TakeBack() ([]byte, error)
}

// An assembler writes batches in file order.
type assembler struct {
	*Module
	w       io.Writer
	draft   Draft // w, if it is one
	results []result
	spare   chan []byte // the memory of written batches

	mutex       sync.Mutex
	out         *bufio.Writer // keeps its first error for Flush
	batches     []*batch      // not written yet
	copied      int           // how much of the input is dealt with
	needsMarker bool
	nodes       bytes.Buffer
	nextNode    int
}

func (m *Module) newAssembler(w io.Writer, batches []*batch, results []result) *assembler {
	a := &assembler{Module: m, w: w, results: results, spare: make(chan []byte, len(batches)), out: bufio.NewWriterSize(w, min(len(m.src), 1<<18)),
		batches: batches, needsMarker: m.hasTypedPointers(), nextNode: m.metadata.next}
	a.draft, _ = w.(Draft)
	return a
}

// accept takes a finished batch, and writes all whose turn has come unless another worker is doing so.
func (a *assembler) accept(b *batch, text []byte) {
	if a.draft == nil {
		b.text = bytes.Clone(text)
		return
	}
	isWriter := a.mutex.TryLock()
	if isWriter {
		defer a.mutex.Unlock()
	}
	if isWriter && a.batches[0] == b {
		a.writeNext(text)
	} else {
		select {
		case b.text = <-a.spare:
		default:
		}
		b.text = append(b.text[:0], text...)
		b.done.Store(true)
	}
	for isWriter && len(a.batches) > 0 && a.batches[0].done.Load() {
		waiting := a.batches[0]
		a.writeNext(waiting.text)
		a.spare <- waiting.text
		waiting.text = nil
	}
}

func (a *assembler) copyTo(offset int) {
	a.out.Write(a.bytes[a.copied:offset])
	a.copied = offset
}

// opaqueMarker makes LLVM 15 and 16, which go by the first pointer type in a file, read
// typed pointers as ptr. Without it they would refuse the ptr in new text.
const opaqueMarker = "%rewrite.opaque_pointers = type ptr"

// writeNext writes the first batch that is left, whose text is given.
func (a *assembler) writeNext(text []byte) {
	b := a.batches[0]
	a.batches = a.batches[1:]
	for i, g := range b.functions {
		r := &b.results[i]
		if r.start == r.end {
			continue
		}
		if a.needsMarker {
			a.copyTo(a.preambleEnd)
			a.out.WriteString(a.newline + opaqueMarker + a.newline)
			a.needsMarker = false
		}
		a.copyTo(int(g.start))
		a.copied = int(g.end)
		r.fill(a.out, text[:r.bodyEnd], r.start, a.nextNode)
		r.fill(&a.nodes, text[:r.end], r.bodyEnd, a.nextNode)
		a.nextNode += len(r.nodes)
	}
	if a.draft != nil && !a.needsMarker { // or else unchanged text would all be left to the end
		a.copyTo(int(b.functions[len(b.functions)-1].end))
	}
}

// finish completes the output, once every function has been read.
func (a *assembler) finish() error {
	declarations, err := a.declarations(a.results)
	if err != nil {
		return err
	}
	changed := slices.ContainsFunc(a.results, func(r result) bool { return r.changed })
	if !changed || !a.marks.useListOrder.Load() && !a.marks.blockAddress.Load() {
		return a.writeRest(declarations)
	}
	if a.draft == nil {
		a.draft = new(memoryDraft)
		a.out.Reset(a.draft)
	}
	if err := a.writeRest(declarations); err != nil {
		return err
	}
	text, err := a.draft.TakeBack()
	if err != nil {
		return err
	}
	return a.mendReferences(a.w, string(text), a.results)
}

type memoryDraft struct{ bytes.Buffer }

func (d *memoryDraft) TakeBack() ([]byte, error) { return d.Next(d.Len()), nil }

func (a *assembler) writeRest(declarations []byte) error {
	for len(a.batches) > 0 {
		a.writeNext(a.batches[0].text)
	}
	a.copyTo(len(a.src))
	if len(declarations)+a.nodes.Len() > 0 {
		if !strings.HasSuffix(a.src, "\n") {
			a.out.WriteString(a.newline)
		}
		a.out.Write(a.nodes.Bytes())
		if len(declarations) > 0 {
			a.out.WriteString(a.newline)
			a.out.Write(declarations)
		}
	}
	return a.out.Flush()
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

// fill writes text from start on, with the numbers of new nodes in r's holes.
func (r *result) fill(w io.Writer, text []byte, start, firstNode int) {
	for ; len(r.holes) > 0 && r.holes[0].offset <= len(text); r.holes = r.holes[1:] {
		w.Write(text[start:r.holes[0].offset])
		io.WriteString(w, strconv.Itoa(firstNode+r.holes[0].node))
		start = r.holes[0].offset
	}
	w.Write(text[start:])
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
