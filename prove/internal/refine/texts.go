package refine

// This file reads the IR that a rules file holds as text: constants, and the meanings of a user's intrinsics.

import (
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// parseConstant returns nil if the text is not a constant of the type.
func parseConstant(t *ir.Type, text string) *ir.Value {
	if strings.ContainsAny(text, `@%"`) {
		notCovered("the constant %s", text)
	}
	module, _ := ir.Parse("constant", nil)
	constant, _ := module.ParseConstant(t, text)
	return constant
}

// meaningOf returns the function that says what a line's callee does, or nil.
func (t *typing) meaningOf(line *rule.Instruction) *ir.Function {
	if f := t.libraryFunction(line); f != nil {
		return f
	}
	callee := line.Callee
	if callee == nil || callee.Declaration == nil || callee.Declaration.Definition == "" || !strings.HasPrefix(callee.Name, "llvm.") {
		return nil
	}
	declaration := callee.Declaration
	if t.meanings[callee.Name] == nil {
		module, err := ir.Parse("@"+callee.Name, []byte(strings.Join(append([]string{declaration.Definition}, declaration.Mentioned...), "\n")))
		var f *ir.Function
		if err == nil {
			f, err = module.Function(callee.Name)
		}
		if err == nil {
			err = ir.Verify(f)
		}
		if err != nil {
			notCovered("the definition of @%s cannot be read", callee.Name)
		}
		t.meanings[callee.Name] = f
	}
	return t.meanings[callee.Name]
}

// parameterType returns the type that the meaning of a line's callee gives argument i, or nil.
func (t *typing) parameterType(line *rule.Instruction, i int) *ir.Type {
	if line == nil {
		return nil
	} else if f := t.meaningOf(line); f != nil && i < len(f.Params) {
		return f.Params[i].Type
	}
	return nil
}
