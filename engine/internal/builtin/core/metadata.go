package core

// This file holds the guard functions on an instruction's metadata and the function's attributes.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func metadataEntries() []*native.Entry {
	return []*native.Entry{
		native.Func2("has_metadata(v, kind)", `The instruction has that attachment: has_metadata(%v, "nontemporal").`,
			func(_ *native.Context, v *ir.Value, kind string) bool { return !v.Metadata(kind).IsNone() }),
		native.Func2("metadata(v, kind)", "That attachment. If there is none, attaching the result attaches nothing.",
			func(_ *native.Context, v *ir.Value, kind string) ir.Metadata { return v.Metadata(kind) }),
		native.Field("attachments(v)", "All the instruction's metadata, for `, metadata $(...)`.",
			func(v *ir.Value) []ir.Attachment { return slices.Clone(v.Attachments()) }),
		native.Field("attachment.kind", "Its name, without the !.", func(a ir.Attachment) string { return a.Kind }),
		native.Func1("has_function_attribute(attribute)", `The function that is being rewritten has the attribute: has_function_attribute("minsize").`, functionHas).Means(free),
	}
}

func functionHas(c *native.Context, attribute string) bool {
	_, isString := c.Func.Attrs().Lookup(attribute)
	return isString || c.Func.Attrs().HasKeyword(attribute)
}
