package dsl

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/spelling"
)

// This file parses the inside of a rule. `for` lines and `a|b` replace single tokens,
// and a token may decide the form of its line, so lines are parsed after the replacement.

// maxVariants bounds the combinations of one rule's `for` lines and alternatives.
const maxVariants = 4096

// A Rule is what stands between a rule's braces.
type Rule struct {
	// Variants has one entry for each combination of choices. It is empty if Err is not nil.
	Variants []*Variant
	// Arrow is the zero Span if there is no =>.
	Arrow Span
	// IsPattern is set by [ParsePattern].
	IsPattern bool
	// Err joins the rule's syntax errors.
	Err error
}

// A Variant is a rule with one row chosen of each `for` line, and one side of each `a|b`.
type Variant struct {
	// Label names the choices: "OP=add, nsw". It is empty if there are none.
	Label string
	// Words says what each name of a `for` line stands for, which holds inside expressions too.
	Words map[string]Token
	// Head is what stands before the =>, and Replacement what follows it.
	Head, Replacement []*Line

	picks map[int]Token // by the offset of the first alternative
}

type ruleParser struct {
	*Rule
	source   *Source
	failures []error
}

func parseRule(source *Source, body []lexeme) *Rule { return parseBody(source, body, &Rule{}) }

func parseBody(source *Source, body []lexeme, into *Rule) *Rule {
	p := ruleParser{Rule: into, source: source}
	p.Variants = []*Variant{{Words: map[string]Token{}, picks: map[int]Token{}}}
	var head, replacement [][]Token
	lines := &head
	for line := range splitLines(source, body) {
		tokens, err := source.tokens(line)
		switch isArrow := source.text(line[0]) == "=>"; {
		case err != nil:
			p.fail(err)
		case isArrow && lines == &replacement:
			p.fail(source.span(line[0]).Errorf("a rule has only one =>"))
		case isArrow:
			p.Arrow, lines = source.span(line[0]), &replacement
		default:
			*lines = append(*lines, tokens)
		}
	}
	for _, tokens := range head {
		p.addChoices(tokens)
	}
	for i, tokens := range slices.Concat(head, replacement) {
		p.addLine(tokens, i < len(head))
	}
	if p.Err = errors.Join(p.failures...); p.Err != nil {
		p.Variants = nil
	}
	return p.Rule
}

func (p *ruleParser) fail(err error) {
	if len(p.failures) < maxErrors {
		p.failures = append(p.failures, err)
	}
}

// splitLines yields each line that is not empty. A => and a label each have a line of their own.
func splitLines(source *Source, body []lexeme) iter.Seq[[]lexeme] {
	return func(yield func([]lexeme) bool) {
		var line []lexeme
		inCases := false // between the brackets of a switch
		for i, l := range body {
			text := source.text(l)
			isBreak, isArrow := l.kind == newlineToken || l.kind == commentToken, l.kind == keywordToken && text == "=>"
			afterLabel := len(line) == 1 && line[0].kind == labelToken && text != "preds"
			if len(line) > 0 && (isBreak && !inCases && !continues(source, line, body[i+1:]) || isArrow || l.kind == labelToken || afterLabel || source.text(line[0]) == "=>") {
				if !yield(line) {
					return
				}
				line, inCases = nil, false
			}
			if !isBreak {
				line = append(line, l)
				inCases = text != "]" && (inCases || text == "[" && source.text(line[max(len(line)-3, 0)]) == "label")
			}
		}
		if len(line) > 0 {
			yield(line)
		}
	}
}

