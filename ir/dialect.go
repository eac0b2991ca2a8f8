// Which LLVM a module is meant for, so that new text is written in a form that it reads.

package ir

import (
	"slices"
	"strings"
)

const (
	oldestVersion = 15
	newestVersion = 23
	// assumedVersion is the LLVM that a file written by hand is taken to be for.
	assumedVersion = 22
	// newerFloatsVersion is the first LLVM that reads f0x3C00 and +inf.
	newerFloatsVersion = 23
	// gapsVersion is the first LLVM known to read numbered values with gaps, "splat" and debug records.
	gapsVersion = 19
)

type dialect struct {
	version       int
	assumed       bool // nothing in the file tells the version, so optional new syntax is avoided
	typedPointers bool
	debugCalls    bool // a debug intrinsic is declared
}

// versionMarks are spellings that first appeared in some version, newest first.
var versionMarks = []struct {
	text    string
	version int
}{
	{"@llvm.lifetime.start.p0(ptr ", 22}, {" captures(", 21}, {" samesign ", 20}, {" inbounds nuw ", 19}, {" #dbg_", 19}, {" range(i", 19},
	{" or disjoint ", 18}, {" zext nneg ", 18}, {" memory(", 16},
}

// LLVMVersion returns the major version of LLVM, from 15 to 23, that must be able to read new code.
// That is the version of the clang that llvm.ident names or, for other text that LLVM printed,
// the oldest that its syntax suggests. A file written by hand is taken to be for LLVM 22.
func (m *Module) LLVMVersion() int { return m.dialect().version }

func (m *Module) findDialect() dialect {
	d := dialect{version: m.clangVersion(), typedPointers: m.hasTypedPointers()}
	for _, kind := range debugKindNames {
		d.debugCalls = d.debugCalls || m.globals[debugIntrinsicPrefix+kind] != nil
	}
	switch {
	case d.version != 0:
	case d.typedPointers:
		d.version = oldestVersion
	case strings.HasPrefix(m.src, "; ModuleID = "):
		d.version = oldestVersion
		for _, mark := range versionMarks {
			if strings.Contains(m.src, mark.text) {
				d.version = mark.version
				break
			}
		}
	default:
		d.version, d.assumed = assumedVersion, true
	}
	return d
}

// clangVersion returns the version of the newest clang that had a part in the module, or 0.
// Apple's and Android's version numbers are not LLVM's, or not those of its releases.
func (m *Module) clangVersion() (version int) {
	for _, ident := range m.NamedMetadata("llvm.ident").content().operands {
		text, _ := ident.Operand(0).Text()
		vendor, number, ok := strings.Cut(text, "clang version ")
		if ok && !strings.HasPrefix(vendor, "Apple") && !strings.HasPrefix(vendor, "Android") {
			version = max(version, oldestVersion, min(parseNumber(number[:digitsEnd(number, 0)]), newestVersion))
		}
	}
	return version
}

// hasTypedPointers decides as LLVM 15 and 16 do: by the first pointer type in the file.
func (m *Module) hasTypedPointers() (typed bool) {
	const nearby = 1 << 16 // Past this much text without a pointer, a search is quicker than reading on.
	// A fault is reported when the text around it is parsed.
	_ = m.withParser(m.preambleEnd, len(m.src), func(p *parser) {
		var star cursor
		for p.tok != tokEOF && p.tok != '*' && p.key.typ != Ptr && (p.start < nearby || star.next(m.src, '*', p.start) < len(m.src)) {
			p.next()
		}
		typed = p.tok == '*'
	})
	return typed
}

// findNewerFloats reports whether the module's LLVM is known to read f0x3C00: by its clang's
// version or, without one, because it has a constant that no older LLVM reads.
func (m *Module) findNewerFloats() (found bool) {
	if version := m.clangVersion(); version != 0 {
		return version >= newerFloatsVersion
	}
	hasMark := func(text string) bool {
		return slices.ContainsFunc([]string{"f0x", "+inf", "-inf", "qnan", "nan("}, func(mark string) bool { return strings.Contains(text, mark) })
	}
	if !hasMark(m.src) {
		return false
	}
	// The mark may be in a name, a string or a comment. A fault is reported when the text around it is parsed.
	_ = m.withParser(0, len(m.src), func(p *parser) {
		for ; p.tok != tokEOF && !found; p.next() {
			found = p.tok == tokFloat && hasMark(p.text)
		}
	})
	return found
}

// isModern reports whether the module is known to be for gapsVersion or later.
func (d dialect) isModern() bool { return !d.assumed && d.version >= gapsVersion }

// unreadableFlags returns the flags of op that the module's LLVM does not know.
// Each only permits more optimisation, so leaving it out is always right.
func (d dialect) unreadableFlags(op Op) Flags {
	since, flags := 0, op.AllowedFlags()
	switch op {
	case OpOr, OpZExt:
		since = 18
	case OpTrunc, OpUIToFP:
		since = 19
	case OpGEP:
		since, flags = 19, NUSW|NUW
	case OpICmp, OpFPTrunc, OpFPExt:
		since = 20
	}
	if d.version >= since {
		return 0
	}
	return flags
}
