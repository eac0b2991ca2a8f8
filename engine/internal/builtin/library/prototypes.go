package library

// This file lists the functions of the C library, and says which targets have them and with what types.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// A standard is a set of functions that a system has or lacks as a whole.
type standard uint8

const (
	isoC      standard = iota
	floatMath          // ISO C's functions on float, which Microsoft's library for 32-bit x86 has only in its headers
	posix
	gnu
)

// A prototype's signature is the result's type and then the parameters', such as "size_t ptr".
type prototype struct {
	standard  standard
	signature string
}

// hasPrototype spares mangled names, which are long, the lookup.
func hasPrototype(name string) bool {
	return !strings.HasPrefix(name, "_Z") && prototypes[name].signature != ""
}

var prototypes = func() map[string]prototype {
	all := map[string]prototype{}
	for _, row := range []struct {
		standard         standard
		names, signature string
	}{
		{isoC, "strlen", "size_t ptr"},
		{posix, "strnlen", "size_t ptr size_t"},
		{isoC, "strspn strcspn", "size_t ptr ptr"},
		{isoC, "strcmp fputs", "int ptr ptr"},
		{isoC, "strncmp memcmp", "int ptr ptr size_t"},
		{posix, "bcmp", "int ptr ptr size_t"},
		{isoC, "strchr strrchr", "ptr ptr int"},
		{isoC, "memchr memset", "ptr ptr int size_t"},
		{isoC, "strcpy strcat strstr strpbrk", "ptr ptr ptr"},
		{posix, "stpcpy", "ptr ptr ptr"},
		{isoC, "strncpy strncat memcpy memmove", "ptr ptr ptr size_t"},
		{gnu, "mempcpy", "ptr ptr ptr size_t"},
		{posix, "bzero", "void ptr size_t"},
		{posix, "stpncpy", "ptr ptr ptr size_t"},
		{gnu, "memrchr", "ptr ptr int size_t"},
		{posix, "__memcpy_chk __memmove_chk __mempcpy_chk __strncpy_chk __stpncpy_chk", "ptr ptr ptr size_t size_t"},
		{posix, "__memset_chk", "ptr ptr int size_t size_t"},
		{posix, "__strcpy_chk __stpcpy_chk __strcat_chk", "ptr ptr ptr size_t"},

		{isoC, "atoi", "int ptr"},
		{isoC, "atol", "long ptr"},
		{isoC, "atoll", "int64_t ptr"},
		{isoC, "strtol strtoul", "long ptr ptr int"},
		{isoC, "strtoll strtoull", "int64_t ptr ptr int"},
		{isoC, "free", "void ptr"},
		{isoC, "realloc", "ptr ptr size_t"},

		{isoC, "printf", "int ptr ..."},
		{isoC, "fprintf sprintf", "int ptr ptr ..."},
		{isoC, "snprintf", "int ptr size_t ptr ..."},
		{isoC, "puts", "int ptr"},
		{isoC, "putchar abs", "int int"},
		{isoC, "fputc", "int int ptr"},
		{isoC, "fwrite", "size_t ptr size_t size_t ptr"},

		{isoC, "labs", "long long"},
		{isoC, "llabs", "int64_t int64_t"},
		{isoC, "sqrt fabs floor ceil trunc round rint nearbyint", "double double"},
		{floatMath, "sqrtf fabsf floorf ceilf truncf roundf rintf nearbyintf", "float float"},
		{isoC, "sin cos tan asin acos atan sinh cosh tanh asinh atanh erf cbrt exp exp2 log log2 log10 log1p", "double double"},
		{floatMath, "sinf cosf tanf asinf acosf atanf sinhf coshf tanhf asinhf atanhf erff cbrtf expf exp2f logf log2f log10f log1pf", "float float"},
		{isoC, "pow copysign fmin fmax", "double double double"},
		{floatMath, "powf copysignf fminf fmaxf", "float float float"},
	} {
		for name := range strings.FieldsSeq(row.names) {
			all[name] = prototype{row.standard, row.signature}
		}
	}
	return all
}()

// These are the starts of a triple's parts. On each of the systems, an int has 32 bits.
var (
	unixSystems    = strings.Fields("linux darwin macos ios tvos watchos freebsd netbsd openbsd dragonfly solaris aix fuchsia haiku wasi emscripten")
	windowsSystems = strings.Fields("windows win32 mingw32")
	// These machines have no C library, whatever system drives them.
	devices = strings.Fields("nvptx amdgcn r600 spir dxil bpf")
	// These machines pass and return an int extended to a whole register.
	extendingMachines = strings.Fields("riscv64 loongarch powerpc64 ppc64 s390x systemz sparcv9 sparc64 mips")
)

func tripleHas(m *ir.Module, starts ...string) bool {
	for part := range strings.SplitSeq(m.Triple, "-") {
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(part, start) }) {
			return true
		}
	}
	return false
}

// isOn reports whether the module's target has the functions. A module with no triple is taken to have ISO C's.
func (s standard) isOn(m *ir.Module) bool {
	switch {
	case tripleHas(m, devices...) || passesInRegisters(m):
		return false
	case s == floatMath:
		return isoC.isOn(m) && !(isX86In32Bits(m) && tripleHas(m, "windows", "win32") && !tripleHas(m, "gnu", "cygnus"))
	case s == gnu:
		return tripleHas(m, "linux")
	}
	return tripleHas(m, unixSystems...) || s == isoC && (m.Triple == "" || tripleHas(m, windowsSystems...))
}

func isX86In32Bits(m *ir.Module) bool { return tripleHas(m, "i386", "i486", "i586", "i686") }

// passesInRegisters reports whether 32-bit x86 code was compiled with -mregparm, which changes how the library is called.
func passesInRegisters(m *ir.Module) bool {
	if !isX86In32Bits(m) {
		return false
	}
	flags := m.NamedMetadata("llvm.module.flags")
	for i := range flags.NumOperands() {
		if key, _ := flags.Operand(i).Operand(1).Text(); key == "NumRegisterParameters" {
			count, _ := flags.Operand(i).Operand(2).Int64()
			return count != 0
		}
	}
	return false
}

var fixedTypes = map[string]*ir.Type{"void": ir.Void, "ptr": ir.Ptr, "int": ir.I32, "int64_t": ir.I64, "float": ir.Float, "double": ir.Double}

func (p prototype) functionType(m *ir.Module) *ir.Type {
	signature, variadic := strings.CutSuffix(p.signature, "...")
	var types []*ir.Type
	for word := range strings.FieldsSeq(signature) {
		switch {
		case word == "long" && tripleHas(m, windowsSystems...):
			types = append(types, ir.I32)
		case word == "long" || word == "size_t":
			types = append(types, m.Layout.IndexType(ir.Ptr))
		default:
			types = append(types, fixedTypes[word])
		}
	}
	return ir.FuncType(types[0], types[1:], variadic)
}

// callSite returns how the module's target calls the function.
func (p prototype) callSite(m *ir.Module) ir.CallSite {
	words := strings.Fields(strings.TrimSuffix(p.signature, "..."))
	attrs := make([]*ir.Attrs, len(words))
	for i, word := range words {
		if word == "int" && tripleHas(m, extendingMachines...) {
			attrs[i], _ = m.ParseAttrs("signext")
		}
	}
	return ir.CallSite{Type: p.functionType(m), Result: attrs[0], Args: attrs[1:]}
}
