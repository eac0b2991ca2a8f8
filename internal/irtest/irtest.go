// Package irtest reads IR for tests.
package irtest

import (
	"testing"

	"github.com/rewrite/rewrite/ir"
)

// Function returns the function @f of a module, and fails the test if that cannot be read.
func Function(t testing.TB, module string) *ir.Function {
	t.Helper()
	m, err := ir.Parse("test.ll", []byte(module))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err)
	}
	return f
}
