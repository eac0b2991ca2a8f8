// Metadata nodes, which are parsed when first looked into, and their attachment to instructions.

package ir

import (
	"slices"
	"strconv"
	"sync/atomic"
)

// Metadata is a node, a string, a constant or a field's plain value. The zero Metadata
// is none, or null, and every method accepts it. References to one numbered node
// are ==; strings and constants must be compared by content.
type Metadata struct{ n *node }

type node struct {
	module  *Module
	offset  int32 // of its text in the input; 0 for a new node
	number  int32 // -1 unless the input numbers it
	content atomic.Pointer[content]
}

type form uint8

const (
	formNone     form = iota // null, or malformed text
	formTuple                // !{...}
	formRecord               // !DIName(...)
	formString               // !"..." or a field's "..."
	formConstant             // i32 1
	formWord                 // a field's number, keyword or flags
)

type content struct {
	form     form
	distinct bool
	text     string // a record's kind, a string's bytes or a word
	source   string // the text of a node written in place
	constant *Value
	operands []Metadata
	names    []string // of a record's operands; empty strings where they have none
}

var noContent content

func (md Metadata) content() *content {
	if md.n == nil {
		return &noContent
	}
	return cached(&md.n.content, md.n.parse)
}

func newMetadata(c *content) Metadata {
	n := &node{number: -1}
	n.content.Store(c)
	return Metadata{n}
}

// IsNone reports whether md is absent or null.
func (md Metadata) IsNone() bool { return md.n == nil }

// IsTuple reports whether md is a node of the form !{...}.
func (md Metadata) IsTuple() bool { return md.content().form == formTuple }

// Kind returns the name of a specialised node, such as "DILocation", and otherwise "".
func (md Metadata) Kind() string {
	if c := md.content(); c.form == formRecord {
		return c.text
	}
	return ""
}

// NumOperands returns the number of a tuple's operands or of a specialised node's fields.
func (md Metadata) NumOperands() int { return len(md.content().operands) }

// Operand returns operand i, or none if there are not that many.
func (md Metadata) Operand(i int) Metadata {
	if operands := md.content().operands; i < len(operands) {
		return operands[i]
	}
	return Metadata{}
}

// Field returns the named field of a specialised node, or none if it is not written.
func (md Metadata) Field(name string) Metadata {
	c := md.content()
	if i := slices.Index(c.names, name); i >= 0 {
		return c.operands[i]
	}
	return Metadata{}
}

// Text returns the bytes of a string, or a field's plain value such as "DW_TAG_member" or "32".
func (md Metadata) Text() (string, bool) {
	if c := md.content(); c.form == formString || c.form == formWord {
		return c.text, true
	}
	return "", false
}

// Constant returns the constant that md wraps, or nil.
func (md Metadata) Constant() *Value { return md.content().constant }

// Int64 returns a field's number, or the signed value of an integer constant of at most 64 bits.
func (md Metadata) Int64() (int64, bool) {
	switch c := md.content(); c.form {
	case formWord:
		n, err := strconv.ParseInt(c.text, 10, 64)
		return n, err == nil
	case formConstant:
		if n, ok := c.constant.Int(); ok && n.Width() <= 64 {
			return n.Int64()
		}
	}
	return 0, false
}

// StringMetadata returns the metadata string !"s".
func StringMetadata(s string) Metadata { return newMetadata(&content{form: formString, text: s}) }

// ConstantMetadata wraps a constant for use in a tuple.
func ConstantMetadata(c *Value) Metadata {
	return newMetadata(&content{form: formConstant, constant: c})
}

// NewTuple returns a new node !{operands} for use in f.
// New nodes are numbered and written only if an instruction refers to them.
func (f *Function) NewTuple(operands ...Metadata) Metadata {
	return newMetadata(&content{form: formTuple, operands: slices.Clone(operands)})
}

// NewAssignID returns a new distinct !DIAssignID() for use in f.
func (f *Function) NewAssignID() Metadata {
	return newMetadata(&content{form: formRecord, text: "DIAssignID", distinct: true})
}

// NewLocation returns a new !DILocation for use in f. inlinedAt may be none.
func (f *Function) NewLocation(line, column int64, scope, inlinedAt Metadata) Metadata {
	c := &content{form: formRecord, text: "DILocation", names: []string{"line", "column", "scope"}}
	c.operands = []Metadata{wordMetadata(strconv.FormatInt(line, 10)), wordMetadata(strconv.FormatInt(column, 10)), scope}
	if !inlinedAt.IsNone() {
		c.names, c.operands = append(c.names, "inlinedAt"), append(c.operands, inlinedAt)
	}
	return newMetadata(c)
}

func wordMetadata(word string) Metadata { return newMetadata(&content{form: formWord, text: word}) }

// AsMetadata returns the node or string of an OpMetadata operand, and none for other values.
func (v *Value) AsMetadata() Metadata {
	if v.Op != OpMetadata {
		return Metadata{}
	}
	return Metadata{v.extra.node}
}

// An Attachment is metadata on an instruction, such as "!tbaa !5".
type Attachment struct {
	Kind string // without the !
	Node Metadata
}

// Attachments returns all of v's metadata, "dbg" included. The caller must not change the slice.
func (v *Value) Attachments() []Attachment { return v.attachments }

// Metadata returns v's attachment of the given kind, such as "tbaa" or "dbg", or none.
func (v *Value) Metadata(kind string) Metadata {
	for i := range v.attachments {
		if v.attachments[i].Kind == kind {
			return v.attachments[i].Node
		}
	}
	return Metadata{}
}

// SetMetadata attaches md to v under the given kind, or removes that kind if md is none.
// It may be called while ranging over Attachments.
func (v *Value) SetMetadata(kind string, md Metadata) {
	old := v.attachments
	i := slices.IndexFunc(old, func(a Attachment) bool { return a.Kind == kind })
	added := []Attachment{{kind, md}}
	switch {
	case i < 0 && md.IsNone(), i >= 0 && old[i].Node == md:
		return
	case md.IsNone():
		v.attachments = slices.Concat(old[:i], old[i+1:])
	case i >= 0:
		v.attachments = slices.Concat(old[:i], added, old[i+1:])
	case kind == "dbg": // first, as LLVM prints it
		v.attachments = slices.Concat(added, old)
	default:
		v.attachments = slices.Concat(old, added)
	}
	v.changed()
}
