// Headers of functions that repeat an earlier one but for the name and the !dbg, as two in three do.

package ir

import (
	"hash/maphash"
	"strings"
)

// A headerText is the first line of a function, on either side of its name. The number of a final !dbg is cut off.
type headerText struct{ before, after string }

var headerSeed = maphash.MakeSeed()

// headerText also returns that number, or -1, and where the line ends.
func (g *Global) headerText() (text headerText, subprogram, end int) {
	src := g.module.src[:g.end]
	end = lineEnd(src, int(g.nameEnd))
	text = headerText{src[g.start:g.nameStart], src[g.nameEnd:end]}
	if line, ok := strings.CutSuffix(text.after, " {"); ok {
		digits := len(line)
		for digits > 0 && isDigit(line[digits-1]) {
			digits--
		}
		if number := parseNumber(line[digits:]); number >= 0 && digits < len(line) && strings.HasSuffix(line[:digits], " !dbg !") {
			return headerText{text.before, line[:digits]}, number, end
		}
	}
	return text, -1, end
}

// readFunctionHeader is parseFunctionHeader by way of the headers that the workers have read.
func (p *parser) readFunctionHeader(g *Global) {
	if p.shared == nil || g.nameEnd == 0 {
		p.parseFunctionHeader(g)
		return
	}
	text, subprogram, end := g.headerText()
	slot := &p.shared.headers[(maphash.String(headerSeed, text.before)+maphash.String(headerSeed, text.after)*3)%uint64(len(p.shared.headers))]
	if model := slot.Load(); model != nil && (g.Defined || end == int(g.end)) {
		known, number, _ := model.headerText()
		if node := p.m.node(subprogram); known == text && (number < 0 && subprogram < 0 || number >= 0 && node != nil) {
			if g.copyHeader(model); node != nil {
				g.subprogram = Metadata{node}
			}
			g.bodyStart = int32(end)
			p.seek(end) // The parser too would report a fault in the next token.
			return
		}
	}
	if p.parseFunctionHeader(g); int(g.bodyStart) == end && (g.Defined || end == int(g.end)) {
		slot.Store(g)
	}
}

func (g *Global) copyHeader(model *Global) {
	g.Value.Type, g.ValueType, g.params, g.convention = model.Value.Type, model.ValueType, model.params, model.convention
	g.Attrs, g.ResultAttrs, g.subprogram = model.Attrs, model.ResultAttrs, model.subprogram
	g.Linkage, g.Align, g.Section = model.Linkage, model.Align, model.Section
	g.ThreadLocal, g.UnnamedAddr, g.DSOLocal = model.ThreadLocal, model.UnnamedAddr, model.DSOLocal
	g.HasPersonality, g.HasGC, g.AbsoluteSymbol = model.HasPersonality, model.HasGC, model.AbsoluteSymbol
}
