// Pieces of IR that are not in the input: types, constants and attributes that are read as if they
// stood in the module, and declarations that are added to it when new code uses them.

package ir

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/internal/diag"
)

// A snippetKey says what a text was read as.
type snippetKey struct {
	what, text string
	t          *Type
}

type snippetResult[T any] struct {
	value T
	err   error
}

// readSnippet reads a text once for each module, so that all its functions share the result.
func readSnippet[T any](m *Module, key snippetKey, read func(*parser) T) (T, error) {
	known, ok := m.snippets.Load(key)
	if !ok {
		var result snippetResult[T]
		result.err = try(func() {
			p := m.newParser()
			p.whole, p.marks = key.text, new(marks)
			p.open(0, len(key.text))
			result.value = read(p)
			p.expectEnd("the end of the " + key.what)
		})
		if at, ok := errors.AsType[*diag.Error](result.err); ok { // The place is not one in the module.
			result.err = errors.New(at.Message)
		}
		known, _ = m.snippets.LoadOrStore(key, result)
	}
	return known.(snippetResult[T]).value, known.(snippetResult[T]).err
}

// ParseType reads a type, which may mention the module's named structs.
func (m *Module) ParseType(text string) (*Type, error) {
	return readSnippet(m, snippetKey{what: "type", text: text}, (*parser).parseType)
}

// ParseAttrs reads attributes. With none it returns nil, the empty set.
func (m *Module) ParseAttrs(text string) (*Attrs, error) {
	return readSnippet(m, snippetKey{what: "attributes", text: text}, (*parser).parseAttrs)
}

// ParseConstant reads a constant of type t, inline assembly or a metadata string.
// A floating-point number is rounded to t, and is a splat if that is a vector.
func (m *Module) ParseConstant(t *Type, text string) (*Value, error) {
	if t.Scalar().IsFloat() && IsFloatLiteral(text) {
		return readSnippet(m, snippetKey{"number", text, t}, func(p *parser) *Value {
			p.seek(len(text))
			bits, ok := roundedFloatBits(t.Scalar(), text)
			if !ok {
				p.failAt(0, "%s cannot hold %s", t.Scalar(), text)
			}
			return ConstFloatBits(t, bits)
		})
	}
	return readSnippet(m, snippetKey{"constant", text, t}, func(p *parser) *Value {
		switch {
		case t == MetadataType && strings.HasPrefix(text, `!"`):
			return metadataValue(p.parseMetadata())
		case p.isWord("asm"):
			asm, _ := p.parseCallee(t)
			return asm
		}
		return p.parseConstant(t)
	})
}

// Import returns the function or variable that a `declare` line, a global's line or a definition describes.
// If the module has one of that name and type, that is the one. If it has none, the text is added once new
// code uses the result, and so is each of mentioned, which describe the globals that the text names.
func (f *Function) Import(text string, mentioned ...string) (*Value, error) {
	v, err := f.Module.importText(text, mentioned...)
	if err != nil || v.Global().text == "" {
		return v, err
	}
	// Analyses take two globals for two objects, so each name must have one, whichever text describes it.
	if first := f.imported[v.Name]; first != nil && first.Global().differsFrom(v.Global()) != "" {
		return nil, fmt.Errorf("@%s is already declared with %s", v.Name, first.Global().differsFrom(v.Global()))
	} else if first != nil {
		return first, nil
	} else if f.imported == nil {
		f.imported = map[string]*Value{}
	}
	f.imported[v.Name] = v
	return v, nil
}

func (m *Module) importText(text string, mentioned ...string) (*Value, error) {
	key := snippetKey{what: "declaration", text: strings.Join(append(mentioned[:len(mentioned):len(mentioned)], text), "\n")}
	if known, ok := m.snippets.Load(key); ok {
		return known.(snippetResult[*Value]).value, known.(snippetResult[*Value]).err
	}
	g, err := m.describe(text, false)
	for _, other := range mentioned {
		if err == nil && g.text != "" {
			var needed *Global
			needed, err = m.describe(other, true)
			g.needs = append(g.needs, needed)
		}
	}
	result := snippetResult[*Value]{err: err}
	if err == nil {
		result.value = g.Value
	}
	m.snippets.LoadOrStore(key, result)
	return m.importText(text, mentioned...)
}

