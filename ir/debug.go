// Debug records. "#dbg_value(...)" and "call void @llvm.dbg.value(...)" are both read as
// an OpDebug instruction, and written in the form that the module uses.

package ir

import (
	"slices"
	"strconv"
	"strings"
)

// A DebugKind says what a debug record describes.
type DebugKind uint8

// The kinds of debug record.
const (
	DebugValue        DebugKind = iota // the variable has this value from here on
	DebugDeclare                       // the variable lives at this address
	DebugAssign                        // like DebugValue, and tied to the stores that have AssignID
	DebugLabel                         // a source label is here
	DebugDeclareValue                  // the variable has this value throughout
	DebugAddr                          // llvm.dbg.addr of LLVM 15 and 16: the variable is at this address from here on
)

var debugKindNames = [...]string{"value", "declare", "assign", "label", "declare_value", "addr"}

// Debug is the content of an OpDebug instruction.
//
// The instruction's operands are the locations: one, any number with ArgList, or none for a
// label. A DebugAssign has the address as a further, last operand. An empty location (!{})
// is an OpMetadata operand. The source position is the instruction's "dbg" metadata.
type Debug struct {
	Kind              DebugKind
	ArgList           bool     // the locations are written as !DIArgList(...)
	Variable          Metadata // or the label
	Expression        Metadata
	AssignID          Metadata // DebugAssign
	AddressExpression Metadata // DebugAssign
}

// NewDebug returns a detached debug record at the given source position.
func (f *Function) NewDebug(d Debug, position Metadata, operands ...*Value) *Value {
	v := f.NewInstruction(OpDebug, Void, operands...)
	v.extra = f.arena.extras.one()
	v.extra.debug = f.arena.debugs.one()
	*v.extra.debug = d
	if !position.IsNone() {
		v.attachments = f.arena.attachments.many(1)
		v.attachments[0] = Attachment{"dbg", position}
	}
	return v
}

// Debug returns the content of an OpDebug instruction.
func (v *Value) Debug() Debug { return *v.extra.debug }

// SetDebug replaces the content of an OpDebug instruction with one that suits the same operands.
func (v *Value) SetDebug(d Debug) {
	v.extra.debug = &d
	v.changed()
}

// An Expression is the content of a !DIExpression.
type Expression []Operation

// An Operation is one step of an Expression, such as DW_OP_plus_uconst with its argument.
type Operation struct {
	Name string
	Args []uint64
}

const fragmentOperation = "DW_OP_LLVM_fragment"

// encodings are the DWARF base type encodings, by number, that DW_OP_LLVM_convert takes.
var encodings = [...]string{
	1: "DW_ATE_address", "DW_ATE_boolean", "DW_ATE_complex_float", "DW_ATE_float",
	"DW_ATE_signed", "DW_ATE_signed_char", "DW_ATE_unsigned", "DW_ATE_unsigned_char",
}

// Expression returns the operations of a !DIExpression.
// It fails on other metadata, and on an expression that does not start with a named operation.
func (md Metadata) Expression() (Expression, bool) {
	if md.Kind() != "DIExpression" {
		return nil, false
	}
	var e Expression
	for _, operand := range md.content().operands {
		word, _ := operand.Text()
		if strings.HasPrefix(word, "DW_OP_") {
			e = append(e, Operation{Name: word})
			continue
		}
		arg, err := strconv.ParseUint(word, 10, 64)
		if i := slices.Index(encodings[:], word); i > 0 {
			arg, err = uint64(i), nil
		}
		if err != nil || len(e) == 0 {
			return nil, false
		}
		e[len(e)-1].Args = append(e[len(e)-1].Args, arg)
	}
	return e, true
}

var emptyExpression = newMetadata(&content{form: formRecord, text: "DIExpression"})

// Metadata returns e as a !DIExpression.
func (e Expression) Metadata() Metadata {
	if len(e) == 0 {
		return emptyExpression
	}
	c := &content{form: formRecord, text: "DIExpression"}
	for _, op := range e {
		c.operands = append(c.operands, wordMetadata(op.Name))
		for i, arg := range op.Args {
			word := strconv.FormatUint(arg, 10)
			if op.Name == "DW_OP_LLVM_convert" && i == 1 && 0 < arg && arg < uint64(len(encodings)) {
				word = encodings[arg]
			}
			c.operands = append(c.operands, wordMetadata(word))
		}
	}
	return newMetadata(c)
}

// Fragment returns the bits of the variable that e describes, if it describes only a part.
func (e Expression) Fragment() (offset, size uint64, ok bool) {
	if n := len(e); n > 0 && e[n-1].Name == fragmentOperation && len(e[n-1].Args) == 2 {
		return e[n-1].Args[0], e[n-1].Args[1], true
	}
	return 0, 0, false
}

// WithoutFragment returns e less its fragment.
func (e Expression) WithoutFragment() Expression {
	if _, _, ok := e.Fragment(); ok {
		e = e[:len(e)-1]
	}
	return slices.Clip(e)
}

// WithFragment returns e with its fragment replaced. The offset is in bits from the variable's start.
func (e Expression) WithFragment(offset, size uint64) Expression {
	return append(e.WithoutFragment(), Operation{fragmentOperation, []uint64{offset, size}})
}
