package lsp

// This file says what each word of a file stands for.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/spelling"
)

type kind int

const (
	unknownKind kind = iota
	ruleKind
	passKind
	defKind
	boundKind   // a name that a rule or a def binds
	builtinKind // a guard function or an action
	fieldKind
	globalKind // @f
)

// A symbol is what a name stands for. The name of a declaration has its file's prefix.
type symbol struct {
	kind kind
	name string
	// scope is set for a bound name.
	scope *scope
}

// A scope is the words of one declaration, from its keyword to its closing brace or the next one.
type scope struct {
	keyword string
	hosts   []string
	// bindings has where each name is bound.
	bindings map[string]binding
}

type binding struct {
	at dsl.Span
	// defines is set for `%r =`, `let n` and the like, and not for a mere operand.
	defines bool
}

type word struct {
	dsl.Word
	symbol
	within *scope
}

func (f *file) words() []word {
	if f.index != nil {
		return f.index
	}
	all := f.Source.Words()
	for len(all) > 0 {
		n := 1
		for n < len(all) && !startsScope(all, n) {
			n++
		}
		f.indexScope(all[:n])
		all = all[n:]
	}
	return f.index
}

func startsScope(words []dsl.Word, i int) bool {
	switch previous := words[i-1].Text(); words[i].Class {
	case dsl.ClassDeclaration:
		return previous != "override"
	case dsl.ClassGlobal:
		return previous == "}" || textAt(words, i+1) == "="
	default:
		return previous == "}"
	}
}

// globals yields the name of each function and variable that the file declares, which is the first in its declaration.
func (f *file) globals(yield func(word) bool) {
	for item := range walkItems(f.Items) {
		if item.Global == nil {
			continue
		}
		words := f.words()[f.wordBefore(item.At.Start)+1:]
		if i := slices.IndexFunc(words, func(w word) bool { return w.kind == globalKind }); i >= 0 && !yield(words[i]) {
			return
		}
	}
}

func (f *file) indexScope(words []dsl.Word) {
	sc := &scope{bindings: map[string]binding{}}
	nameAt := 0
	for nameAt < len(words) && words[nameAt].Class == dsl.ClassDeclaration {
		sc.keyword, nameAt = words[nameAt].Text(), nameAt+1
	}
	sc.hosts = f.hostsAt(words[0].Start)
	for i := nameAt + 1; i < len(words); i++ {
		sc.bind(words, i)
	}
	for i, w := range words {
		switch {
		case w.Class == dsl.ClassGlobal:
			f.add(w, symbol{kind: globalKind, name: w.Text()}, sc)
		case w.Class != dsl.ClassName:
			f.add(w, symbol{}, sc)
		case i == nameAt && i > 0:
			f.add(w, f.declaredName(sc.keyword, w.Text()), sc)
		default:
			f.addName(w, sc, textAt(words, i+1) == "(")
		}
	}
}

func textAt(words []dsl.Word, i int) string {
	if i < len(words) {
		return words[i].Text()
	}
	return ""
}

// boundName spells a label as its uses do.
func boundName(text string) string {
	if label, ok := strings.CutSuffix(text, ":"); ok {
		return "%" + label
	}
	return text
}

// bind notes a word that binds a name. A use binds it too, unless a later line defines it, as for a phi's operand.
func (sc *scope) bind(words []dsl.Word, i int) {
	w, name := words[i], boundName(words[i].Text())
	if w.Class != dsl.ClassName || name == "_" {
		return
	}
	previous := words[i-1].Text()
	defines := previous == "let" || previous == "some" || !w.InExpression && (sc.keyword == "def" || name != w.Text() || textAt(words, i+1) == "=")
	defines = defines && previous != "match"
	isOperand := !w.InExpression && (name[0] == '%' || spelling.IsUpper(name))
	if old, known := sc.bindings[name]; defines && !old.defines || isOperand && !known {
		sc.bindings[name] = binding{w.Span, defines}
	}
}

func (f *file) add(w dsl.Word, s symbol, sc *scope) {
	f.index = append(f.index, word{w, s, sc})
}

// declaredName resolves the name that follows a declaration's keyword.
func (f *file) declaredName(keyword, name string) symbol {
	for _, kind := range kindsAfter(keyword) {
		if d := f.find(kind, name); d != nil {
			return d.symbol
		}
	}
	return symbol{}
}

// kindsAfter returns what a keyword's name can be.
func kindsAfter(keyword string) []kind {
	switch keyword {
	case "rule":
		return []kind{ruleKind}
	case "def":
		return []kind{defKind}
	case "pass", "run", "extend":
		return []kind{passKind}
	case "disable":
		return []kind{ruleKind, passKind}
	}
	return nil
}

// addName adds a name inside a declaration. In `split.base.offset` each field is a word of its own.
func (f *file) addName(w dsl.Word, sc *scope, isCalled bool) {
	parts := []string{w.Text()}
	if w.InExpression && w.Text()[0] != '%' {
		parts = strings.Split(w.Text(), ".")
	}
	if _, isBound := sc.bindings[parts[0]]; len(parts) > 1 && !isBound && f.find(defKind, parts[0]+"."+parts[1]) != nil {
		parts = slices.Replace(parts, 0, 2, parts[0]+"."+parts[1])
	}
	for i, part := range parts {
		w.End = w.Start + len(part)
		s := symbol{kind: fieldKind, name: part}
		if i == 0 {
			s = f.resolve(part, sc, isCalled && len(parts) == 1)
		}
		if part != "" {
			f.add(w, s, sc)
		}
		w.Start = w.End + len(".")
	}
}

func (f *file) resolve(name string, sc *scope, isCalled bool) symbol {
	if _, isBound := sc.bindings[boundName(name)]; isBound && (!isCalled || name[0] == '%' || spelling.IsUpper(name)) {
		return symbol{boundKind, boundName(name), sc}
	}
	if d := f.find(defKind, name, sc.hosts...); d != nil {
		return d.symbol
	}
	if s := (symbol{kind: builtinKind, name: name}); len(f.view.builtins[s]) > 0 {
		return s
	}
	return symbol{}
}

// builtinSymbol returns the symbol under which a built-in is found, with its overloads and namesakes.
func builtinSymbol(b engine.Builtin) symbol {
	if b.Record != "" {
		return symbol{kind: fieldKind, name: b.Name}
	}
	return symbol{kind: builtinKind, name: b.Name}
}

// wordBefore returns the place in the index of the last word that starts before an offset, or -1.
func (f *file) wordBefore(offset int) int {
	next, _ := slices.BinarySearchFunc(f.words(), offset, func(w word, offset int) int { return w.Start - offset })
	return next - 1
}

// wordAt returns the word that holds an offset or, if that is a sign or there is none, that ends there.
func (f *file) wordAt(offset int) (word, bool) {
	for _, i := range []int{f.wordBefore(offset + 1), f.wordBefore(offset)} {
		if i >= 0 && offset <= f.words()[i].End && f.words()[i].Class != dsl.ClassSign {
			return f.words()[i], true
		}
	}
	return word{}, false
}
