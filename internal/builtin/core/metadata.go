package core

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/hatch"
	"github.com/rewrite/rewrite/ir"
)

func metadataEntries() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Func2("has_metadata(v, kind)", `The instruction has that attachment: has_metadata(%v, "nontemporal").`,
			func(_ *hatch.Context, v *ir.Value, kind string) bool { return !v.Metadata(kind).IsNone() }),
		hatch.Func2("metadata(v, kind)", "That attachment. If there is none, attaching the result attaches nothing.",
			func(_ *hatch.Context, v *ir.Value, kind string) ir.Metadata { return v.Metadata(kind) }),
		hatch.Field("attachments(v)", "All the instruction's metadata, for `, metadata $(...)`.",
			func(v *ir.Value) []ir.Attachment { return slices.Clone(v.Attachments()) }),
		hatch.Field("attachment.kind", "Its name, without the !.", func(a ir.Attachment) string { return a.Kind }),
		hatch.Func1("has_function_attribute(attribute)", `The function that is being rewritten has the attribute: has_function_attribute("minsize").`, functionHas).Means(free),
	}
}

func functionHas(c *hatch.Context, attribute string) bool {
	attrs := c.Func.Attrs()
	if _, ok := attrs.Lookup(attribute); ok {
		return true
	}
	for word := range strings.FieldsSeq(attrs.String()) {
		if name, _, _ := strings.Cut(word, "("); name == attribute {
			return true
		}
	}
	return false
}
