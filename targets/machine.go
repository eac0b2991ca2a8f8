package targets

// This file answers questions about one machine.

import "slices"

// A Machine is a target's facts, refined by one function's features. Widths are
// in bits; sizes, alignments and offsets are in bytes.
type Machine struct {
	name                                    string
	features                                map[string]bool // those that are on
	stores, fastMisaligned, bswaps, rotates []bitCount
	addressing                              []addressingMode
	facts                                   map[string]fact
}

// String returns the name of the machine's target.
func (m *Machine) String() string { return m.name }

// HasStore reports whether one instruction stores an integer of that width.
func (m *Machine) HasStore(bits int) bool { return slices.Contains(m.stores, bitCount{bits}) }

// FastAccess reports whether an access of that width runs at full speed at that alignment.
func (m *Machine) FastAccess(bits, align int) bool {
	return align >= bits/8 || slices.Contains(m.fastMisaligned, bitCount{bits})
}

// HasByteSwap reports whether it is cheap to reverse the bytes of an integer of that width.
func (m *Machine) HasByteSwap(bits int) bool { return slices.Contains(m.bswaps, bitCount{bits}) }

// HasRotate reports whether it is cheap to rotate an integer of that width.
func (m *Machine) HasRotate(bits int) bool { return slices.Contains(m.rotates, bitCount{bits}) }

// CanAddress reports whether one access of that size reaches base + scale*index
// + offset. A scale of 0 means that there is no index.
func (m *Machine) CanAddress(size int, scale, offset int64) bool {
	return slices.ContainsFunc(m.addressing, func(mode addressingMode) bool {
		unit := int64(1)
		if mode.Scaled {
			unit = int64(size)
		}
		if unit <= 0 || offset%unit != 0 || scale%unit != 0 || offset/unit < mode.Min || offset/unit > mode.Max {
			return false
		}
		return scale == 0 && len(mode.IndexScales) == 0 || slices.Contains(mode.IndexScales, scale/unit)
	}) || scale == 0 && offset == 0
}

// HasFeature reports whether a feature is on, as Target.MachineFor decides.
func (m *Machine) HasFeature(name string) bool { return m.features[name] }

// Fact returns an entry of the file's [facts] table. True is 1 and false is 0.
func (m *Machine) Fact(name string) (value int64, stated bool) {
	f, stated := m.facts[name]
	return f.value, stated
}
