// Package analyses keeps the facts computed about one function, on demand, for
// as long as they are valid. The analyses themselves are in its sub-packages.
//
// The dominator tree, the loops and memory SSA follow changes to the control flow by themselves.
// Package ir logs each edge that comes or goes between the ends of blocks (see ir.End), which makes
// a split or a merge a change to a few edges like any other. Nothing reads the log until a question
// is asked, so the function may be invalid in between. The dominator tree then repairs itself around
// the logged edges, and passes them on with those whose reachability has changed. The loops and
// memory SSA read that list when they in turn are asked for. If a repair of the tree takes longer
// than building it would, it is built anew and so are they.
package analyses

import (
	"unsafe"

	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// Lifetime says when a cached analysis is thrown away.
type Lifetime uint8

const (
	// UntilChange ends at any change to the function.
	UntilChange Lifetime = iota
	// UntilCFGChange ends when a block or an edge changes.
	UntilCFGChange
	// UntilPassEnd is for an analysis that keeps itself valid. If it is an
	// ir.Observer, it is told of every change.
	UntilPassEnd
	// UntilFunctionEnd is for an analysis that keeps itself valid without being an observer.
	UntilFunctionEnd
)

// A Key names one analysis. Keys are package-level variables.
type Key[T comparable] struct {
	index    int
	lifetime Lifetime
	compute  func(*Cache, T) T
}

var keyCount int

// NewKey declares an analysis. compute receives the worker's previous result,
// perhaps of another function, or the zero T, so that it can reuse the memory.
func NewKey[T comparable](lifetime Lifetime, compute func(c *Cache, stale T) T) *Key[T] {
	keyCount++
	return &Key[T]{index: keyCount - 1, lifetime: lifetime, compute: compute}
}

// A Cache holds the analyses of the function that one worker is rewriting.
type Cache struct {
	Func   *ir.Function
	Layout *ir.Layout

	// The dominator tree is asked for too often to go through a Key.
	dom    *cfg.DomTree
	hasDom bool

	results   []result
	observers []ir.Observer
	functions uint64 // how many have been started
	passes    uint64
}

// A result holds in one function, as long as a counter keeps its value.
type result struct {
	value           unsafe.Pointer // to the Key's T
	counter         *uint64
	function, count uint64
}

func (r *result) holds(c *Cache) bool { return r.function == c.functions && *r.counter == r.count }

// Start turns the cache to a new function.
func (c *Cache) Start(f *ir.Function) {
	if c.results == nil {
		c.results = make([]result, keyCount)
	}
	c.Func, c.Layout, c.hasDom = f, f.Module.Layout, false
	c.functions++
	c.EndPass()
}

// EndPass drops the analyses that last UntilPassEnd.
func (c *Cache) EndPass() {
	c.passes++
	c.observers = c.observers[:0]
}

// Observers returns the live analyses that must be told of each change.
func (c *Cache) Observers() []ir.Observer { return c.observers }

func (c *Cache) counter(lifetime Lifetime) *uint64 {
	return [...]*uint64{UntilChange: &c.Func.Version, UntilCFGChange: &c.Func.CFGVersion, UntilPassEnd: &c.passes, UntilFunctionEnd: &c.functions}[lifetime]
}

// Get returns the analysis, computing it if there is no valid result.
func (k *Key[T]) Get(c *Cache) T {
	r := &c.results[k.index]
	if !r.holds(c) {
		k.renew(c, r)
	}
	return *(*T)(r.value)
}

func (k *Key[T]) renew(c *Cache, r *result) {
	if r.value == nil {
		r.value = unsafe.Pointer(new(T))
	}
	value := (*T)(r.value)
	*value = k.compute(c, *value)
	r.counter = c.counter(k.lifetime)
	if r.function, r.count = c.functions, *r.counter; k.lifetime != UntilPassEnd {
		return
	}
	if observer, ok := any(*value).(ir.Observer); ok {
		c.observers = append(c.observers, observer)
	}
}

// Peek returns the analysis only if a valid result is at hand.
func (k *Key[T]) Peek(c *Cache) (value T, ok bool) {
	r := &c.results[k.index]
	if r.value != nil {
		value = *(*T)(r.value)
	}
	return value, r.holds(c)
}

// Dom returns the function's dominator tree.
func (c *Cache) Dom() *cfg.DomTree {
	if !c.hasDom {
		c.resetDom()
	}
	return c.dom
}

func (c *Cache) resetDom() {
	if c.hasDom = true; c.dom == nil {
		c.dom = new(cfg.DomTree)
	}
	c.dom.Reset(c.Func)
}

// CutOff returns the blocks that have become unreachable, or were made so, since it was last
// called or Dom was first. They are fit for ir.Function.EraseBlocks.
func (c *Cache) CutOff() []*ir.Block { return c.Dom().CutOff() }
