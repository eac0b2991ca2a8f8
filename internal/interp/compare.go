// Package interp runs small programs of IR, so that property tests can compare
// a function before and after a rewrite, in either byte order, without LLVM.
// The prover also replays counterexamples on it.
//
// It tracks undef for each bit and poison for each lane and byte, and it stops
// at undefined behaviour. Floating-point values are bits with no arithmetic.
// Aliasing promises (noalias, !tbaa) are not checked: a test must keep them.
package interp

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// ErrUndefined says that the original program has undefined behaviour, so that
// any rewrite of it is right.
var ErrUndefined = errors.New("undefined behaviour")

// Compare calls the function, with integer arguments, in two versions of a
// module. It returns nil if after refines before in the result, in the final
// bytes of each global, and in the sequence of volatile accesses and of calls to
// declared functions. Those touch no memory and return zero.
func Compare(before, after []byte, function string, args ...uint64) error {
	regions := map[string]uint64{}
	want, err := run(before, regions, function, args)
	if err != nil {
		return fmt.Errorf("before: %w", err)
	}
	got, err := run(after, regions, function, args)
	if err != nil {
		return fmt.Errorf("after: %v", err) // not wrapped: here it is the rewrite's fault
	}
	for i := range min(len(got.events), len(want.events)) {
		if g, w := got.events[i], want.events[i]; g.what != w.what || !g.data.refines(w.data) {
			return fmt.Errorf("event %d is %s %v, and was %s %v", i, g.what, g.data, w.what, w.data)
		}
	}
	if len(got.events) != len(want.events) {
		return fmt.Errorf("there are %d events, and were %d", len(got.events), len(want.events))
	}
	for _, name := range slices.Sorted(maps.Keys(regions)) {
		g, w := got.globalBytes(name), want.globalBytes(name)
		for i := range min(len(g), len(w)) {
			if !g[i].refines(w[i]) {
				return fmt.Errorf("byte %d of @%s is %v, and was %v", i, name, g[i], w[i])
			}
		}
	}
	return nil
}

// A stop is the panic that ends a run.
type stop struct{ err error }

func undefined(format string, args ...any) {
	panic(stop{fmt.Errorf("%w: %s", ErrUndefined, fmt.Sprintf(format, args...))})
}

func unsupported(what fmt.Stringer) {
	panic(stop{fmt.Errorf("the interpreter does not know %v", what)})
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(stop{err})
	}
	return result
}

// catch, when deferred, turns a stop into an error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case stop:
		*err = r.err
	default:
		panic(r)
	}
}

func newMachine(module *ir.Module, regions map[string]uint64) *machine {
	return &machine{module: module, layout: module.Layout, regions: regions,
		objects: map[uint64]*object{}, functions: map[string]*ir.Function{}}
}

func run(source []byte, regions map[string]uint64, function string, args []uint64) (m *machine, err error) {
	defer catch(&err)
	m = newMachine(must(ir.Parse("module", source)), regions)
	f := m.function(function)
	if len(args) != len(f.Params) {
		return nil, fmt.Errorf("@%s takes %d arguments", function, len(f.Params))
	}
	values := make([]value, len(args))
	for i, arg := range args {
		values[i] = value{defined(ir.NewUint(m.width(f.Params[i].Type), arg))}
	}
	m.record("return", m.call(f, values))
	return m, nil
}
