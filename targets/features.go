package targets

// This file works out which features a function has, and so its machine.

import (
	"slices"
	"strings"
)

type machineKey struct{ cpu, features string }

// maxMachines bounds a target's cache, which lasts as long as the process.
const maxMachines = 64

// Machine is MachineFor with no processor named.
func (t *Target) Machine(features string) *Machine { return t.MachineFor("", features) }

// MachineFor returns the facts for a function with the given "target-cpu" and "target-features"
// attributes, such as "sifive-p670" and "+zbkb,-c".
//
// As in LLVM, the processor's features come first and the list then applies from left to right.
// Turning a feature on turns on all that it implies. Turning one off turns off all that imply it.
func (t *Target) MachineFor(cpu, features string) *Machine {
	t.lock.Lock()
	defer t.lock.Unlock()
	if known := t.machines[machineKey{cpu, features}]; known != nil {
		return known
	}
	// The arguments may be slices of a large module's text, which the cache must not keep.
	key := machineKey{strings.Clone(cpu), strings.Clone(features)}
	machine := t.baseline
	machine.features = t.featuresOf(key)
	for _, f := range t.features {
		if machine.HasFeature(f.Name) {
			f.applyTo(&machine)
		}
	}
	if t.machines == nil || len(t.machines) == maxMachines {
		t.machines = make(map[machineKey]*Machine)
	}
	t.machines[key] = &machine
	return &machine
}

func (t *Target) featuresOf(key machineKey) map[string]bool {
	on := map[string]bool{}
	for _, name := range t.cpus[key.cpu] {
		t.turnOn(on, name)
	}
	for item := range strings.SplitSeq(key.features, ",") {
		if name, ok := strings.CutPrefix(item, "+"); ok {
			t.turnOn(on, name)
		} else if name, ok := strings.CutPrefix(item, "-"); ok {
			t.turnOff(on, name)
		}
	}
	return on
}

func (t *Target) turnOn(on map[string]bool, name string) {
	if on[name] {
		return
	}
	on[name] = true
	for _, implied := range t.implies[name] {
		t.turnOn(on, implied)
	}
}

func (t *Target) turnOff(on map[string]bool, name string) {
	if !on[name] {
		return
	}
	delete(on, name)
	for other, implied := range t.implies {
		if slices.Contains(implied, name) {
			t.turnOff(on, other)
		}
	}
}
