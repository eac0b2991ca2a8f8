package lsp

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/testenv"
)

const base = `// The base.

// Fits in four bits.
def small(C) = ult(C, 16)
pass main once {
  // Adding nothing.
  rule zero {
    %r = add %x, C
    when small(C) && C == 0
    =>
    %r = %x
  }
}
`

// guarded returns a file whose fourth line is the clause.
func guarded(clause string) string {
	return "import \"base.rules\"\nrule shift {\n  %r = mul %x, C\n  " + clause + "\n  =>\n  %r = shl %x, $(log2(C))\n}\n"
}

func TestDiagnosticsFollowImports(t *testing.T) {
	c := start(t, false)
	c.edit("my é.rules", "\ufeff"+strings.ReplaceAll(guarded(`when name_of(%x) != "😀" && is_pwo2(C)`), "\n", "\r\n"))
	c.expectDiagnostics("my é.rules", `1:"base.rules" error: there is no file base.rules`, "4:is_pwo2 error")

	c.edit("base.rules", base)
	c.edit("my é.rules", guarded("when base.small(C)"))
	c.expectDiagnostics("my é.rules")

	c.save("base.rules", base+"rlue\n")
	c.notify("textDocument/didClose", object{"textDocument": object{"uri": c.uri("base.rules")}})
	delete(c.texts, c.uri("base.rules"))
	c.expectDiagnostics("my é.rules", `1:import "base.rules" error: base.rules:14: expected a declaration`)
	c.expectDiagnostics("base.rules", "14:rlue error: expected a declaration")

	c.save("base.rules", base)
	c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uri("base.rules")}}})
	c.expectDiagnostics("my é.rules")
	c.expectDiagnostics("base.rules")
}

func TestWarningsAndErrorsElsewhere(t *testing.T) {
	c := start(t, false)
	const body = " {\n  %r = add %x, 0\n  =>\n  %r = %x\n}\n"
	c.edit("a.rules", "rule first"+body+"rule second"+body)
	c.expectDiagnostics("a.rules", "6:rule warning: ")
	c.edit("a.rules", "import \"gep.rules\"\noverride def gep.near(a, b) = 3\n")
	c.await(func(message) bool {
		return slices.ContainsFunc(c.shown[c.uri("a.rules")], func(d protocol.Diagnostic) bool { return *d.Severity == protocol.DiagnosticSeverityError })
	})
	c.save("board.toml", "store_bits = ?\n")
	c.edit("a.rules", "\ntarget \"board.toml\"\n")
	c.expectDiagnostics("a.rules", `2:"board.toml" error: `)
}

func TestIncludedFileHasItsIncludersNames(t *testing.T) {
	c := start(t, false)
	c.save("whole.rules", "def limit = 4\ninclude \"parts/one.rules\"\n")
	at := c.edit("parts/one.rules", "def twice = 2 * li‸mit\ndef wrong = absent\n")
	c.expectDiagnostics("parts/one.rules", "2:absent error")
	if got := c.places("definition", at); got != "whole.rules:1:limit" {
		t.Error(got)
	}
}

func (c *client) places(method string, at object) string {
	var found []string
	for _, place := range ask[[]protocol.Location](c, "textDocument/"+method, at) {
		found = append(found, c.quote(place.URI, place.Range))
	}
	return strings.Join(found, " ")
}

