package lsp

// This file answers the requests about a whole document: symbols, formatting and semantic tokens.

import (
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/dsl"
)

func (k kind) symbolKind() protocol.SymbolKind {
	switch k {
	case ruleKind:
		return protocol.SymbolKindMethod
	case defKind:
		return protocol.SymbolKindFunction
	}
	return protocol.SymbolKindNamespace
}

func (s *server) documentSymbols(params protocol.DocumentSymbolParams) []protocol.DocumentSymbol {
	if f := s.fileAt(pathOf(params.TextDocument.URI)); f != nil {
		return f.symbols(f.Items)
	}
	return nil
}

func (f *file) symbols(items []*dsl.Item) []protocol.DocumentSymbol {
	symbols := []protocol.DocumentSymbol{}
	for _, item := range items {
		kind, name := declared(item)
		if item.Extend != nil {
			kind, name = passKind, item.Extend.Pass
		}
		if kind == unknownKind {
			symbols = append(symbols, f.symbols(item.Items)...)
			continue
		}
		symbols = append(symbols, protocol.DocumentSymbol{
			Name: name.Value, Kind: kind.symbolKind(), Detail: new(strings.Fields(item.Head.Text())[0]),
			Range: f.rangeOf(item.At), SelectionRange: f.rangeOf(f.Source.At(name)), Children: f.symbols(item.Items),
		})
	}
	return symbols
}

// workspaceSymbols searches the open files and all that they import.
func (s *server) workspaceSymbols(params protocol.WorkspaceSymbolParams) []protocol.SymbolInformation {
	found, seen := []protocol.SymbolInformation{}, map[protocol.Location]bool{}
	for _, open := range s.sortedDocuments() {
		f := s.fileAt(open.path)
		if f == nil {
			continue
		}
		for _, d := range f.view.declarations {
			if !strings.Contains(strings.ToLower(d.name), strings.ToLower(params.Query)) {
				continue
			}
			if at := s.locate(d.file, d.at); !seen[at] {
				found, seen[at] = append(found, protocol.SymbolInformation{Name: d.name, Kind: d.kind.symbolKind(), Location: at}), true
			}
		}
	}
	return found
}

// formatting changes nothing in a file with a syntax error, which is on show already.
func (s *server) formatting(params protocol.DocumentFormattingParams) []protocol.TextEdit {
	d := s.documents[pathOf(params.TextDocument.URI)]
	if d == nil {
		return nil
	}
	formatted, err := dsl.Format(d.path, []byte(d.text))
	if err != nil || string(formatted) == strings.ReplaceAll(d.text, "\r\n", "\n") {
		return []protocol.TextEdit{}
	}
	lines := newLines(dsl.NewSource(d.path, d.text).Text)
	return []protocol.TextEdit{{Range: lines.between(0, len(lines.text)), NewText: string(formatted)}}
}

// The types of semantic token, in the order of the legend.
const (
	commentToken = iota
	stringToken
	numberToken
	keywordToken
	operatorToken
	modifierToken
	typeToken
	enumMemberToken
	variableToken
	parameterToken
	functionToken
	methodToken
	propertyToken
	namespaceToken
	macroToken
	noToken
)

func legend() protocol.SemanticTokensLegend {
	return protocol.SemanticTokensLegend{
		TokenTypes: strings.Fields("comment string number keyword operator modifier type enumMember " +
			"variable parameter function method property namespace macro"),
		TokenModifiers: []string{"defaultLibrary"},
	}
}

func (w word) tokenType() protocol.UInteger {
	if w.kind == boundKind && !strings.HasPrefix(w.name, "%") {
		return parameterToken
	}
	if w.kind != unknownKind {
		return [...]protocol.UInteger{
			ruleKind: methodToken, passKind: namespaceToken, defKind: functionToken, boundKind: variableToken,
			builtinKind: functionToken, fieldKind: propertyToken, globalKind: macroToken,
		}[w.kind]
	}
	if w.Text() == "=>" {
		return operatorToken
	}
	return [...]protocol.UInteger{
		dsl.ClassSign: noToken, dsl.ClassComment: commentToken, dsl.ClassString: stringToken, dsl.ClassNumber: numberToken,
		dsl.ClassDeclaration: keywordToken, dsl.ClassKeyword: keywordToken, dsl.ClassOpcode: keywordToken,
		dsl.ClassModifier: modifierToken, dsl.ClassType: typeToken, dsl.ClassConstant: enumMemberToken, dsl.ClassName: noToken,
	}[w.Class]
}

func (s *server) semanticTokens(params protocol.SemanticTokensParams) *protocol.SemanticTokens {
	f := s.fileAt(pathOf(params.TextDocument.URI))
	if f == nil {
		return nil
	}
	data, previous := []protocol.UInteger{}, 0
	for _, w := range f.words() {
		if w.tokenType() == noToken {
			continue
		}
		var modifiers protocol.UInteger
		if w.kind == builtinKind || w.kind == fieldKind {
			modifiers = 1
		}
		// A token's place is given from the one before, or from the start of its line.
		gap := f.text[previous:w.Start]
		down, right := strings.Count(gap, "\n"), units(gap[strings.LastIndexByte(gap, '\n')+1:])
		data, previous = append(data, protocol.UInteger(down), right, units(w.Text()), w.tokenType(), modifiers), w.Start
	}
	return &protocol.SemanticTokens{Data: data}
}