// continues reports whether a line goes on after a break, as LLVM prints an invoke or a landingpad. So does a `for` line after a comma.
func continues(source *Source, line, rest []lexeme) bool {
	if len(rest) > 0 && rest[0].kind == newlineToken {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	if source.text(line[0]) == "for" && source.text(line[len(line)-1]) == "," {
		return true
	}
	has := func(word string) bool {
		return slices.ContainsFunc(line[:min(len(line), 4)], func(l lexeme) bool { return source.text(l) == word })
	}
	next := source.text(rest[0])
	return next == "to" && len(rest) > 1 && source.text(rest[1]) == "label" || (next == "cleanup" || next == "catch" || next == "filter") && has("landingpad")
}

func isStatement(tokens []Token) bool {
	return tokens[0].Type != labelToken && tokens[0].Type != restToken && !slices.Contains([]string{"when", "let", "some", "for"}, tokens[0].Value)
}

// alternatives returns the tokens of the a|b|c that tokens starts with, or just the first.
func alternatives(tokens []Token) []Token {
	sides := tokens[:1:1]
	for i := 1; i+1 < len(tokens) && tokens[i].Value == "|"; i += 2 {
		sides = append(sides, tokens[i+1])
	}
	return sides
}

// addChoices multiplies the variants by the choices that a line offers.
func (p *ruleParser) addChoices(tokens []Token) {
	if tokens[0].Value == "for" {
		// addLine reports a line that does not parse.
		if line, err := parse(lineParser(), p.source, tokens); err == nil && p.isWellFormed(line.For) {
			p.multiply(len(line.For.Rows), tokens[0], line.For.choose)
		}
	}
	for i := 0; i < len(tokens); i++ {
		sides := alternatives(tokens[i:])
		width := 2 * (len(sides) - 1)
		if tokens[i].Value == "logical" && isStatement(tokens) { // It stands for the plain instruction too.
			sides = []Token{{Type: wordToken, Value: "bitwise", Pos: tokens[i].Pos}, tokens[i]}
		}
		if len(sides) > 1 {
			p.multiply(len(sides), sides[0], func(v *Variant, side int) string {
				v.picks[sides[0].Pos.Offset] = sides[side]
				return sides[side].Value
			})
			i += width
		}
	}
}

func (p *ruleParser) isWellFormed(loop *For) bool {
	for _, name := range loop.Names {
		if _, taken := p.Variants[0].Words[name.Name.Value]; taken || !spelling.IsUpper(name.Name.Value) {
			p.fail(p.source.At(name.Name).Errorf("for needs a new upper-case name"))
			return false
		}
	}
	for _, row := range loop.Rows {
		if len(row.Words) != len(loop.Names) {
			p.fail(p.source.At(row.Words[0].Token).Errorf("this has %d words for %d names", len(row.Words), len(loop.Names)))
			return false
		}
	}
	return true
}

// choose gives a variant the words of one row, and returns the label for that.
func (loop *For) choose(v *Variant, row int) string {
	labels := make([]string, len(loop.Names))
	for i, name := range loop.Names {
		word := loop.Rows[row].Words[i].Token
		v.Words[name.Name.Value], labels[i] = word, name.Name.Value+"="+word.Value
	}
	return strings.Join(labels, ", ")
}

// multiply gives each variant n successors, which choose tells apart.
func (p *ruleParser) multiply(n int, at Token, choose func(v *Variant, i int) (label string)) {
	if len(p.Variants)*n > maxVariants {
		p.fail(p.source.At(at).Errorf("a rule may stand for at most %d combinations of words", maxVariants))
		return
	}
	var product []*Variant
	for _, v := range p.Variants {
		for i := range n {
			next := &Variant{Words: maps.Clone(v.Words), picks: maps.Clone(v.picks)}
			next.Label = strings.TrimPrefix(v.Label+", "+choose(next, i), ", ")
			product = append(product, next)
		}
	}
	p.Variants = product
}

// addLine parses a line once for each way that it reads in the variants.
func (p *ruleParser) addLine(written []Token, inHead bool) {
	// With a choice missing, its lines would only give false errors.
	if len(p.failures) > 0 && slices.ContainsFunc(written, func(t Token) bool { return t.Value == "|" || spelling.IsUpper(t.Value) }) {
		return
	}
	readings := map[string]*Line{}
	for _, v := range p.Variants {
		tokens := v.substitute(written)
		reading := Node{tokens}.Text()
		if readings[reading] == nil {
			line, err := p.parseLine(tokens, inHead)
			if err != nil {
				p.fail(err)
				return
			}
			line.At, readings[reading] = p.source.Span(Node{written}), line
		}
		if inHead {
			v.Head = append(v.Head, readings[reading])
		} else {
			v.Replacement = append(v.Replacement, readings[reading])
		}
	}
}

func (v *Variant) substitute(written []Token) []Token {
	if !isStatement(written) {
		return written
	}
	tokens := make([]Token, 0, len(written))
	for i := 0; i < len(written); i++ {
		t := written[i]
		if picked, ok := v.picks[t.Pos.Offset]; ok {
			t, i = picked, i+2*(len(alternatives(written[i:]))-1)
		}
		if word, ok := v.Words[t.Value]; ok {
			t.Type, t.Value = word.Type, word.Value
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func (p *ruleParser) parseLine(tokens []Token, inHead bool) (*Line, error) {
	if isStatement(tokens) {
		classify(tokens)
		if bar := slices.IndexFunc(tokens, func(t Token) bool { return t.Value == "|" }); !inHead && bar >= 0 && bar+1 < len(tokens) {
			return nil, p.source.At(tokens[bar+1]).Errorf("a replacement cannot have alternatives; name them in a for line")
		}
		if head := headOf(tokens); inHead && (p.Arrow.Source != nil || p.IsPattern) && head.Type != opcodeToken {
			return nil, unknownOpcode(p.source.At(head), head.Value)
		}
	}
	return parse(lineParser(), p.source, tokens)
}
