package symbolic

// This file tells which callees LLVM may know more about than their attributes say.

import (
	"strings"

	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/ir"
)

// libraryName errs on the side of matching, which can only turn a counterexample into `unknown`.
var libraryName = lazyregexp.New(`^(llvm\.|__|_Z[nd][aw]|_Zd[al]|"\?\?|objc_|(w?mem|str|stp|wcs|bc|bz)[a-z0-9_]+$|(m|c|re|p?v|aligned_|vec_[a-z]+)allocf?$|(posix_)?memalign$|v?(f|s|sn|d|as)?i?(printf|scanf)$|[a-z]+_unlocked$)|^(` +
	`free|f?(put|get)(s|c|char)|f(open|close|read|write|flush|seek|tell|eof|error)|read|write|open|exit|_Exit|abort|atexit|perror|qsort|getenv|` +
	`(ffs|fls)l{0,2}|l{0,2}abs|ato(i|f|l|ll)|is(digit|ascii)|toascii|[hn]to[hn][ls]|` +
	`(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|i?log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|c?f?abs|floor|ceil|trunc|l{0,2}round(even)?|l{0,2}rint|nearbyint|` +
	`fmod|modf|fma|fmin|fmax|fdim|remainder|remquo|copysign|ldexp|frexp|scalbl?n|erfc?|[lt]gamma|nan|next(after|toward))[fl]?)$`)

func isSpecial(call *ir.Value, declared *ir.Global) bool {
	callee := call.Callee()
	if callee.Op == ir.OpGlobal && (declared.Value == nil || declared.Defined || libraryName().MatchString(callee.Name)) {
		return true
	}
	return call.HasBundles() || call.HasAttr(ir.AttrAllocSize|ir.AttrNoAlias) || strings.Contains(declared.Attrs.String()+call.CallAttrs().String(), "allockind")
}
