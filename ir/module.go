// Modules: the index of a file, and what can be asked of it.

package ir

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/rewrite/rewrite/internal/diag"
)

// A Module is an indexed file of IR.
type Module struct {
	Name   string // the file's name, for messages
	Triple string
	Layout *Layout

	bytes         []byte
	src           string // the same memory
	newline       string
	layoutText    string
	codeSpace     int // the address space of functions
	preambleEnd   int // where the target and source_filename lines end
	types         map[string]*Type
	globals       map[string]*Global
	mentioned     map[string]bool // the globals that unknown text at the top level names, and so may define
	globalList    []*Global
	functions     []*Global // the definitions
	attrGroups    map[int][]extent
	metadata      metadataIndex
	namedMetadata map[string][]int

	// These are complete only when every entity has been parsed.
	marks   marks
	unknown unknownSyntax

	snippets              sync.Map // by snippetKey
	parsers               sync.Pool
	addressed             addressedBlocks
	lineStarts            func() []int32
	dialect               func() dialect
	semanticInterposition func() bool
	hasNewerFloats        func() bool
}

// Parse indexes the module in src, which must not be changed afterwards.
// It reads function bodies and the headers of globals no further than to find their ends:
// Transform reports the faults in those. Errors give the position and the line.
func Parse(name string, src []byte) (*Module, error) {
	src = bytes.TrimPrefix(src, []byte("\ufeff")) // LLVM does not read a byte-order mark
	m := &Module{
		Name:          name,
		src:           unsafe.String(unsafe.SliceData(src), len(src)),
		bytes:         src,
		newline:       "\n",
		types:         make(map[string]*Type),
		globals:       make(map[string]*Global, min(len(src)/2048, 1<<13)), // growing it would hash long names again
		mentioned:     make(map[string]bool),
		attrGroups:    make(map[int][]extent),
		namedMetadata: make(map[string][]int),
	}
	if len(src) > MaxFileSize {
		return nil, diag.At(name, "", 0, "the file is larger than %d bytes", MaxFileSize)
	}
	if strings.HasPrefix(m.src, "BC\xc0\xde") || strings.HasPrefix(m.src, "\xde\xc0\x17\x0b") {
		return nil, diag.At(name, "", 0, "this is LLVM bitcode; convert it to text with llvm-dis")
	}
	if err := diag.CheckEncoding(name, m.src); err != nil {
		return nil, err
	}
	if strings.HasSuffix(m.src[:lineEnd(m.src, 0)], "\r") {
		m.newline = "\r\n"
	}
	m.lineStarts = sync.OnceValue(m.findLineStarts)
	m.dialect = sync.OnceValue(m.findDialect)
	m.hasNewerFloats = sync.OnceValue(m.findNewerFloats)
	m.semanticInterposition = sync.OnceValue(func() bool { return m.flag("SemanticInterposition") != 0 })
	if err := m.setLayout(""); err != nil {
		return nil, err
	}
	if err := m.scan(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Module) setLayout(text string) (err error) {
	m.layoutText = text
	m.codeSpace, _ = namedAddrSpace(text, "P")
	m.Layout, err = ParseLayout(text)
	return err
}

// withParser lends read a parser that is open between two offsets.
func (m *Module) withParser(start, end int, read func(*parser)) (err error) {
	p, ok := m.parsers.Get().(*parser)
	if !ok {
		p = m.newParser()
	}
	defer m.parsers.Put(p)
	defer catch(&err)
	p.open(start, end)
	read(p)
	return nil
}

// lookup finds a global by its name, in any spelling that CanonicalName takes.
func (m *Module) lookup(name string) *Global {
	if g := m.globals[name]; g != nil {
		return g
	}
	return m.globals[CanonicalName(name)]
}

// Function parses a fresh copy of the named definition, which stays valid.
// Syntax that the reader does not know is an error here.
func (m *Module) Function(name string) (*Function, error) {
	g, p := m.lookup(name), m.newParser()
	if g != nil {
		if err := g.load(p); err != nil {
			return nil, err
		}
	}
	if g == nil || g.Kind != GlobalFunction || !g.Defined {
		return nil, fmt.Errorf("%s: no function @%s is defined", m.Name, name)
	}
	return p.parseFunction(g, new(arena))
}

// FunctionNames returns the names of the defined functions in file order.
func (m *Module) FunctionNames() []string {
	names := make([]string, len(m.functions))
	for i, g := range m.functions {
		names[i] = g.Value.Name
	}
	return names
}

// Global returns the address of the named global, or nil if there is none or its header cannot be read.
func (m *Module) Global(name string) *Value {
	var v *Value
	if g := m.lookup(name); g != nil {
		_ = m.withParser(0, 0, func(p *parser) { v = p.resolve(g) })
	}
	return v
}

// NamedMetadata returns the named tuple, such as "llvm.module.flags", or none.
func (m *Module) NamedMetadata(name string) Metadata {
	offsets := m.namedMetadata[name]
	if offsets == nil {
		return Metadata{}
	}
	all := &content{form: formTuple}
	for _, offset := range offsets {
		all.operands = append(all.operands, (&node{module: m, offset: int32(offset)}).parse().operands...)
	}
	return newMetadata(all)
}

// flag returns the integer value of a module flag, or 0.
func (m *Module) flag(name string) int64 {
	for _, flag := range m.NamedMetadata("llvm.module.flags").content().operands {
		if key, _ := flag.Operand(1).Text(); key == name {
			value, _ := flag.Operand(2).Int64()
			return value
		}
	}
	return 0
}

func (m *Module) newGlobal(kind GlobalKind, name string) *Global {
	all := new(struct {
		global Global
		value  Value
		extra  extra
	})
	all.extra.global = &all.global
	all.value.Op, all.value.Name, all.value.extra = OpGlobal, name, &all.extra
	all.global.Value, all.global.Kind, all.global.module = &all.value, kind, m
	return &all.global
}

// implicitFunction returns a function that the input calls but does not declare.
func (m *Module) implicitFunction(name string, t *Type) *Global {
	key := snippetKey{"callee", name, t}
	known, ok := m.snippets.Load(key)
	if !ok {
		g := m.newGlobal(GlobalFunction, name)
		g.Value.Type, g.ValueType, g.Linkage = PointerType(m.codeSpace), t, "external"
		g.recognise()
		known, _ = m.snippets.LoadOrStore(key, g)
	}
	return known.(*Global)
}

func (m *Module) findLineStarts() []int32 {
	var starts []int32
	for i := 0; i <= len(m.src); i = lineEnd(m.src, i) + 1 {
		starts = append(starts, int32(i))
	}
	return starts
}

func (m *Module) lineAt(offset int) int {
	line, _ := slices.BinarySearch(m.lineStarts(), int32(offset)+1)
	return line
}

// defaultAlign returns the alignment of a memory instruction that states none.
func (m *Module) defaultAlign(v *Value) int64 {
	switch v.Op {
	case OpAlloca:
		return m.Layout.PreferredAlign(v.Elem)
	case OpLoad:
		return m.Layout.ABIAlign(v.Type)
	case OpStore:
		return m.Layout.ABIAlign(v.Operand(0).Type)
	case OpCmpXchg, OpAtomicRMW:
		size := m.Layout.StoreSize(v.Operand(1).Type.withoutBytes())
		return max(size&-size, 1)
	}
	return 0
}
