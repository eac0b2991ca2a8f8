package lsp

// This file offers what can stand at the cursor. The editor narrows that down by what is typed.

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/targets"
)

// exprFunctions are part of the expression language, and so are not among the built-ins.
var exprFunctions = []string{"all", "any", "count", "defined", "filter", "find", "len", "map", "none"}

// A completer gathers the offers for one place.
type completer struct {
	*file
	// typed is the part of a name that is before the cursor, and replaced is where it stands.
	typed    string
	replaced protocol.Range
	// before has the words of the declaration that stand before that, and line those of them on the cursor's line.
	before, line []word
	scope        *scope
	items        []protocol.CompletionItem
}

func (s *server) completion(params protocol.CompletionParams) protocol.CompletionList {
	c := completer{items: []protocol.CompletionItem{}}
	if f, offset := s.cursor(params.TextDocumentPositionParams); f != nil {
		c.file = f
		c.complete(offset)
	}
	return protocol.CompletionList{Items: c.items}
}

func (c *completer) complete(offset int) {
	words := c.words()
	start := offset
	for start > 0 && c.text[start-1] < utf8.RuneSelf && spelling.NameLength(c.text[start-1:start]) > 0 {
		start--
	}
	if start > 0 && (c.text[start-1] == '%' || c.text[start-1] == '@') {
		start--
	}
	lineStart, _ := c.around(offset)
	if i := c.wordBefore(offset); i >= 0 && words[i].Start >= lineStart {
		switch w := words[i]; {
		case w.Class == dsl.ClassComment:
			return
		case w.Class == dsl.ClassString && (offset < w.End || w.End-w.Start == 1 || !strings.HasSuffix(w.Text(), `"`)):
			if w.within.keyword == "import" || w.within.keyword == "include" {
				c.typed, c.replaced = c.text[w.Start+1:offset], c.between(w.Start+1, offset)
				c.offerFiles()
			}
			return
		}
	}
	c.typed, c.replaced, c.scope = c.text[start:offset], c.between(start, offset), new(scope)
	if last := c.wordBefore(start); last >= 0 && words[last].Text() != "}" {
		c.scope = words[last].within
		first := last
		for first > 0 && words[first-1].within == c.scope {
			first--
		}
		c.before = slices.DeleteFunc(slices.Clone(words[first:last+1]), func(w word) bool { return w.Class == dsl.ClassComment })
		c.line = slices.DeleteFunc(slices.Clone(c.before), func(w word) bool { return w.Start < lineStart })
	}
	next := c.wordBefore(start + 1)
	switch {
	case strings.HasPrefix(c.typed, "@"):
		c.offerGlobals()
	case next >= 0 && words[next].InExpression && words[next].Start == start && start < offset, c.expectsOperand():
		c.inExpression()
	case c.scope.keyword == "rule" && c.follows("{"):
		c.inRule()
	default:
		c.inDeclaration()
	}
}

func (c *completer) follows(text string) bool {
	return slices.ContainsFunc(c.before, func(w word) bool { return w.Text() == text })
}

// expectsOperand reports whether the words before the cursor start an expression, or leave one open.
func (c *completer) expectsOperand() bool {
	if len(c.before) == 0 {
		return false
	}
	last := c.before[len(c.before)-1]
	if last.InExpression {
		return last.Class == dsl.ClassKeyword || last.Class == dsl.ClassSign && !strings.Contains(")]#", last.Text())
	}
	if len(c.line) == 0 {
		return last.Text() == "=" && c.scope.keyword == "def"
	}
	first := c.line[0].Text()
	return last.Text() == "when" || last.Text() == "=" && (first == "let" || c.scope.keyword == "def") || last.Text() == "in" && first == "some"
}

func (c *completer) inExpression() {
	if dot := strings.LastIndexByte(c.typed, '.'); dot >= 0 && c.typed[0] != '%' && !c.isPrefix(c.typed[:dot]) {
		c.replaced.Start.Character += units(c.typed[:dot+1])
		c.offerBuiltins(fieldKind, false)
		return
	}
	c.offerBound()
	c.offerBuiltins(builtinKind, false)
	c.offerDeclared(true, defKind)
	c.offerWords(protocol.CompletionItemKindFunction, exprFunctions...)
}

func (c *completer) isPrefix(name string) bool {
	_, isBound := c.scope.bindings[name]
	return !isBound && slices.ContainsFunc(c.view.files, func(f *file) bool { return f.Prefix == name })
}

