// This file holds the verifier, which checks what a transformation could break.

package ir

import (
	"errors"
	"fmt"

	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/internal/dominators"
)

// Verify returns the first fault in f's blocks, types, phis, dominance or use lists, or nil.
// It takes nearly linear time. It does not check attributes or metadata.
func Verify(f *Function) error {
	c := verifier{f: f, edges: make([]int32, len(f.Blocks)), incoming: make([]*Value, len(f.Blocks))}
	if err := c.blocks(); err != nil {
		return err
	}
	for _, param := range f.Params {
		if err := checkUseLists(param); err != nil {
			return c.fault(f.Entry().first, fmt.Errorf("%s: %w", param.Ref(), err))
		}
	}
	for v := range f.Instructions() {
		if err := c.instruction(v); err != nil {
			return c.fault(v, err)
		}
	}
	return nil
}

type verifier struct {
	f        *Function
	tree     dominators.Tree
	entries  []int32  // by block ID: the edges into it from reachable blocks that it does not dominate
	edges    []int32  // by block ID: scratch for comparing lists of edges, all zero between uses
	incoming []*Value // by block ID: scratch for what the current phi takes from it
}

// fault reports err at v or, if v is new or nil, at its function.
func (c *verifier) fault(v *Value, err error) error {
	m := c.f.Module
	if v == nil {
		return diag.At(m.Name, m.src, int(c.f.Global.start), "in @%s: %v", c.f.Name, err)
	} else if v.source.start == 0 || v.state&edited != 0 {
		err = fmt.Errorf("%w, in `%s`", err, v)
	}
	if v.source.start == 0 {
		return c.fault(nil, err)
	}
	return diag.At(m.Name, m.src, int(v.source.start), "%v", err)
}

// blocks checks the shape of each block and the edges between them, and finds the dominators.
func (c *verifier) blocks() error {
	blocks := c.f.Blocks
	g := dominators.Graph{Start: make([]int32, 1, len(blocks)+1)}
	preds := make([][]*Block, len(blocks))
	for _, b := range blocks {
		if !c.owns(b) || b.Terminator() == nil {
			return c.fault(b.last, fmt.Errorf("block %s is misnumbered or has no terminator", b.Ref()))
		}
		for i, successor := range b.Successors() {
			if err := c.edge(b.last, i, successor); err != nil {
				return c.fault(b.last, err)
			}
			g.Edges, preds[successor.ID] = append(g.Edges, successor.ID), append(preds[successor.ID], b)
		}
		g.Start = append(g.Start, int32(len(g.Edges)))
	}
	c.tree, c.entries = dominators.New(g, 0), make([]int32, len(blocks))
	for _, b := range blocks {
		if !c.sameEdges(preds[b.ID], b.Preds) {
			return c.fault(b.first, fmt.Errorf("the predecessors of %s are out of date", b.Ref()))
		}
		for _, pred := range b.Preds {
			if c.tree.Reachable(pred.ID) && !c.tree.Dominates(b.ID, pred.ID) {
				c.entries[b.ID]++
			}
		}
	}
	return nil
}

func (c *verifier) owns(b *Block) bool {
	return b != nil && int(b.ID) < len(c.f.Blocks) && c.f.Blocks[b.ID] == b
}

func (c *verifier) edge(terminator *Value, i int, target *Block) error {
	if !c.owns(target) {
		return errors.New("a successor is not in this function")
	} else if target.ID == 0 {
		return errors.New("the entry block cannot be a successor")
	}
	unwinds := terminator.Op == OpInvoke && i == 1 || terminator.Op == OpCatchSwitch || terminator.Op == OpCleanupRet
	if isPad := target.Pad() != nil; isPad != unwinds {
		return fmt.Errorf("%s must start with an exception pad if, and only if, it is reached by unwinding", target.Ref())
	}
	return nil
}

// sameEdges reports whether got lists the blocks of want, each as often.
func (c *verifier) sameEdges(want, got []*Block) bool {
	for _, b := range want {
		c.edges[b.ID]++
	}
	for _, b := range got {
		if !c.owns(b) || c.edges[b.ID] == 0 {
			return false
		}
		c.edges[b.ID]--
	}
	return len(want) == len(got)
}

func (c *verifier) instruction(v *Value) error {
	if err := checkPlace(v); err != nil {
		return err
	}
	if v.Op == OpPhi {
		if err := c.phi(v); err != nil {
			return err
		}
	}
	for i := range v.operands {
		if err := c.operand(&v.operands[i]); err != nil {
			return err
		}
	}
	if err := checkUseLists(v); err != nil {
		return err
	}
	return c.typing(v)
}

