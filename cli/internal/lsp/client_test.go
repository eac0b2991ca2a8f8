package lsp

// This file is an editor for the tests.

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, ProveFlag) {
		m.Run()
	} else if err := Prove(os.Stdin, os.Stdout, nil); err != nil {
		log.Fatal(err)
	}
}

type object = map[string]any

type client struct {
	testing.TB
	connection
	dir      string
	received chan message
	texts    map[string]string
	// shown has the latest diagnostics of each file.
	shown map[string][]protocol.Diagnostic
}

func start(t testing.TB, proves bool) *client {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	serverIn, out := io.Pipe()
	in, serverOut := io.Pipe()
	c := &client{TB: t, connection: connection{in: bufio.NewReader(in), out: out}, dir: t.TempDir(),
		received: make(chan message, 1000), texts: map[string]string{}, shown: map[string][]protocol.Diagnostic{}}
	ended := make(chan error)
	go func() { ended <- Serve(serverIn, serverOut, nil) }()
	go func() {
		for body, err := c.read(); err == nil; body, err = c.read() {
			var m message
			json.Unmarshal(body, &m)
			c.received <- m
		}
	}()
	t.Cleanup(func() {
		ask[any](c, "shutdown", nil)
		c.notify("exit", nil)
		if err := <-ended; err != nil {
			t.Error(err)
		}
		serverOut.Close()
	})
	ask[any](c, "initialize", object{"initializationOptions": object{"prove": proves}, "capabilities": object{"window": object{"workDoneProgress": true}}})
	return c
}

func (c *client) await(wanted func(message) bool) message {
	c.Helper()
	for {
		select {
		case m := <-c.received:
			if m.Method == "textDocument/publishDiagnostics" {
				params := decode[protocol.PublishDiagnosticsParams](c, m.Params)
				c.shown[params.URI] = params.Diagnostics
			}
			if wanted(m) {
				return m
			}
		case <-time.After(time.Minute):
			c.Fatalf("the server is silent; it shows %s", encode(c.shown))
		}
	}
}

func decode[T any](c *client, text json.RawMessage) (value T) {
	c.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		c.Fatalf("%v in %s", err, text)
	}
	return value
}

func (c *client) call(method string, params any) message {
	c.Helper()
	c.write(message{ID: encode(1), Method: method, Params: encode(params)})
	return c.await(func(m message) bool { return m.Method == "" })
}

func ask[T any](c *client, method string, params any) T {
	c.Helper()
	reply := c.call(method, params)
	if reply.Error != nil {
		c.Fatalf("%s %s: %s", method, encode(params), reply.Error.Message)
	}
	return decode[T](c, reply.Result)
}

func (c *client) uri(name string) string { return new(workspace).uriOf(filepath.Join(c.dir, name)) }

func (c *client) save(name, text string) {
	path := filepath.Join(c.dir, name)
	os.MkdirAll(filepath.Dir(path), 0o777)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		c.Fatal(err)
	}
}

// edit opens or changes a document, and returns the parameters for a request at the ‸ in its text.
func (c *client) edit(name, text string) object {
	before, after, _ := strings.Cut(text, "‸")
	text, uri := before+after, c.uri(name)
	if _, open := c.texts[uri]; open {
		c.notify("textDocument/didChange", object{"textDocument": object{"uri": uri}, "contentChanges": []object{{"text": text}}})
	} else {
		c.notify("textDocument/didOpen", object{"textDocument": object{"uri": uri, "text": text}})
	}
	c.texts[uri] = text
	return object{"textDocument": object{"uri": uri}, "position": newLines(text).position(len(before))}
}

// quote gives a place as "file:line:text", with lines from 1.
func (c *client) quote(uri string, at protocol.Range) string {
	text, open := c.texts[uri]
	if !open {
		saved, err := os.ReadFile(pathOf(uri))
		if err != nil {
			c.Fatal(err)
		}
		text = string(saved)
	}
	l := newLines(text)
	return fmt.Sprintf("%s:%d:%s", filepath.Base(pathOf(uri)), at.Start.Line+1, text[l.offset(at.Start):l.offset(at.End)])
}

// expectDiagnostics waits until a file's diagnostics start with these texts.
func (c *client) expectDiagnostics(name string, want ...string) {
	c.Helper()
	fit := func(message) bool {
		shown, published := c.shown[c.uri(name)]
		return published && slices.EqualFunc(shown, want, func(d protocol.Diagnostic, want string) bool {
			severity := []string{1: "error", "warning", "information", "hint"}[*d.Severity]
			return strings.HasPrefix(c.quote(c.uri(name), d.Range)+" "+severity+": "+d.Message, name[strings.LastIndex(name, "/")+1:]+":"+want)
		})
	}
	if !fit(message{}) {
		c.await(fit)
	}
}