func (c *completer) inRule() {
	var last string
	if len(c.line) > 0 {
		last = c.line[len(c.line)-1].Text()
	}
	startsLine := last == "" || last == "{" || last == "=>" || strings.HasSuffix(last, ":")
	if startsLine || last == "=" || last == "|" || last == "tail" || c.line[0].Text() == "for" {
		c.offerWords(protocol.CompletionItemKindOperator, dsl.Opcodes()...)
		if c.follows("=>") {
			c.offerBuiltins(builtinKind, true)
			c.offerWords(protocol.CompletionItemKindKeyword, "keep", "copy", "redirect")
		} else if startsLine {
			c.offerWords(protocol.CompletionItemKindKeyword, dsl.Vocabulary(dsl.ClassKeyword)...)
		}
	} else {
		c.offerWords(protocol.CompletionItemKindKeyword, dsl.Vocabulary(dsl.ClassModifier)...)
		c.offerWords(protocol.CompletionItemKindTypeParameter, dsl.Vocabulary(dsl.ClassType)...)
		c.offerWords(protocol.CompletionItemKindConstant, dsl.Vocabulary(dsl.ClassConstant)...)
	}
	c.offerBound()
}

func (c *completer) inDeclaration() {
	if len(c.line) == 0 {
		c.offerWords(protocol.CompletionItemKindKeyword, dsl.Vocabulary(dsl.ClassDeclaration)...)
		return
	}
	first, last := c.line[0].Text(), c.line[len(c.line)-1]
	switch {
	case last.Text() == "override":
		c.offerWords(protocol.CompletionItemKindKeyword, "def", "rule")
	case last.Text() == "target":
		c.offerWords(protocol.CompletionItemKindEnumMember, targets.Names()...)
	case first == "pass" && len(c.line) == 2:
		c.offerWords(protocol.CompletionItemKindKeyword, "once", "worklist", "fixpoint")
	case first == "pass" && len(c.line) == 3:
		c.offerWords(protocol.CompletionItemKindKeyword, "forward", "backward", "when")
	case last.Class == dsl.ClassDeclaration && first != "rule" && first != "def" && first != "pass":
		c.offerDeclared(first != "override", kindsAfter(last.Text())...)
	}
}

func (c *completer) offer(label string, kind protocol.CompletionItemKind) *protocol.CompletionItem {
	c.items = append(c.items, protocol.CompletionItem{Label: label, Kind: &kind, TextEdit: protocol.TextEdit{Range: c.replaced, NewText: label}})
	return &c.items[len(c.items)-1]
}

func (c *completer) offerWords(kind protocol.CompletionItemKind, words ...string) {
	for _, word := range words {
		c.offer(word, kind)
	}
}

func (c *completer) offerBound() {
	for _, name := range slices.Sorted(maps.Keys(c.scope.bindings)) {
		// The name that is being typed has bound itself.
		if c.position(c.scope.bindings[name].at.Start) != c.replaced.Start {
			c.offer(name, protocol.CompletionItemKindVariable)
		}
	}
}

func (c *completer) offerGlobals() {
	for _, f := range c.view.files {
		for global := range f.globals {
			c.offer(global.name, protocol.CompletionItemKindReference)
		}
	}
}

func (c *completer) offerBuiltins(kind kind, actions bool) {
	for _, s := range slices.SortedFunc(maps.Keys(c.view.builtins), func(a, b symbol) int { return cmp.Compare(a.name, b.name) }) {
		overloads := slices.DeleteFunc(slices.Clone(c.view.builtins[s]), func(b engine.Builtin) bool {
			return s.kind != kind || strings.HasPrefix(b.Signature, "action") != actions
		})
		if len(overloads) > 0 {
			item := c.offer(s.name, protocol.CompletionItemKindFunction)
			item.Detail, item.Documentation = &overloads[0].Form, markdown(describeBuiltins(overloads))
		}
	}
}

// offerDeclared gives a name its file's prefix, unless it is found without one.
func (c *completer) offerDeclared(withOwn bool, kinds ...kind) {
	for _, d := range c.view.declarations {
		if !slices.Contains(kinds, d.kind) || !withOwn && d.file.Prefix == c.Prefix {
			continue
		}
		label := d.name
		if withOwn && !strings.Contains(c.typed, ".") && c.find(d.kind, shortName(d.name), c.scope.hosts...) == d {
			label = shortName(d.name)
		}
		item := c.offer(label, protocol.CompletionItemKindFunction)
		head, _, _ := strings.Cut(d.item.Head.Text(), "\n")
		item.Detail = new(strings.TrimRight(head, " {\r"))
		if comment := prose(d.item.Head.WithComment().Text()); comment != "" {
			item.Documentation = comment
		}
	}
}

func (c *completer) offerFiles() {
	dir := c.typed[:strings.LastIndexByte(c.typed, '/')+1]
	var names []string
	if dir == "" {
		names = shippedNames()
	}
	entries, _ := os.ReadDir(filepath.Join(filepath.Dir(c.path), dir)) // What is typed may be no directory.
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, dir+entry.Name()+"/")
		} else if filepath.Ext(entry.Name()) == ".rules" && dir+entry.Name() != filepath.Base(c.path) {
			names = append(names, dir+entry.Name())
		}
	}
	slices.Sort(names)
	c.offerWords(protocol.CompletionItemKindFile, slices.Compact(names)...)
}
