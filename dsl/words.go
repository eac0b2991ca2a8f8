package dsl

import (
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// This file sorts the words of an instruction or an action into the kinds that the grammar names.

// AnyOpcode is the word that matches every instruction.
const AnyOpcode = "instruction"

var (
	constantWords = strings.Fields("null undef poison zeroinitializer true false splat")
	// These are constants only in an instruction, since an action may have them as words.
	instructionConstants = strings.Fields("none inf nan qnan")
	asmWords             = strings.Fields("asm sideeffect alignstack inteldialect")
	tailWords            = strings.Fields("tail musttail notail")
	orderingWords        = strings.Fields("unordered monotonic acquire release acq_rel seq_cst")
	flagWords            = strings.Fields("nuw nsw exact disjoint nneg samesign inbounds nusw volatile atomic fast nnan ninf nsz arcp contract afn reassoc")
	typeWords            = strings.Fields("void ptr half bfloat float double x86_fp80 fp128 ppc_fp128 x86_amx x86_mmx token bool")
	reservedWords        = strings.Fields("label to unwind via if else within from caller catch filter")
	// trailerWords follow a comma that ends the operands.
	trailerWords = strings.Fields("align metadata label addrspace")
	// guardWords are what other rule languages write for `when`.
	guardWords = strings.Fields("if where guard unless require")
)

// Opcodes returns the words that can start an instruction.
func Opcodes() []string { return slices.Clone(opcodes()) }

var opcodes = sync.OnceValue(func() []string {
	words := []string{AnyOpcode}
	for op := range ir.NumOps {
		if _, ok := ir.LookupOp(op.String()); ok {
			words = append(words, op.String())
		}
	}
	return words
})

func isTypeWord(word string) bool {
	return slices.Contains(typeWords, word) || len(word) > 1 && word[0] == 'i' && strings.Trim(word[1:], "0123456789") == ""
}

// headIndex finds a statement's opcode or the name of its action.
func headIndex(tokens []Token) int {
	i := 0
	if isMatch(tokens) {
		i = 1
	}
	if len(tokens) > i+2 && tokens[i].Type == localToken && tokens[i+1].Value == "=" {
		i += 2
	}
	if i+1 < len(tokens) && slices.Contains(tailWords, tokens[i].Value) {
		i++
	}
	return i
}

// isMatch tells the clause from an extension's action of that name.
func isMatch(tokens []Token) bool {
	return len(tokens) > 3 && tokens[0].Value == "match" && tokens[2].Value == "="
}

func headOf(tokens []Token) Token { return tokens[headIndex(tokens)] }

// classify gives a statement's words their kinds. Flags and orderings are plain words in an action.
func classify(tokens []Token) {
	head := headIndex(tokens)
	_, isInstruction := ir.LookupOp(tokens[head].Value)
	isInstruction = isInstruction || tokens[head].Value == AnyOpcode
	isCall := slices.Contains([]string{"call", "invoke", "callbr"}, tokens[head].Value)
	for i := range tokens {
		t := &tokens[i]
		switch _, isFlag := ir.LookupFlag(t.Value); {
		case t.Value == "," && tokens[head].Value == "indirectbr":
		case t.Value == "," && i+1 < len(tokens) && tokens[i+1].Type != attachmentToken && !slices.Contains(trailerWords, tokens[i+1].Value):
			t.Type = commaToken
		case t.Type != wordToken:
		case isInstruction && i == head:
			t.Type = opcodeToken
		case t.Value == "_" || spelling.IsUpper(t.Value):
			t.Type = nameToken
		case isTypeWord(t.Value):
			t.Type = typeToken
		case slices.Contains(constantWords, t.Value):
			t.Type = constantToken
		case slices.Contains(instructionConstants, t.Value) && (isInstruction || i == head && i > 0 && i+1 == len(tokens)):
			t.Type = constantToken
		case isCall && slices.Contains(asmWords, t.Value):
			t.Type = reservedToken
		case isCall && t.Value == "metadata" && tokens[len(tokens)-1].Value != t.Value && tokens[i+1].Type != computedToken && !spelling.IsUpper(tokens[i+1].Value):
			t.Type = reservedToken
		case isCall && ir.IsAttribute(t.Value):
			t.Type = attributeToken
		case isCall && ir.IsConvention(t.Value):
			t.Type = conventionToken
		case isInstruction && slices.Contains(reservedWords, t.Value):
			t.Type = reservedToken
		case isInstruction && isFlag:
			t.Type = flagToken
		case isInstruction && slices.Contains(orderingWords, t.Value):
			t.Type = orderingToken
		}
	}
}

// unknownOpcode reports a line of a pattern that is no instruction.
func unknownOpcode(at Span, word string) error {
	if slices.Contains(guardWords, word) || spelling.DidYouMean(word, []string{"when"}) != "" {
		return at.Errorf("unknown opcode %s; a guard starts with when", word)
	}
	return at.Errorf("unknown opcode %s%s", word, spelling.DidYouMean(word, opcodes()))
}
