// Opcodes.

package ir

// An Op says what a Value is. Operands are in the order of the printed form.
type Op uint8

// The opcodes.
const (
	OpInvalid Op = iota

	// Terminators.
	OpRet
	OpBr     // no operand, or the condition; successors: true, false
	OpSwitch // the value, then each case; successors: default, then each case
	OpIndirectBr
	OpInvoke // as OpCall; successors: normal, unwind
	OpCallBr
	OpResume
	OpCatchSwitch
	OpCatchRet
	OpCleanupRet
	OpUnreachable

	// Binary operations.
	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem

	// Casts.
	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast

	// Memory.
	OpAlloca // no operand for one element, else the count
	OpLoad
	OpStore // value, pointer
	OpGEP   // pointer, indices
	OpFence
	OpCmpXchg   // pointer, expected, new
	OpAtomicRMW // pointer, value

	// Other instructions.
	OpFNeg
	OpICmp
	OpFCmp
	OpPhi
	OpSelect
	OpFreeze
	OpCall // arguments, bundle operands, callee
	OpVAArg
	OpExtractElement
	OpInsertElement
	OpShuffleVector // two vectors and the constant mask
	OpExtractValue
	OpInsertValue
	OpLandingPad
	OpCatchPad
	OpCleanupPad
	OpDebug // a debug record or debug intrinsic; see Debug

	// A function's parameter.
	OpArgument

	// Constants.
	OpGlobal
	OpConstInt   // a scalar, or a vector with the same integer in every lane
	OpConstFloat // likewise
	OpNull       // a scalar null pointer
	OpUndef
	OpPoison
	OpZero        // zero of any type but integers, floats, their vectors and ptr
	OpAggregate   // array, struct or vector; the operands are its elements
	OpConstExpr   // see Value.ExprOp
	OpOpaqueConst // blockaddress, none and the like: known only by their text

	// Operands that only calls take.
	OpInlineAsm
	OpMetadata // see Value.AsMetadata

	// NumOps is greater than every Op.
	NumOps
)

var opNames = [NumOps]string{
	OpInvalid: "invalid",
	OpRet:     "ret", OpBr: "br", OpSwitch: "switch", OpIndirectBr: "indirectbr", OpInvoke: "invoke",
	OpCallBr: "callbr", OpResume: "resume", OpCatchSwitch: "catchswitch", OpCatchRet: "catchret", OpCleanupRet: "cleanupret",
	OpUnreachable: "unreachable",
	OpAdd:         "add", OpSub: "sub", OpMul: "mul", OpUDiv: "udiv", OpSDiv: "sdiv",
	OpURem: "urem", OpSRem: "srem", OpShl: "shl", OpLShr: "lshr", OpAShr: "ashr",
	OpAnd: "and", OpOr: "or", OpXor: "xor", OpFAdd: "fadd", OpFSub: "fsub",
	OpFMul: "fmul", OpFDiv: "fdiv", OpFRem: "frem",
	OpTrunc: "trunc", OpZExt: "zext", OpSExt: "sext", OpFPTrunc: "fptrunc", OpFPExt: "fpext",
	OpFPToUI: "fptoui", OpFPToSI: "fptosi", OpUIToFP: "uitofp", OpSIToFP: "sitofp", OpPtrToInt: "ptrtoint",
	OpPtrToAddr: "ptrtoaddr", OpIntToPtr: "inttoptr", OpBitCast: "bitcast", OpAddrSpaceCast: "addrspacecast",
	OpAlloca: "alloca", OpLoad: "load", OpStore: "store", OpGEP: "getelementptr", OpFence: "fence",
	OpCmpXchg: "cmpxchg", OpAtomicRMW: "atomicrmw",
	OpFNeg: "fneg", OpICmp: "icmp", OpFCmp: "fcmp", OpPhi: "phi", OpSelect: "select",
	OpFreeze: "freeze", OpCall: "call", OpVAArg: "va_arg", OpExtractElement: "extractelement", OpInsertElement: "insertelement",
	OpShuffleVector: "shufflevector", OpExtractValue: "extractvalue", OpInsertValue: "insertvalue", OpLandingPad: "landingpad", OpCatchPad: "catchpad",
	OpCleanupPad: "cleanuppad", OpDebug: "debug",
	OpArgument: "argument",
	OpGlobal:   "global", OpConstInt: "integer", OpConstFloat: "floating-point", OpNull: "null", OpUndef: "undef",
	OpPoison: "poison", OpZero: "zeroinitializer", OpAggregate: "aggregate", OpConstExpr: "expression", OpOpaqueConst: "constant",
	OpInlineAsm: "asm", OpMetadata: "metadata",
}

var opsByName = func() map[string]Op {
	ops := make(map[string]Op)
	for op := OpRet; op < OpDebug; op++ {
		ops[opNames[op]] = op
	}
	return ops
}()

// LookupOp returns the instruction that has the given keyword.
func LookupOp(name string) (Op, bool) {
	op, ok := opsByName[name]
	return op, ok
}

// String returns the keyword of an instruction, or a word for any other kind of value.
func (op Op) String() string { return opNames[op] }

// IsInstruction reports whether values of this kind live in blocks. OpDebug does.
func (op Op) IsInstruction() bool { return OpRet <= op && op <= OpDebug }

// IsConstant reports whether op is a constant or the address of a global.
func (op Op) IsConstant() bool { return OpGlobal <= op && op <= OpOpaqueConst }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return OpRet <= op && op <= OpUnreachable }

// IsBinary reports whether op is integer or floating-point arithmetic on two operands.
func (op Op) IsBinary() bool { return OpAdd <= op && op <= OpFRem }

// IsCast reports whether op converts its operand to another type.
func (op Op) IsCast() bool { return OpTrunc <= op && op <= OpAddrSpaceCast }

// IsCall reports whether op is call, invoke or callbr.
func (op Op) IsCall() bool { return op == OpCall || op == OpInvoke || op == OpCallBr }

// IsPad reports whether op must be the first instruction after its block's phis.
func (op Op) IsPad() bool { return OpLandingPad <= op && op <= OpCleanupPad || op == OpCatchSwitch }

// IsCommutative reports whether op is a binary operation whose operands can be exchanged.
func (op Op) IsCommutative() bool {
	switch op {
	case OpAdd, OpMul, OpAnd, OpOr, OpXor, OpFAdd, OpFMul:
		return true
	}
	return false
}

func (op Op) isAligned() bool {
	return op == OpAlloca || op == OpLoad || op == OpStore || op == OpCmpXchg || op == OpAtomicRMW
}

// isLocal reports whether values of this kind belong to a function and have use lists.
func (op Op) isLocal() bool { return op <= OpArgument }
