package lsp

// This file reads and writes JSON-RPC messages. The libraries that do so import package
// net, which would link the command dynamically and slow every start.

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// A message is a request, a notification (with no ID) or a response (with no Method).
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

// A failure is the error of a response.
type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The protocol's codes for a failure.
const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	internalError  = -32603
	notInitialized = -32002
)

type connection struct {
	in      *bufio.Reader
	writing sync.Mutex
	out     io.Writer
}

// read returns the next message's body, or io.EOF after the last.
func (c *connection) read() ([]byte, error) {
	length := -1
	for {
		line, err := c.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(line) == "" {
			break
		}
		if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, "Content-Length") {
			if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil {
				length = n
			}
		}
	}
	if length < 0 {
		return nil, errors.New("a message has no valid Content-Length header; rewrite lsp is for an editor to start")
	}
	var body bytes.Buffer
	_, err := io.CopyN(&body, c.in, int64(length))
	return body.Bytes(), err
}

// write ignores errors: once the client has gone, read ends the session.
func (c *connection) write(m message) {
	m.Version = "2.0"
	body := encode(m)
	c.writing.Lock()
	defer c.writing.Unlock()
	fmt.Fprintf(c.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (c *connection) notify(method string, params any) {
	c.write(message{Method: method, Params: encode(params)})
}

// encode takes the protocol's types, all of which have a JSON form.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