func TestDefinition(t *testing.T) {
	c := start(t, false)
	c.save("base.rules", base)
	for text, want := range map[string]string{
		guarded("when base.sm‸all(C)"):                                            "base.rules:4:small",
		guarded("when broken(( && one_use(%x‸)"):                                  "a.rules:3:%x",
		guarded("let n = 1\n  when n‸ > 0"):                                       "a.rules:4:n",
		"rule r {\n%p = phi [%n‸, %loop]\n%n = add %p, 1\n}":                      "a.rules:3:%n",
		"rule r {\nbr label %jo‸in\njoin:\n%r = phi ...\n}":                       "a.rules:3:join:",
		guarded("match %x = zext %y\n  when one_use(%y‸)"):                        "a.rules:4:%y",
		guarded("%a = extractvalue { i8, i1 } %y, 0\n  when C‸ == 0"):             "a.rules:3:C",
		"def a = 1\n@n = global i32 0\nrule r {\n%r = load i32, @n‸\n}":           "a.rules:2:@n",
		"declare void @f()\ndefine void @g() {\n  call void @f‸()\n  ret void\n}": "a.rules:1:@f",
		"define i8 @g(i8 %x) {\n  ret i8 %x‸\n}":                                  "a.rules:1:%x",
		guarded("when is_p‸ow2(C)"):                                               "",
		"def f(a, b) =\n  ‸b":                                                     "a.rules:1:b",
		`import "ba‸se.rules"`:                                                    "base.rules:1:",
		"import \"base.rules\"\ndisable base.ze‸ro":                               "base.rules:7:zero",
		"import \"base.rules\"\nextend base.m‸ain {\n}":                           "base.rules:5:main",
		"import \"base.rules\"\noverride def base.small(C) = !sm‸all(C)":          "base.rules:4:small",
		"import \"base.rules\"\nextend base.main {\ndef f(C) = sm‸all(C)\n}":      "base.rules:4:small",
	} {
		if got := c.places("definition", c.edit("a.rules", text)); got != want {
			t.Errorf("%s\nleads to %q, not %q", text, got, want)
		}
	}
}

func TestShippedFilesCanBeBrowsed(t *testing.T) {
	c := start(t, false)
	at := c.edit("a.rules", "import \"aarch64.rules\"\noverride def gep.ne‸ar(a, b) = true\n")
	place := ask[[]protocol.Location](c, "textDocument/definition", at)[0]
	if got := c.quote(place.URI, place.Range); !strings.HasPrefix(got, "gep.rules:") || !strings.HasSuffix(got, ":near") {
		t.Fatal(got)
	}
	at = c.edit("b.rules", "import \"gep.rules\"\ndisable gep.share‸_base\n")
	if got := c.places("definition", at); !strings.HasPrefix(got, "gep.rules:") || !strings.HasSuffix(got, ":share_base") {
		t.Error(got)
	}
	got := c.places("references", object{"textDocument": object{"uri": place.URI}, "position": place.Range.Start})
	if !strings.HasPrefix(got, "gep.rules:") || !strings.HasSuffix(got, " a.rules:2:gep.near") {
		t.Error(got)
	}
}

func TestReferences(t *testing.T) {
	c := start(t, false)
	c.save("user.rules", guarded("when base.small(C) // small"))
	c.save("unrelated.rules", "def small = 1\ndef f = small\n")
	at := c.edit("base.rules", strings.Replace(base, "def small", "def ‸small", 1))
	if got := c.places("references", at); got != "base.rules:9:small user.rules:4:base.small" {
		t.Error(got)
	}
	at = c.edit("a.rules", guarded("when one_use(‸%x)")+"def f(%x) = %x\n")
	at["context"] = object{"includeDeclaration": true}
	if got := c.places("references", at); got != "a.rules:3:%x a.rules:4:%x a.rules:6:%x" {
		t.Error(got)
	}
}

func (c *client) hover(text string) string {
	return ask[struct{ Contents protocol.MarkupContent }](c, "textDocument/hover", c.edit("a.rules", text)).Contents.Value
}

func TestHover(t *testing.T) {
	c := start(t, false)
	c.save("base.rules", base)
	for text, want := range map[string]string{
		guarded("when ‸is_pow2(C)"):                                 "is_pow2(a): constant → bool",
		guarded("when target.has_‸bswap(i32)"):                      "Whether a byte swap",
		guarded("when base.small‸(C)"):                              "def small(C) = ult(C, 16)\n```\n\nFits in four bits.",
		guarded("when ‸C == 1"):                                     "%r = mul %x, C",
		"rule r {\n%r = load ...\n=>\ner‸ase %r\n}":                 "erase ",
		`import "‸base.rules"`:                                      "The base.",
		"import \"base.rules\"\ndisable ‸base.zero":                 "\n  %r = %x\n}\n```\n\nAdding nothing.",
		"import \"base.rules\"\noverride def ‸base.small(C) = true": "bits.\n\n```rewrite\noverride def",
	} {
		if got := c.hover(text); !strings.Contains(got, want) {
			t.Errorf("%s\nshows %q, without %q", text, got, want)
		}
	}
	if got := c.hover("// is_‸pow2"); got != "" {
		t.Errorf("a comment shows %q", got)
	}
}