// describe returns the module's own global if it agrees with the text, and otherwise a new one.
// A call that is part of another text cannot adapt to the module's convention, as a new one does.
func (m *Module) describe(text string, isMentioned bool) (*Global, error) {
	g := m.newGlobal(GlobalVariable, "")
	if !strings.HasPrefix(text, "@") {
		g.Kind, g.Defined = GlobalFunction, strings.HasPrefix(text, "define")
	}
	p := m.newParser()
	p.whole, p.marks, g.text, g.end = text, new(marks), text, int32(len(text))
	err := try(func() {
		for p.open(0, len(text)); p.tok != tokGlobal && p.tok != tokEOF; p.next() {
		}
		g.Value.Name = canonicalName(p.take(tokGlobal, "a global's name"))
	})
	if err = errors.Join(err, g.load(p)); err != nil {
		return nil, err
	}
	g.operandOnce.Do(func() {
		if g.Kind == GlobalVariable && g.Defined { // An initializer that names a new global stays unknown.
			_ = try(func() { p.open(int(g.operandStart), len(text)); g.operand = p.parseOperand(g) })
		}
	})
	switch own := m.Global(g.Value.Name); {
	case own == nil && m.globals[g.Value.Name] == nil && !m.mentioned[g.Value.Name]:
		return g, nil
	case own == nil:
		return nil, fmt.Errorf("%s has @%s in a form that cannot be read", m.Name, g.Value.Name)
	case own.Global().differsFrom(g) != "":
		return nil, fmt.Errorf("%s has @%s with %s", m.Name, g.Value.Name, own.Global().differsFrom(g))
	case isMentioned && own.Global().convention != g.convention:
		return nil, fmt.Errorf("%s has @%s with another calling convention", m.Name, g.Value.Name)
	default:
		return own.Global(), nil
	}
}

// differsFrom says why g cannot serve as the global that wanted describes, or returns "".
func (g *Global) differsFrom(wanted *Global) string {
	switch {
	case g.ValueType != wanted.ValueType:
		return fmt.Sprintf("type %s, not %s", g.ValueType, wanted.ValueType)
	case g.Value.Type != wanted.Value.Type:
		return fmt.Sprintf("an address of type %s, not %s", g.Value.Type, wanted.Value.Type)
	case g.ThreadLocal != wanted.ThreadLocal || g.Constant && !wanted.Constant && wanted.Defined:
		return "other storage: only one of the two is thread_local, or constant"
	case wanted.Constant && wanted.Defined && g.Defined && g.text != wanted.text && (!g.Constant || !Same(g.Initializer(), wanted.Initializer())) &&
		wanted.Initializer() != nil:
		return "another value; give yours a name of its own"
	}
	return ""
}

// Declare returns the function with the given name. If the module lacks it, a declaration is
// written when new code uses it. An existing global keeps its own type: check Global().ValueType.
func (f *Function) Declare(name string, t *Type) *Value {
	return f.DeclareFor(spellName(name), CallSite{Type: t})
}

// DeclareFor is Declare for a name as it is spelled after the @. A new declaration
// has the calling convention of the site, and passes its arguments and its result alike.
func (f *Function) DeclareFor(name string, site CallSite) *Value {
	m := f.Module
	if v := m.Global(name); v != nil {
		return v
	}
	p := printer{buf: []byte("declare")}
	p.word(site.Convention)
	p.attrs(site.Result.Passing())
	p.word(site.Type.Elem.String() + " @" + name + "(")
	for i, t := range site.Type.Fields {
		p.comma(i)
		if p.typ(t); i < len(site.Args) {
			p.attrs(site.Args[i].Passing())
		}
	}
	if site.Type.Variadic {
		p.comma(len(site.Type.Fields))
		p.str("...")
	}
	if v, err := m.importText(string(p.buf) + ")"); err == nil {
		return v
	}
	return m.implicitFunction(name, site.Type).Value // The module declares it, in unknown syntax.
}

// StringConstant returns the address of a private constant that holds s and a final zero.
// Its name comes from its content, so it does not depend on which function asks first.
func (f *Function) StringConstant(s string) (*Value, error) {
	hash := sha256.Sum256([]byte(s))
	return f.Import(fmt.Sprintf("@.str.%x = private unnamed_addr constant [%d x i8] c%s, align 1", hash[:8], len(s)+1, appendQuoted(nil, s+"\x00")))
}
