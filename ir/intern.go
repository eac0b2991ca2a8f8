// The table that gives each derived type, such as [4 x i8], one address.

package ir

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

var (
	lastTypeID atomic.Uint64

	// internedTypes maps a typeKey to a weak.Pointer[Type]. An entry goes when its type is no
	// longer in use, so a process that reads many modules does not keep the types of them all.
	internedTypes sync.Map
)

// A typeKey identifies a derived type. It names the type's parts by id, so as not to keep them alive.
type typeKey struct {
	kind   Kind
	flag   bool
	size   int64
	elem   uint64
	detail string
}

func fieldsKey(fields []*Type) string {
	key := make([]byte, 0, 64)
	for _, field := range fields {
		key = binary.AppendUvarint(key, field.id)
	}
	return string(key)
}

// intern returns the type that has the given key. If there is none, fill describes it.
// The type must point to each part that its key names, since a part that is made anew has another id.
func intern(key typeKey, fill func(*Type)) *Type {
	if entry, ok := internedTypes.Load(key); ok {
		if t := entry.(weak.Pointer[Type]).Value(); t != nil {
			return t
		}
	}
	t := &Type{Kind: key.kind, id: lastTypeID.Add(1)}
	fill(t)
	isUnsized := func(part *Type) bool { return part != nil && part.unsized }
	t.unsized = t.Kind == FuncKind || isUnsized(t.Elem) || slices.ContainsFunc(t.Fields, isUnsized)
	t.keepText()
	return publish(key, t)
}

// publish enters t in the table and returns it, unless another goroutine has entered its like.
func publish(key typeKey, t *Type) *Type {
	pointer := weak.Make(t)
	for {
		entry, taken := internedTypes.LoadOrStore(key, pointer)
		if !taken {
			runtime.AddCleanup(t, func(key typeKey) { internedTypes.CompareAndDelete(key, pointer) }, key)
			return t
		}
		if other := entry.(weak.Pointer[Type]).Value(); other != nil {
			return other
		}
		internedTypes.CompareAndDelete(key, entry)
	}
}
