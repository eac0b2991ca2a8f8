package dsl

// This file skims a rule, just enough to tell which instructions it could match,
// so that most shipped rules are never parsed.

// An Outline has the words that stand in the places of a pattern's instruction, for any
// choice of a `for` line or of a|b.
type Outline struct {
	Opcodes []string
	// Callees is empty if the instruction may call any function.
	Callees []string
	// Others has, for the root, the opcodes of all the pattern's other instructions.
	Others []string
	// Inner has the operands that the pattern defines, whatever the choices.
	Inner []Outline
	// Literals has the operands that are neither values' names nor _. It may also have a type, an index or an alignment.
	Literals [][]string
	// Qualifiers has the words between the opcode and the first operand: flags, a predicate, a type.
	Qualifiers []string
}

// skim returns the `for` lines and the pattern's instructions.
func (r *RuleText) skim(loops, statements [][]Token) (_, _ [][]Token) {
	for tokens := range r.lines() {
		if r.isArrow(tokens[0]) {
			break
		}
		switch r.source.text(tokens[0]) {
		case "when", "let", "some":
		case "for":
			loops = append(loops, tokens)
		default:
			statements = append(statements, tokens)
		}
	}
	return loops, statements
}

// RootOpcodes is Outline().Opcodes, at less cost.
func (r *RuleText) RootOpcodes() []string {
	loops, statements := r.skim(make([][]Token, 0, 4), make([][]Token, 0, 8))
	if len(statements) == 0 {
		return nil
	}
	return r.opcodes(withoutResult(statements[len(statements)-1]), loops)
}

// Outline skims a rule that is known to be well formed, from its root down.
func (r *RuleText) Outline() Outline {
	loops, statements := r.skim(make([][]Token, 0, 4), make([][]Token, 0, 8))
	outline := r.outlineOfLast(statements, loops)
	for _, other := range statements[:len(statements)-1] {
		outline.Others = append(outline.Others, r.opcodes(withoutResult(other), loops)...)
	}
	return outline
}

func (r *RuleText) outlineOfLast(statements, loops [][]Token) Outline {
	last := withoutResult(statements[len(statements)-1])
	outline := Outline{Opcodes: r.opcodes(last, loops), Callees: r.callees(last, loops)}
	inOperands := false
	for i := 1; i < len(last); i++ {
		t := last[i]
		endsOperand := i+1 == len(last) || r.source.text(last[i+1]) == "," || r.source.text(last[i+1]) == ")"
		switch isWord := t.Kind == Word || t.Kind == Number; {
		case isWord && endsOperand && last[i-1].Kind != Attachment && r.source.text(last[i-1]) != "|":
			outline.Literals = append(outline.Literals, r.spellings(t, loops))
		case isWord && !inOperands:
			outline.Qualifiers = append(outline.Qualifiers, r.spellings(t, loops)...)
		case t.Kind == Local:
			for j, inner := range statements[:len(statements)-1] {
				if r.source.text(inner[0]) == r.source.text(t) {
					outline.Inner = append(outline.Inner, r.outlineOfLast(statements[:j+1], loops))
				}
			}
		}
		inOperands = inOperands || endsOperand
	}
	return outline
}

func withoutResult(statement []Token) []Token {
	if statement[0].Kind == Local && len(statement) > 2 {
		return statement[2:]
	}
	return statement
}

func (r *RuleText) opcodes(statement []Token, loops [][]Token) []string {
	if r.source.text(statement[0]) == "tail" {
		return []string{"call"}
	}
	words := r.spellings(statement[0], loops)
	for i := 1; i+1 < len(statement) && r.source.text(statement[i]) == "|"; i += 2 {
		words = append(words, r.spellings(statement[i+1], loops)...)
	}
	return words
}

func (r *RuleText) callees(statement []Token, loops [][]Token) []string {
	var names []string
	for i := 1; i < len(statement); i++ {
		if next := r.source.text(statement[i]); next == "|" || next == "(" {
			names = append(names, r.spellings(statement[i-1], loops)...)
			if next == "(" {
				break
			}
		}
	}
	for _, name := range names {
		if name[0] != '@' {
			return nil
		}
	}
	return names
}

// spellings returns the words that a token stands for: its column of the `for`
// line that names it, or else itself.
func (r *RuleText) spellings(t Token, loops [][]Token) []string {
	word := r.source.text(t)
	for _, loop := range loops {
		if t.Kind != Word || 'a' <= word[0] && word[0] <= 'z' {
			break
		}
		cells := make([]string, 0, 32)
		names, column := -1, -1
		for _, cell := range loop[1:] {
			switch text := r.source.text(cell); {
			case cell.Kind == Punct:
			case names < 0 && text == "in":
				names, cells = len(cells), nil
			case names < 0 && text == word:
				column = len(cells)
				fallthrough
			default:
				cells = append(cells, text)
			}
		}
		if column >= 0 && names > 0 {
			var words []string
			for i := column; i < len(cells); i += names {
				words = append(words, cells[i])
			}
			return words
		}
	}
	return []string{word}
}