func checkPlace(v *Value) error {
	prev := v.prev
	switch {
	case !v.Op.IsInstruction() || prev != nil && (prev.next != v || prev.Block != v.Block || !prev.Before(v)):
		return errors.New("the block's list of instructions is broken")
	case v.Op.IsTerminator() && v.next != nil:
		return fmt.Errorf("%s must end its block", v.Op)
	case v.Op == OpPhi && prev != nil && prev.Op != OpPhi:
		return errors.New("a phi must be at the start of its block")
	case v.Op.IsPad() && prev != nil && prev.Op != OpPhi && prev.Op != OpDebug:
		return fmt.Errorf("only phis may come before %s", v.Op)
	case v.Op == OpCall && v.Flags.Has(MustTail):
		next := v.next
		for next.Op == OpDebug || next.Op == OpBitCast {
			next = next.next
		}
		if next.Op != OpRet {
			return errors.New("a musttail call must be followed by ret")
		}
	}
	return nil
}

func (c *verifier) phi(v *Value) error {
	var from []*Block
	if v.extra != nil {
		from = v.extra.blocks
	}
	if len(from) != len(v.operands) || !c.sameEdges(v.Block.Preds, from) {
		return errors.New("a phi needs one entry for each edge into its block")
	}
	for i, pred := range from {
		c.incoming[pred.ID] = v.Operand(i)
	}
	for i, pred := range from {
		if !Same(c.incoming[pred.ID], v.Operand(i)) {
			return fmt.Errorf("the phi takes different values from %s", pred.Ref())
		}
	}
	return nil
}

func (c *verifier) operand(u *Use) error {
	def, user := u.value, u.User
	switch {
	case def == nil:
		return fmt.Errorf("operand %d is missing", u.index)
	case !def.Op.isLocal():
		return nil
	case def.Func() != c.f:
		return fmt.Errorf("%s is erased, detached or in another function", def.Ref())
	case u.prev == nil || *u.prev != u:
		return fmt.Errorf("this use is missing from the list of %s", def.Ref())
	case def.Op == OpArgument || user.Op == OpDebug || isMetadataArgument(u) || c.dominates(def, u):
		return nil
	}
	return fmt.Errorf("%s does not dominate this use", def.Ref())
}

func isMetadataArgument(u *Use) bool {
	return u.User.Op.IsCall() && u.Index() < len(u.User.Elem.Fields) && u.User.Elem.Fields[u.index] == MetadataType
}

func (c *verifier) dominates(def *Value, u *Use) bool {
	at := u.User
	if at.Op == OpPhi {
		if at = at.IncomingBlock(u.Index()).last; at == def {
			return def.Op != OpInvoke || def.Successors()[0] == u.User.Block || !c.tree.Reachable(at.Block.ID)
		}
	}
	switch {
	case !c.tree.Reachable(at.Block.ID):
		return true
	case def.Block == at.Block:
		return def.Before(at)
	case def.Op == OpInvoke: // the result exists only on the normal edge
		normal := def.Successors()[0]
		if c.entries[normal.ID] != 1 || !c.tree.Dominates(normal.ID, at.Block.ID) || c.tree.Dominates(normal.ID, def.Block.ID) {
			return false
		}
	}
	return c.tree.Dominates(def.Block.ID, at.Block.ID)
}

func checkUseLists(v *Value) error {
	count := 0
	for _, first := range [...]*Use{v.uses, v.debugUses} {
		for u := first; u != nil; u = u.next {
			if u.value != v || u.User.Block == nil || u.Index() >= len(u.User.operands) || u != &u.User.operands[u.index] {
				return errors.New("its use list has an entry that is not a use")
			} else if u.User.Op != OpDebug {
				count++
			}
		}
	}
	if count != v.NumUses() {
		return fmt.Errorf("it counts %d uses but lists %d", v.NumUses(), count)
	}
	return nil
}

func (c *verifier) typing(v *Value) error {
	allowed := v.Op.AllowedFlags()
	if v.Op == OpPhi || v.Op == OpSelect || v.Op == OpCall {
		if !holdsFloats(v.Type) {
			allowed &^= FastMath
		}
	} else if v.Op == OpDebug { // it may be written as a call
		allowed = tailKinds
	}
	if extra := v.Flags &^ allowed; extra != 0 {
		return fmt.Errorf("this %s cannot be %s", v.Op, extra)
	}
	if returned := c.f.Global.ValueType.Elem; v.Op == OpRet {
		if len(v.operands) == 0 && returned != Void || len(v.operands) > 0 && v.Operand(0).Type != returned {
			return fmt.Errorf("the function must return %s", returned)
		}
	}
	if in := v.Intrinsic(); in != nil && v.NumArgs() == len(in.Params) {
		for i, slot := range in.Params {
			if op := v.Operand(i).Op; slot.Immediate && op != OpConstInt && op != OpConstFloat {
				return fmt.Errorf("argument %d of %s must be a number", i+1, in.Name)
			}
		}
	}
	if message := checkTypes(v); message != "" {
		return errors.New(message)
	}
	return nil
}

// holdsFloats reports whether a phi, select or call of type t may have fast-math flags.
func holdsFloats(t *Type) bool {
	if t.Kind == StructKind && len(t.Fields) > 0 {
		t = t.Fields[0]
	}
	for t.Kind == ArrayKind {
		t = t.Elem
	}
	return isFloatLike(t)
}
