// Package lsp is a language server for rules files. It answers each request at once from
// [engine.Outline] and [dsl.Source.Words], and checks and proves rules in the background.
package lsp

// This file holds the session, and hands each message to its handler.

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/engine"
)

type server struct {
	*connection
	extensions []engine.Extension
	builtins   map[symbol][]engine.Builtin
	background sync.WaitGroup
	context    context.Context
	// edited wakes the goroutine that checks files.
	edited chan struct{}

	// lock is held while a message is handled, and guards the rest.
	lock                  sync.Mutex
	initialized, shutDown bool
	proves, showsProgress bool
	workspace
	// published is what the client has been told about each file.
	published map[string]string
	// progress has, by token, what cancels each proof that the client shows.
	progress map[string]context.CancelFunc
	requests int
}

// Serve speaks the Language Server Protocol until the client ends the session.
func Serve(in io.Reader, out io.Writer, extensions []engine.Extension) error {
	table, err := engine.Builtins(extensions)
	if err != nil {
		return err
	}
	builtins := map[symbol][]engine.Builtin{}
	for _, b := range table {
		if b.Signature != "record" { // No rule writes a record's name.
			builtins[builtinSymbol(b)] = append(builtins[builtinSymbol(b)], b)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &server{
		connection: &connection{in: bufio.NewReader(in), out: out}, extensions: extensions, builtins: builtins,
		context: ctx, edited: make(chan struct{}, 1), workspace: newWorkspace(),
		published: map[string]string{}, progress: map[string]context.CancelFunc{},
	}
	defer s.background.Wait()
	defer cancel()
	s.background.Go(s.keepChecking)
	handlers := s.handlers()
	for {
		body, err := s.read()
		if err != nil && err != io.EOF {
			return err
		}
		var m message
		malformed := json.Unmarshal(body, &m)
		switch ended := err == io.EOF || m.Method == "exit"; {
		case ended && s.shutDown:
			return nil
		case ended:
			return errors.New("the editor ended the session without a shutdown request")
		case malformed != nil:
			s.write(message{ID: encode(nil), Error: &failure{parseError, malformed.Error()}})
		case m.Method != "":
			result, failed := s.handle(m, handlers[m.Method])
			if m.ID != nil {
				s.write(message{ID: m.ID, Result: result, Error: failed})
			} else if failed != nil && failed.Code != methodNotFound {
				s.log(m.Method + ": " + failed.Message)
			}
		}
	}
}

type handler func(params json.RawMessage) (json.RawMessage, *failure)

func (s *server) handlers() map[string]handler {
	return map[string]handler{
		"initialize":                       request(s.initialize),
		"shutdown":                         notification(func(json.RawMessage) { s.shutDown = true }),
		"textDocument/didOpen":             notification(s.didOpen),
		"textDocument/didChange":           notification(s.didChange),
		"textDocument/didSave":             notification(s.didSave),
		"textDocument/didClose":            notification(s.didClose),
		"workspace/didChangeWatchedFiles":  notification(s.didChangeWatchedFiles),
		"window/workDoneProgress/cancel":   notification(s.cancelProgress),
		"textDocument/hover":               request(s.hover),
		"textDocument/definition":          request(s.definition),
		"textDocument/references":          request(s.references),
		"textDocument/completion":          request(s.completion),
		"textDocument/documentSymbol":      request(s.documentSymbols),
		"workspace/symbol":                 request(s.workspaceSymbols),
		"textDocument/formatting":          request(s.formatting),
		"textDocument/semanticTokens/full": request(s.semanticTokens),
	}
}

func request[P, R any](answer func(P) R) handler {
	return func(text json.RawMessage) (json.RawMessage, *failure) {
		var params P
		if err := json.Unmarshal(text, &params); err != nil && text != nil {
			return nil, &failure{invalidParams, err.Error()}
		}
		return encode(answer(params)), nil
	}
}

func notification[P any](act func(P)) handler {
	return request(func(params P) *struct{} {
		act(params)
		return nil
	})
}

func (s *server) handle(m message, h handler) (result json.RawMessage, failed *failure) {
	s.lock.Lock()
	defer s.lock.Unlock()
	defer func() {
		if cause := recover(); cause != nil { // One bad answer should not end the session.
			failed = &failure{internalError, fmt.Sprint(cause)}
		}
	}()
	switch {
	case !s.initialized && m.Method != "initialize":
		return nil, &failure{notInitialized, "the first request must be initialize"}
	case s.shutDown:
		return nil, &failure{invalidRequest, "the server is shut down"}
	case h == nil:
		return nil, &failure{methodNotFound, "there is no method " + m.Method}
	}
	return h(m.Params)
}

func (s *server) log(text string) {
	s.notify("window/logMessage", protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: text})
}

// initializeParams is the part of the request that is used. The library's type
// for the whole refuses clients that write an empty object as an empty array.
type initializeParams struct {
	RootURI               string
	WorkspaceFolders      []protocol.WorkspaceFolder
	InitializationOptions json.RawMessage
	Capabilities          json.RawMessage
}

func (s *server) initialize(params initializeParams) protocol.InitializeResult {
	options := struct{ Prove bool }{true}
	var client struct {
		Window struct{ WorkDoneProgress bool }
	}
	_ = json.Unmarshal(params.InitializationOptions, &options) // What is absent keeps its default.
	_ = json.Unmarshal(params.Capabilities, &client)
	s.initialized, s.proves, s.showsProgress = true, options.Prove, client.Window.WorkDoneProgress
	if len(params.WorkspaceFolders) == 0 && params.RootURI != "" {
		params.WorkspaceFolders = []protocol.WorkspaceFolder{{URI: params.RootURI}}
	}
	for _, folder := range params.WorkspaceFolders {
		go s.discover(pathOf(folder.URI)) // The end of the session does not wait for a large tree.
	}
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "rewrite"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true,
			},
			HoverProvider:              true,
			DefinitionProvider:         true,
			ReferencesProvider:         true,
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"%", "@", ".", `"`}},
			DocumentSymbolProvider:     true,
			WorkspaceSymbolProvider:    true,
			DocumentFormattingProvider: true,
			SemanticTokensProvider:     protocol.SemanticTokensOptions{Legend: legend(), Full: true},
		},
	}
}
