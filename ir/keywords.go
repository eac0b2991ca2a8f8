// The table of words that the reader knows. The lexer looks each word up once.

package ir

import "strings"

// A keyword holds every meaning that a word has.
type keyword struct {
	word     string
	tail     uint64
	op       Op
	flags    Flags
	attr     Attr
	typ      *Type
	reserved bool // never an attribute, nor a newer LLVM's keyword for something else

	isAttr, takesArguments bool
}

// unknownWord stands for every word that is not in the table, and for other tokens.
var unknownWord keyword

var keywords = func() (table keywordTable) {
	for op := OpRet; op < OpDebug; op++ {
		entry := table.add(op.String())
		entry.op, entry.reserved = op, true
	}
	for _, flag := range flagNames {
		entry := table.add(flag.name)
		entry.flags, entry.reserved = flag.flags, flag.flags&tailKinds != 0
	}
	for word, attr := range attrsByKeyword {
		entry := table.add(word)
		entry.attr, entry.isAttr = attr, true
	}
	for _, word := range strings.Fields(otherAttrs) {
		table.add(word).isAttr = true
	}
	for _, word := range strings.Fields(attrsWithArguments) {
		table.add(word).takesArguments = true
	}
	types := []*Type{Void, LabelType, MetadataType, TokenType, Ptr, Half, BFloat, Float, Double, X86FP80, FP128, PPCFP128, x86AMX, x86MMX}
	for _, t := range append(types, narrowInts[1:]...) {
		entry := table.add(t.text)
		entry.typ, entry.reserved = t, true
	}
	for _, word := range strings.Fields(`true false null none undef poison zeroinitializer splat c asm blockaddress
		dso_local_equivalent no_cfi ptrauth target to addrspace section partition comdat gc prefix prologue
		personality uselistorder uselistorder_bb define declare attributes module source_filename prefalign`) {
		table.add(word).reserved = true
	}
	return table
}()

// keywordTable is an open hash table. A map would take several times as long, for every word of input.
type keywordTable [2048]*keyword

// slot returns the place of word, whose last eight bytes, big-endian, are tail.
func (t *keywordTable) slot(word string, tail uint64) **keyword {
	for i := tail * 0x9e3779b97f4a7c15 >> 53; ; i++ {
		slot := &t[i%uint64(len(t))]
		if k := *slot; k == nil || k.tail == tail && (len(word) < 8 || k.word == word) {
			return slot
		}
	}
}

func (t *keywordTable) add(word string) *keyword {
	_, tail := wordEnd(word, 0)
	slot := t.slot(word, tail)
	if *slot == nil {
		*slot = &keyword{word: word, tail: tail}
	}
	return *slot
}

var attrsByKeyword = map[string]Attr{
	"align": AttrAlign, "allocsize": AttrAllocSize, "alwaysinline": AttrAlwaysInline, "builtin": AttrBuiltin,
	"byref": AttrByRef, "byval": AttrByVal, "cold": AttrCold, "convergent": AttrConvergent,
	"dead_on_return": AttrDeadOnReturn, "dead_on_unwind": AttrDeadOnUnwind,
	"dereferenceable": AttrDereferenceable, "dereferenceable_or_null": AttrDereferenceableOrNull,
	"immarg": AttrImmArg, "inalloca": AttrInAlloca, "initializes": AttrInitializes,
	"minsize": AttrMinSize, "mustprogress": AttrMustProgress,
	"naked": AttrNaked, "noalias": AttrNoAlias, "nobuiltin": AttrNoBuiltin, "nocallback": AttrNoCallback,
	"nocapture": AttrNoCapture, "noduplicate": AttrNoDuplicate, "nofpclass": AttrNoFPClass, "nofree": AttrNoFree,
	"noimplicitfloat": AttrNoImplicitFloat, "noinline": AttrNoInline, "nomerge": AttrNoMerge, "nonnull": AttrNonNull,
	"norecurse": AttrNoRecurse, "noreturn": AttrNoReturn, "nosync": AttrNoSync, "noundef": AttrNoUndef,
	"nounwind": AttrNoUnwind, "null_pointer_is_valid": AttrNullPointerIsValid, "optnone": AttrOptNone,
	"optsize": AttrOptSize, "preallocated": AttrPreallocated, "presplitcoroutine": AttrPresplitCoroutine,
	"range": AttrRange, "readnone": AttrReadNone, "readonly": AttrReadOnly, "returned": AttrReturned,
	"returns_twice": AttrReturnsTwice, "signext": AttrSignExt, "speculatable": AttrSpeculatable, "sret": AttrSRet,
	"strictfp": AttrStrictFP, "swifterror": AttrSwiftError, "willreturn": AttrWillReturn, "writable": AttrWritable,
	"writeonly": AttrWriteOnly, "zeroext": AttrZeroExt,
}

// otherAttrs are the remaining attributes of LLVM 15 to 23. Each is either summarised by its name,
// or known to put no limit on what a rewrite may do. An attribute that is in neither list might.
const otherAttrs = `alignstack allocalign allockind allocptr argmemonly captures coro_elide_safe
	coro_only_destroy_when_complete denormal_fpenv disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot
	hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint inreg jumptable memory nest nocf_check
	nocreateundeforpoison nodivergencesource noext nonlazybind noprofile noredzone nosanitize_bounds nosanitize_coverage
	optdebug optforfuzzing safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory
	sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type
	shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong swiftasync swiftself uwtable vscale_range`

const attrsWithArguments = `align alignstack allockind allocsize byref byval captures dead_on_return denormal_fpenv
	dereferenceable dereferenceable_or_null elementtype inalloca initializes memory nofpclass preallocated range sret
	uwtable vscale_range`