func TestCompletion(t *testing.T) {
	c := start(t, false)
	c.save("base.rules", base)
	const open = "import \"base.rules\"\nrule r {\n  %r = mul %x, C\n  "
	// Each text has what the offers replace, what they include, and after a ! what they do not.
	for text, want := range map[string][2]string{
		"‸":                            {"", "rule import !add"},
		"rule r {\n}\nov‸":             {"ov", "override !add"},
		"rule r {\n  %r = m‸":          {"m", "mul !is_pow2 !when"},
		open + "w‸":                    {"w", "when store !erase"},
		open + "%s = add %‸":           {"%", "%x %r C nsw !mul"},
		open + "when ‸\n}":             {"", "is_pow2 base.small len %x C !erase !nsw"},
		open + "when C > 0 &&\n  is_‸": {"is_", "is_pow2"},
		open + "let count = 1\n  when one_use(%‸":                  {"%", "%x count"},
		open + "when base.‸":                                       {"base.", "base.small"},
		open + "when target.has‸":                                  {"has", "has_bswap !is_pow2"},
		open + "when C == 0\n  =>\n  ‸":                            {"", "erase add !is_pow2"},
		open + "=>\n  %r = shl %x, $(lo‸":                          {"lo", "log2 C"},
		open + "=>\n  %r = shl %x, $(C) ‸":                         {"", "!log2"},
		open + "// ‸":                                              {"", "!add !when"},
		"def one = 1\ndef f(a) = ‸":                                {"", "a one ult"},
		"import \"base.rules\"\noverride def ‸":                    {"", "base.small !base.zero"},
		"import \"base.rules\"\noverride rule base.‸":              {"base.", "base.zero !base.small"},
		"import \"base.rules\"\ndisable ‸":                         {"", "base.zero base.main"},
		"import \"aarch64.rules\"\nextend p‸":                      {"p", "peephole.simplify"},
		`import "s‸`:                                               {"s", "sroa.rules base.rules"},
		`import "‸"`:                                               {"", "sroa.rules"},
		"declare void @f()\n@n = global i8 0\nrule r {\n  call @‸": {"@", "@f @n !add"},
		"define void @g() {\n  ret void\n}\n‸":                     {"", "rule declare !add"},
		"target ‸":                                                 {"", "aarch64"},
		"pass p ‸":                                                 {"", "once"},
	} {
		type item struct {
			Label    string
			TextEdit protocol.TextEdit
		}
		items := ask[struct{ Items []item }](c, "textDocument/completion", c.edit("a.rules", text)).Items
		for _, label := range strings.Fields(want[1]) {
			label, unwanted := strings.CutPrefix(label, "!")
			i := slices.IndexFunc(items, func(offered item) bool { return offered.Label == label })
			if i < 0 != unwanted {
				t.Errorf("%s\noffers %s: %v", text, label, unwanted)
			} else if i >= 0 && !strings.HasSuffix(c.quote(c.uri("a.rules"), items[i].TextEdit.Range), ":"+want[0]) {
				t.Errorf("%s\nreplaces %s", text, c.quote(c.uri("a.rules"), items[i].TextEdit.Range))
			}
		}
	}
}

func TestSymbols(t *testing.T) {
	c := start(t, false)
	symbols := ask[[]protocol.DocumentSymbol](c, "textDocument/documentSymbol", c.edit("base.rules", base))
	if len(symbols) != 2 || symbols[0].Name != "small" || c.quote(c.uri("base.rules"), symbols[1].Children[0].SelectionRange) != "base.rules:7:zero" {
		t.Errorf("%s", encode(symbols))
	}
	if found := ask[[]protocol.SymbolInformation](c, "workspace/symbol", object{"query": "ZER"}); len(found) != 1 || found[0].Name != "base.zero" {
		t.Errorf("%s", encode(found))
	}
}

