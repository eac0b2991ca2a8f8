// Modules. The reader and writer behind these signatures are not written yet.

package ir

import (
	"errors"
	"io"
)

// A Module is an indexed file of IR.
type Module struct {
	Name   string // the file's name, for messages
	Triple string
	Layout *Layout
}

// TransformOptions configures Module.Transform.
type TransformOptions struct {
	Jobs    int  // workers; 0 for one per processor
	Reprint bool // print every function from its parsed form
}

type bodySource struct{}

var errNoReader = errors.New("ir: the reader is not written yet")

// Parse indexes the module in src, which must not be changed afterwards.
func Parse(name string, src []byte) (*Module, error) { return nil, errNoReader }

// ParseType parses a type that mentions no named struct.
func ParseType(text string) (*Type, error) { return nil, errNoReader }

// Transform parses each defined function, calls visit on it and writes the module to w.
// worker is below the number of jobs. A function is valid only until visit returns.
func (m *Module) Transform(w io.Writer, opts TransformOptions, visit func(worker int, f *Function) error) error {
	return errNoReader
}

// Function parses a fresh copy of the named definition, which stays valid.
func (m *Module) Function(name string) (*Function, error) { return nil, errNoReader }

// FunctionNames returns the names of the defined functions in file order.
func (m *Module) FunctionNames() []string { return nil }

// Global returns the address of the named global, or nil.
func (m *Module) Global(name string) *Value { return nil }

// NamedMetadata returns the named tuple, such as "llvm.module.flags", or none.
func (m *Module) NamedMetadata(name string) Metadata { return Metadata{} }

// LLVMVersion returns the oldest major version of LLVM, from 15 to 22, that the module may be meant for.
// New code must use nothing that this version cannot read.
func (m *Module) LLVMVersion() int { return 15 }

// Declare returns the function with the given name, which it declares if the module lacks it.
// An existing function keeps its own type: check Global().ValueType.
func (f *Function) Declare(name string, t *Type) *Value { return nil }

// String returns the text of an instruction, or the type and Ref of any other value.
func (v *Value) String() string { return v.Op.String() }

// Ref returns v as an operand without its type: %x, @g or 42.
func (v *Value) Ref() string { return "%" + v.Name }

// Ref returns b as an operand: %entry.
func (b *Block) Ref() string { return "%" + b.Name }

// String returns the definition, printed from its parsed form.
func (f *Function) String() string { return f.Name }

// String returns md as an operand: !5, !"text" or i32 1.
func (md Metadata) String() string { return "" }

func (m *Module) lineAt(int) int              { return 0 }
func (m *Module) defaultAlign(*Value) int64   { return 1 }
func (m *Module) semanticInterposition() bool { return false }
func (g *Global) parsedOperand() *Value       { return nil }
func (n *node) parse() *content               { return &noContent }
