package plugin

// This file is rewrite's side of the exchange with source/plugin.cpp. Every field but
// a module ends with a NUL. A request is the setup, the module's name and the module.
// A reply is any number of the first two records, and then one of the last two:
//
//	"warning" text
//	"firing" function rule file directory line column
//	"unchanged"
//	"module" module
//
// A function is given by its place among the defined ones, since it may have no name.

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// ReplyFlag follows "rewrite plugin" when a plugin runs it.
const ReplyFlag = "-internal-reply"

// A Request is what a plugin sends.
type Request struct {
	Setup
	Name   string
	Module []byte
}

// ParseRequest is an error if another build of the executable made the plugin. That
// one's shipped rules may differ, and a compiler cache would not know of the change.
func ParseRequest(data []byte) (*Request, error) {
	r, fields := new(Request), bytes.SplitN(data, []byte{0}, 3)
	if len(fields) < 3 {
		return nil, errors.New(ReplyFlag + " is for plugins to use")
	}
	r.Name, r.Module = string(fields[1]), fields[2]
	self, err := fingerprint()
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(fields[0], &r.Setup) != nil || r.Maker != self {
		path, _ := os.Executable()
		return nil, fmt.Errorf("%s has changed since it made this plugin; make the plugin again", path)
	}
	return r, nil
}

// Reply writes what a run on m did. The run must have listed its firings.
func (r *Request) Reply(w io.Writer, m *ir.Module, done *engine.Result, result []byte) error {
	out := bufio.NewWriter(w)
	record := func(fields ...any) {
		for _, field := range fields {
			fmt.Fprint(out, field, "\x00")
		}
	}
	for _, warning := range done.Warnings {
		record("warning", warning)
	}
	place := map[string]int{}
	for i, name := range m.FunctionNames() {
		place[name] = i
	}
	for _, firing := range done.Details {
		file := firing.Location.Field("scope").Field("file")
		name, _ := file.Field("filename").Text()
		directory, _ := file.Field("directory").Text()
		line, _ := firing.Location.Field("line").Int64()
		column, _ := firing.Location.Field("column").Int64()
		record("firing", place[firing.Function], firing.Rule, name, directory, line, column)
	}
	if len(done.Details) == 0 || bytes.Equal(result, r.Module) {
		record("unchanged")
	} else {
		record("module")
		out.Write(result)
	}
	return out.Flush()
}
