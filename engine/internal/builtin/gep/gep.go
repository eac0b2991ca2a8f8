// Package gep gives rules the constant offsets inside a GEP's indices, and the
// actions that compute the address without them.
package gep

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/offsets"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

const (
	// maxIndexUses bounds the search among an index's uses, or n GEPs on one index would cost n*n.
	maxIndexUses = 32
	// maxOffsetDepth bounds the search for an access through constant GEPs of an address.
	maxOffsetDepth = 4
)

// Entries returns the guard functions and actions of GEP splitting.
func Entries() []*native.Entry {
	return append(native.Topic("GEP offsets",
		native.Func1("splits_of(gep)", "The ways to take a constant out of a GEP with a variable index: from its pointer and its indices, then from its indices alone.", splitsOf).Implies(native.Indexed),
		native.Record[*offsets.Split]("split", "A GEP, seen as a variable base plus one constant offset."),
		native.Field("split.gep", "The GEP.", func(s *offsets.Split) *ir.Value { return s.GEP }),
		native.Field("split.pointer", "What the base adds the variables to.", (*offsets.Split).Pointer),
		native.Field("split.from_pointer", "Whether the offset includes that of the GEP's own pointer, a constant GEP.", func(s *offsets.Split) bool { return s.Outer }),
		native.Field("split.offset", "The constant, in bytes, with the GEP's fields and constant indices.", func(s *offsets.Split) int { return int(s.Offset) }),
		native.Field("split.is_base", "Whether the GEP computes the variable base and nothing more.", (*offsets.Split).IsBase),
		native.Field("split.variables", "The variables that the base adds to the pointer, before extension.", variables),
		native.Field("split.scales", "The bytes that each variable counts for; negative if it is subtracted.", scales),
		native.Field("split.bypassed", "The instructions between the GEP and that pointer and those variables.", (*offsets.Split).Bypassed),
		native.Func1("split.other_users", "What else uses the bypassed instructions; undefined if one has over 32 uses.", otherUsers),
		native.Func1("split.neighbours", "The splits of other GEPs with the same base: up to 8 before it, then up to 8 after it, the nearest first.",
			func(c *native.Context, s *offsets.Split) []*offsets.Split {
				return offsets.FamiliesOf(&c.Cache).Neighbours(s)
			}),
		native.Func1("address_uses(pointer)", "Each use of a pointer, seen through constant GEPs.",
			func(c *native.Context, pointer *ir.Value) []use { return appendUses(nil, c.Layout, pointer, 0, 0) }),
		native.Record[use]("address_use", "An instruction that uses an address."),
		native.Field("address_use.user", "The instruction.", func(u use) *ir.Value { return u.user }),
		native.Field("address_use.size", "The bytes that it loads or stores there, or 0 if it needs the address itself.", func(u use) int { return int(u.size) }),
		native.Field("address_use.offset", "What the constant GEPs on the way add to the address.", func(u use) int { return int(u.offset) }),
		native.Maker(native.Func2("advance POINTER by SPLIT", "The pointer plus the split's variables, without its constant and without flags.", advance)).
			Requires(native.Func2("can_advance(pointer, split)", "", canAdvance)),
		native.Maker(native.Func1("reuse_base GEP", "A GEP that is a base, without the flags that hold only for its own address.", reuseBase)),
	), native.Topic("Distances between pointers", distanceEntries()...)...)
}

func splitsOf(c *native.Context, gep *ir.Value) (list []*offsets.Split) {
	if !offsets.HasVariableIndex(gep) {
		return nil
	}
	if s, ok := offsets.Of(c.Layout, gep); ok {
		if wider := s; wider.Widen(c.Layout) && wider.Offset != s.Offset {
			list = append(list, new(wider))
		}
		if s.Pulled != 0 {
			list = append(list, new(s))
		}
	}
	if list == nil && c.Explaining {
		c.Because("no constant can leave an index of %v: that takes add, sub or `or disjoint`, with nsw under a sign extension and nuw under a zero extension", native.Ref{Value: gep})
	}
	return list
}

func variables(s *offsets.Split) []*ir.Value {
	var list []*ir.Value
	for _, t := range s.Terms() {
		list = append(list, t.Variable)
	}
	return list
}

func scales(s *offsets.Split) []int {
	var list []int
	for _, t := range s.Terms() {
		if t.Negated {
			t.Stride = -t.Stride
		}
		list = append(list, int(t.Stride))
	}
	return list
}

func otherUsers(c *native.Context, s *offsets.Split) []*ir.Value {
	var list []*ir.Value
	for _, v := range s.Bypassed() {
		if v.NumUses() > maxIndexUses {
			c.Because("%v has over %d uses", native.Ref{Value: v}, maxIndexUses)
			c.Undefined()
			return nil
		}
		for u := range v.Uses() {
			if u.User != s.GEP && !slices.Contains(s.Bypassed(), u.User) {
				list = append(list, u.User)
			}
		}
	}
	return list
}

type use struct {
	user         *ir.Value
	size, offset int64
}

func (u use) String() string {
	return fmt.Sprintf("%v (%d bytes at %+d)", native.Place{Value: u.user}, u.size, u.offset)
}

func appendUses(list []use, layout *ir.Layout, address *ir.Value, offset int64, depth int) []use {
	for u := range address.Uses() {
		if further, constant := layout.ConstantOffset(u.User); constant && depth < maxOffsetDepth {
			list = appendUses(list, layout, u.User, offset+further, depth+1)
		} else {
			list = append(list, use{u.User, accessSize(layout, u), offset})
		}
	}
	return list
}

// accessSize leaves out ordered atomics, whose instructions often take no offset.
func accessSize(layout *ir.Layout, u *ir.Use) int64 {
	_, t := alias.Accessed(u.User)
	isAddress := u.User.Op == ir.OpLoad || u.User.Op == ir.OpStore && u.Index() == 1
	if !isAddress || !layout.HasFixedSize(t) || u.User.Ordering > ir.Monotonic {
		return 0
	}
	return layout.StoreSize(t)
}

func canAdvance(c *native.Context, pointer *ir.Value, s *offsets.Split) bool {
	unavailable := func(t offsets.Term) bool { return !c.Dom().Dominates(t.Variable, c.Root) }
	return pointer.Type == s.GEP.Type && (s.GEP == c.Root || !slices.ContainsFunc(s.Terms(), unavailable)) ||
		c.Because("the split of %v has another type of pointer, or a variable that is not available here", native.Ref{Value: s.GEP})
}

func advance(c *native.Context, pointer *ir.Value, s *offsets.Split) *ir.Value {
	families := offsets.FamiliesOf(&c.Cache) // before the base is there to be listed
	base := s.Advance(c.Build, c.Layout, pointer)
	if pointer == s.Pointer() && s.GEP == c.Root {
		families.AddBase(base, s)
	}
	return base
}

func reuseBase(c *native.Context, gep *ir.Value) *ir.Value {
	if s, ok := offsets.Of(c.Layout, gep); ok && s.IsBase() {
		gep.DropPoisonFacts(0)
		for _, extension := range s.Bypassed() {
			extension.DropPoisonFacts(0)
		}
	}
	return gep
}
