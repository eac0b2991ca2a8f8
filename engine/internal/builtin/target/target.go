// Package target gives rules the facts about the machine, as the global `target`.
package target

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// Entries returns `target` and its members.
func Entries() []*native.Entry {
	return native.Topic("The target",
		native.Record[*targets.Machine]("machine", "A target's facts, refined by the function's target-features."),
		native.Func0("target", "The machine that this function is compiled for.", func(c *native.Context) *targets.Machine { return c.Target }),
		native.Field("target.name", "The name of its file, without the extension.", (*targets.Machine).String),
		native.Func2("target.has_store(T)", "Whether one instruction stores this integer type.", hasStore),
		native.Func3("target.fast_store(T, align)", "Whether it has that store, and it runs at full speed at this alignment.", fastStore),
		native.Func2("target.has_bswap(T)", "Whether a byte swap of this integer type is cheap.", listed("cheap byte swap", (*targets.Machine).HasByteSwap)),
		native.Func2("target.has_rotate(T)", "Whether a rotate of this integer type is cheap.", listed("cheap rotate", (*targets.Machine).HasRotate)),
		native.Func4("target.can_address(size, scale, offset)", "Whether one access of size bytes reaches base + scale * index + offset. With scale 0 there is no index.", canAddress),
		native.Func2("target.has_feature(name)", "Whether the function's target-features turn this feature on.",
			func(_ *native.Context, m *targets.Machine, name string) bool { return m.HasFeature(name) }),
		native.Func2("target.fact(name)", "An entry of the target file's [facts] table, with true as 1; undefined if there is none.", fact),
	)
}

// listed makes a question about a type out of one about a width.
func listed(what string, has func(*targets.Machine, int) bool) func(*native.Context, *targets.Machine, *ir.Type) bool {
	return func(c *native.Context, m *targets.Machine, t *ir.Type) bool {
		return t.IsInt() && has(m, t.Bits) || c.Explaining && c.Because("%v has no %s of %v", m, what, t)
	}
}

var hasStore = listed("store", (*targets.Machine).HasStore)

func fastStore(c *native.Context, m *targets.Machine, t *ir.Type, align int) bool {
	return hasStore(c, m, t) &&
		(m.FastAccess(t.Bits, align) || c.Explaining && c.Because("on %v a store of %v with align %d is slow", m, t, align))
}

func canAddress(c *native.Context, m *targets.Machine, size, scale, offset int) bool {
	return m.CanAddress(size, int64(scale), int64(offset)) ||
		c.Explaining && c.Because("no addressing mode of %v gives a %d-byte access the scale %d and the offset %d", m, size, scale, offset)
}

func fact(c *native.Context, m *targets.Machine, name string) int {
	value, stated := m.Fact(name)
	if !stated {
		c.Because("%v states no fact %q", m, name)
		c.Undefined()
	}
	return int(value)
}