func TestFormatting(t *testing.T) {
	c := start(t, false)
	for text, want := range map[string]string{
		"def  a = 1 // 😀": `[{"range":{"start":{"line":0,"character":0},"end":{"line":0,"character":16}},"newText":"def a = 1 // 😀\n"}]`,
		"def a = 1\r\n":   "[]",
		"def  a\n":        "[]",
	} {
		if got := string(c.call("textDocument/formatting", c.edit("a.rules", text)).Result); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func (c *client) tokens(text string) string {
	var shown []string
	var at protocol.Position
	data, l := ask[protocol.SemanticTokens](c, "textDocument/semanticTokens/full", c.edit("a.rules", text)).Data, newLines(text)
	for token := range slices.Chunk(data, 5) {
		if token[0] > 0 {
			at = protocol.Position{Line: at.Line + token[0]}
		}
		at.Character += token[1]
		word := text[l.offset(at):l.offset(protocol.Position{Line: at.Line, Character: at.Character + token[2]})]
		shown = append(shown, word+"·"+legend().TokenTypes[token[3]])
	}
	return strings.Join(shown, " ")
}

func TestSemanticTokens(t *testing.T) {
	c := start(t, false)
	for text, want := range map[string]string{
		"def f(n) = target.name != \"😀\" && // why\n  n %2 == f(i8)": `def·keyword f·function n·parameter target·function name·property "😀"·string ` +
			"// why·comment n·parameter 2·number f·function i8·type",
		"rule r {\nbr label %j\nj: preds ...\n%rest...\nmatch %x = fneg %y\n}": "rule·keyword r·method br·keyword label·keyword %j·variable j:·variable preds·keyword " +
			"%rest·variable match·keyword %x·variable fneg·keyword %y·variable",
		"define i8 @f(i8 %x) {\nb: ; why\n  ret i8 %x\n}": "define·keyword i8·type @f·macro i8·type %x·variable b:·variable ; why·comment ret·keyword i8·type %x·variable",
		"rule r {\n%5 = tail call noundef i8 @f(<2 x i8> <i8 1, i8 poison>) #2, !dbg !7\n}": "rule·keyword r·method %5·variable tail·modifier call·keyword noundef·keyword i8·type " +
			"@f·macro 2·number x·type i8·type i8·type 1·number i8·type poison·enumMember 2·number !dbg·modifier !7·modifier",
		"rule r {\n%r = add|sub nsw <2 x i8> %x, C\n=>\nreplace %r with $(shl(C, 1))\n}": "rule·keyword r·method %r·variable add·keyword sub·keyword nsw·modifier " +
			"2·number x·type i8·type %x·variable C·parameter =>·operator replace·function %r·variable with·keyword shl·function C·parameter 1·number",
	} {
		if got := c.tokens(text); got != want {
			t.Errorf("%s\nis  %s\nnot %s", text, got, want)
		}
	}
}

func TestEveryPrefixOfAFileGetsAnswers(t *testing.T) {
	c := start(t, false)
	text := "import \"a.rules\"\n@g = global [1 x i8] c\"a\"\ndefine void @f() {\n}\n" + base + "override rule x.y { for A, B in (é, 1)\nl: %r = call <2 x T> @\"f\"(%a...) => $(a.b).c\r} }"
	for end := range text {
		at := c.edit("a.rules", text[:end]+"‸")
		for _, method := range strings.Fields("hover definition references completion documentSymbol formatting semanticTokens/full") {
			ask[any](c, "textDocument/"+method, at)
		}
	}
}

func TestVerdicts(t *testing.T) {
	testenv.Tool(t, "z3")
	c := start(t, true)
	const rules = "def right = 0\nrule a {\n  %r = add i8 %x, C\n  when C == right\n  =>\n  %r = %x\n}\n"
	c.edit("a.rules", rules)
	c.expectDiagnostics("a.rules", "2:a hint: a: proved")
	if got := c.hover(strings.Replace(rules, "rule a", "rule ‸a", 1)); !strings.Contains(got, "a: proved") {
		t.Error(got)
	}
	c.edit("a.rules", strings.Replace(rules, "0", "1", 1))
	c.expectDiagnostics("a.rules", "2:a warning: a: counterexample")
}

func TestProofCanBeCancelled(t *testing.T) {
	// This solver never answers.
	c := start(t, true)
	c.save("z3", "#!/bin/sh\nexec sleep 600\n")
	os.Chmod(filepath.Join(c.dir, "z3"), 0o755)
	t.Setenv("PATH", c.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	progress := func(kind string) (token string) {
		m := c.await(func(m message) bool {
			return m.Method == "$/progress" && strings.Contains(string(m.Params), `"kind":"`+kind)
		})
		return decode[struct{ Token string }](c, m.Params).Token
	}
	const rule = "rule a {\n  %s = mul i64 %x, %y\n  %r = udiv %s, %y\n  when false || one_use(%s)\n  =>\n  %r = udiv %s, %y\n}\n"
	c.edit("a.rules", rule)
	c.notify("window/workDoneProgress/cancel", object{"token": progress("begin")})
	progress("end")
	c.edit("a.rules", rule+"\n")
	progress("begin")
	c.edit("a.rules", "")
	progress("end")
	c.expectDiagnostics("a.rules")
}

func TestBadMessages(t *testing.T) {
	c := start(t, false)
	if got := cmp.Or(c.call("textDocument/absent", nil).Error, &failure{}); got.Code != methodNotFound {
		t.Error(got)
	}
	if got := cmp.Or(c.call("textDocument/hover", 3).Error, &failure{}); got.Code != invalidParams {
		t.Error(got)
	}
	io.WriteString(c.out, "Content-Length: 1\r\n\r\n{")
	c.await(func(m message) bool { return m.Error != nil && m.Error.Code == parseError })
	if got := c.places("definition", object{"textDocument": object{"uri": c.uri("absent.rules")}}); got != "" {
		t.Error(got)
	}
	for input, want := range map[string]string{"hello\n\n": "no valid Content-Length", "": "without a shutdown request"} {
		if err := Serve(strings.NewReader(input), io.Discard, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", input, err)
		}
	}
}

// BenchmarkAnswers times an edit and then one request, in a file that imports a whole pipeline.
func BenchmarkAnswers(b *testing.B) {
	text := "import \"aarch64.rules\"\n" + strings.Replace(guarded("when gep.‸near(1, 2)"), `import "base.rules"`, "", 1)
	for _, method := range strings.Fields("hover definition references completion documentSymbol formatting semanticTokens/full diagnostics") {
		b.Run(method, func(b *testing.B) {
			c := start(b, false)
			for b.Loop() {
				if at := c.edit("a.rules", text); method != "diagnostics" {
					c.call("textDocument/"+method, at)
				} else {
					c.await(func(m message) bool { return m.Method == "textDocument/publishDiagnostics" })
				}
			}
		})
	}
}

// The server looks names up without the compiler, so this holds it to files that the compiler accepts.
func TestEveryShippedNameIsResolved(t *testing.T) {
	s := &server{workspace: newWorkspace(), builtins: map[symbol][]engine.Builtin{}}
	table, _ := engine.Builtins(nil)
	for _, b := range table {
		s.builtins[builtinSymbol(b)] = []engine.Builtin{b}
	}
	for _, f := range s.fileAt(s.shipped.path("aarch64.rules")).view.files {
		for _, w := range f.words() {
			isKnown := w.kind != unknownKind && (w.kind != fieldKind || len(s.builtins[w.symbol]) > 0)
			if w.Class == dsl.ClassName && !isKnown && w.Text() != "_" && w.within.keyword != "target" && !slices.Contains(exprFunctions, w.Text()) {
				t.Errorf("%s: %s is not resolved", w.Span, w.Text())
			}
		}
	}
}
