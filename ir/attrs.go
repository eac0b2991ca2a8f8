// Attribute sets: their text, for printing, and a summary of what analyses ask about.

package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Attr is a set of attribute kinds.
type Attr uint64

// The attributes that are summarised. Others are only kept as text.
const (
	AttrAlign Attr = 1 << iota
	AttrAllocSize
	AttrAlwaysInline
	AttrBuiltin
	AttrByRef
	AttrByVal
	AttrCold
	AttrConvergent
	AttrDeadOnReturn
	AttrDeadOnUnwind
	AttrDereferenceable
	AttrDereferenceableOrNull
	AttrImmArg
	AttrInAlloca
	AttrInitializes
	AttrMinSize
	AttrMustProgress
	AttrNaked
	AttrNoAlias
	AttrNoBuiltin
	AttrNoCallback
	AttrNoCapture // nocapture or captures(none)
	AttrNoDuplicate
	AttrNoFPClass
	AttrNoFree
	AttrNoImplicitFloat
	AttrNoInline
	AttrNoMerge
	AttrNonNull
	AttrNoRecurse
	AttrNoReturn
	AttrNoSync
	AttrNoUndef
	AttrNoUnwind
	AttrNullPointerIsValid
	AttrOptNone
	AttrOptSize
	AttrPreallocated
	AttrPresplitCoroutine
	AttrRange
	AttrReadNone // the keyword only, like the next: for functions see Attrs.Memory
	AttrReadOnly
	AttrReturned
	AttrReturnsTwice
	AttrSanitize // any sanitize_* attribute
	AttrSignExt
	AttrSpeculatable
	AttrSRet
	AttrStrictFP
	AttrSwiftError
	AttrWillReturn
	AttrWritable
	AttrWriteOnly
	AttrZeroExt

	// PoisonAttrs make a result or argument poison when their promise is broken.
	PoisonAttrs = AttrAlign | AttrNonNull | AttrRange | AttrNoFPClass
	// UndefinedBehaviorAttrs make a call undefined when their promise is broken.
	UndefinedBehaviorAttrs = AttrNoUndef | AttrDereferenceable | AttrDereferenceableOrNull
)

// An Access says whether some memory may be read and whether it may be written.
type Access uint8

// The kinds of access.
const (
	NoAccess Access = iota
	ReadAccess
	WriteAccess
	ReadWriteAccess
)

// MemoryAttr is what a function's attributes allow it to do to each class of memory.
type MemoryAttr struct {
	Args         Access // reached through pointer arguments
	Inaccessible Access // not visible to the module
	Other        Access // everything else, errno included
}

// Attrs is an immutable set of attributes. Nil is the empty set.
type Attrs struct {
	text          string
	items         []attrItem // text, split
	grouped       []attrItem // what the groups that it names hold
	set           Attr
	denied        MemoryAttr // complement of Memory, so that zero allows everything
	align         int64
	dereferenced  int64
	orNull        int64
	pointee       *Type
	lower, upper  Int
	allocSize     [2]int
	flushes       bool // denormal_fpenv names a mode other than ieee
	stringsByName map[string]string
	keywords      []string // as read, those of groups included
}

type attrItem struct {
	kind Attr
	text string
}

var noAttrs Attrs

func (a *Attrs) orEmpty() *Attrs {
	if a == nil {
		return &noAttrs
	}
	return a
}

// Has reports whether the set has any of the given attributes.
func (a *Attrs) Has(kinds Attr) bool { return a != nil && a.set&kinds != 0 }

// String returns the attributes as they were written.
func (a *Attrs) String() string { return a.orEmpty().text }

// Align returns N of align N, or 0.
func (a *Attrs) Align() int64 { return a.size(AttrAlign, a.orEmpty().align) }

// Dereferenceable returns N of dereferenceable(N), or 0.
func (a *Attrs) Dereferenceable() int64 { return a.size(AttrDereferenceable, a.orEmpty().dereferenced) }

// DereferenceableOrNull returns N of dereferenceable_or_null(N), or 0.
func (a *Attrs) DereferenceableOrNull() int64 {
	return a.size(AttrDereferenceableOrNull, a.orEmpty().orNull)
}

func (a *Attrs) size(kind Attr, n int64) int64 {
	if a.Has(kind) {
		return n
	}
	return 0
}

// Pointee returns the type of a byval, byref, sret, inalloca or preallocated attribute, or nil.
func (a *Attrs) Pointee() *Type { return a.orEmpty().pointee }

// Range returns the bounds of a range attribute: from lower up to, wrapping, but not including upper.
func (a *Attrs) Range() (lower, upper Int, ok bool) {
	return a.orEmpty().lower, a.orEmpty().upper, a.Has(AttrRange)
}

// AllocSize returns the parameters that allocsize names. The second is -1 if there is only one.
func (a *Attrs) AllocSize() (size, count int, ok bool) {
	return a.orEmpty().allocSize[0], a.orEmpty().allocSize[1], a.Has(AttrAllocSize)
}

// Memory returns what a function's attributes allow, whether spelled memory(...)
// or, as before LLVM 16, readonly, argmemonly and so on.
func (a *Attrs) Memory() MemoryAttr {
	denied := a.orEmpty().denied
	return MemoryAttr{ReadWriteAccess &^ denied.Args, ReadWriteAccess &^ denied.Inaccessible, ReadWriteAccess &^ denied.Other}
}

// Lookup returns the value of a string attribute such as "target-features".
func (a *Attrs) Lookup(name string) (string, bool) {
	value, ok := a.orEmpty().stringsByName[name]
	return value, ok
}

// HasKeyword reports whether a function was read with the attribute, such as "minsize" or "memory".
// It looks into attribute groups.
func (a *Attrs) HasKeyword(word string) bool { return slices.Contains(a.orEmpty().keywords, word) }

// without returns the set less the given kinds, and with any further items.
func (a *Attrs) without(drop Attr, further ...attrItem) *Attrs {
	if !a.Has(drop) && len(further) == 0 {
		return a
	}
	result := *a.orEmpty()
	result.set &^= drop
	result.items = nil
	var words []string
	keep := func(item attrItem) {
		result.set |= item.kind
		result.items = append(result.items, item)
		words = append(words, item.text)
	}
	for _, item := range a.orEmpty().items {
		if item.kind&drop == 0 {
			keep(item)
		}
	}
	for _, item := range further {
		keep(item)
	}
	if len(words) == 0 {
		return nil
	}
	result.text = strings.Join(words, " ")
	return &result
}

func (a *Attrs) withAlign(bytes int64) *Attrs {
	if bytes == 0 {
		return a.without(AttrAlign)
	}
	result := a.without(AttrAlign, attrItem{AttrAlign, "align " + strconv.FormatInt(bytes, 10)})
	result.align = bytes
	return result
}
