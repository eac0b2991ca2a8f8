// The printing of instructions from their parsed form.

package ir

func (p *printer) instruction(v *Value) {
	if v.Op == OpDebug {
		p.debug(v)
		return
	}
	p.result(v)
	p.opcode(v)
	p.operands(v)
	if v.Ordering != NotAtomic {
		p.word(v.SyncScope())
		p.word(v.Ordering.String())
		if v.Op == OpCmpXchg {
			p.word(v.FailureOrdering().String())
		}
	}
	if v.Op.isAligned() && v.state&(defaultAligned|edited) != defaultAligned && v.Align() != 0 {
		p.str(", align ")
		p.int(v.Align())
	}
	if v.Op == OpAlloca && v.Type != Ptr {
		p.char(',')
		p.addrSpace(v.Type)
	}
	p.attachments(v)
}

// result writes the "%x = " of an instruction that has one.
func (p *printer) result(v *Value) {
	if v.Type != Void {
		p.char('%')
		p.valueName(v)
		p.str(" = ")
	}
}

func (p *printer) attachments(v *Value) {
	for i := range v.attachments {
		p.str(", !")
		p.str(v.attachments[i].Kind)
		p.char(' ')
		p.metadata(v.attachments[i].Node)
	}
}

func (p *printer) addrSpace(pointer *Type) {
	p.str(" addrspace(")
	p.int(int64(pointer.AddrSpace))
	p.char(')')
}

// opcode writes the keywords that come before the operands.
func (p *printer) opcode(v *Value) {
	if v.Flags&tailKinds != 0 {
		p.str((v.Flags & tailKinds).String())
		p.char(' ')
	}
	p.str(v.Op.String())
	if v.Ordering != NotAtomic && (v.Op == OpLoad || v.Op == OpStore) {
		p.str(" atomic")
	}
	if flags := v.Flags &^ (tailKinds | Cleanup); flags != 0 && v.state&edited != 0 {
		p.flags(v.Op, flags)
	} else if flags != 0 {
		p.buf = flags.appendTo(p.buf)
	}
	switch v.Op {
	case OpICmp, OpFCmp:
		p.word(v.Pred.String())
	case OpAtomicRMW:
		p.word(v.RMWOperation())
	}
}

func (p *printer) operands(v *Value) {
	op, count := v.Op, len(v.operands)
	if op.IsCall() {
		p.call(v)
		return
	}
	if op == OpUnreachable || op == OpFence {
		return
	}
	switch p.char(' '); {
	case op == OpLoad:
		p.typ(v.Type)
		p.str(", ")
		p.typed(v.Operand(0))
	case op == OpAlloca, op == OpGEP:
		if p.typ(v.Elem); count > 0 {
			p.str(", ")
			p.typedList(v, 0, count)
		}
	case op.IsBinary(), op == OpICmp, op == OpFCmp:
		p.typed(v.Operand(0))
		p.str(", ")
		p.ref(v.Operand(1))
	case op.IsCast():
		p.typed(v.Operand(0))
		p.str(" to ")
		p.typ(v.Type)
	case op == OpPhi:
		p.phi(v)
	case op.IsPad(), op == OpCatchRet, op == OpCleanupRet:
		p.exceptionHandling(v)
	case op.IsTerminator():
		p.terminator(v)
	default:
		p.typedList(v, 0, count)
		for _, index := range v.Indices() {
			p.str(", ")
			p.int(int64(index))
		}
		if op == OpVAArg {
			p.str(", ")
			p.typ(v.Type)
		}
	}
}

func (p *printer) phi(v *Value) {
	p.typ(v.Type)
	for i := range v.operands {
		if i > 0 {
			p.char(',')
		}
		p.char(' ')
		p.incoming(v.Operand(i), v.IncomingBlock(i))
	}
}

func (p *printer) incoming(value *Value, from *Block) {
	p.str("[ ")
	p.ref(value)
	p.str(", ")
	p.blockRef(from)
	p.str(" ]")
}

func (p *printer) labels(blocks ...*Block) {
	for i, b := range blocks {
		p.comma(i)
		p.str("label ")
		p.blockRef(b)
	}
}

func (p *printer) labelList(blocks []*Block) {
	p.str(" [")
	p.labels(blocks...)
	p.char(']')
}

// continueLine breaks an instruction where LLVM does. In a message it writes a space instead.
func (p *printer) continueLine(indent int) {
	if p.f == nil || p.journal != nil {
		p.char(' ')
		return
	}
	p.str(p.f.Module.newline)
	p.str("          "[:indent])
}

func (p *printer) terminator(v *Value) {
	successors := v.Successors()
	if len(v.operands) > 0 {
		p.typed(v.Operand(0))
	} else if v.Op == OpRet {
		p.str("void")
	}
	switch v.Op {
	case OpBr:
		p.comma(len(v.operands))
		p.labels(successors...)
	case OpIndirectBr:
		p.char(',')
		p.labelList(successors)
	case OpSwitch:
		p.str(", ")
		p.labels(successors[0])
		p.str(" [")
		for i := 1; i < len(successors); i++ {
			p.continueLine(4)
			p.typed(v.Operand(i))
			p.str(", ")
			p.labels(successors[i])
		}
		p.continueLine(2)
		p.char(']')
	}
}

func (p *printer) exceptionHandling(v *Value) {
	if v.Op == OpLandingPad {
		if p.typ(v.Type); v.Flags.Has(Cleanup) {
			p.continueLine(10)
			p.str("cleanup")
		}
		for i := range v.operands {
			if p.continueLine(10); v.Operand(i).Type.Kind == ArrayKind {
				p.str("filter ")
			} else {
				p.str("catch ")
			}
			p.typed(v.Operand(i))
		}
		return
	}
	if v.Op.IsPad() {
		p.str("within ")
	} else {
		p.str("from ")
	}
	p.ref(v.Operand(0))
	successors := v.Successors()
	switch v.Op {
	case OpCatchRet:
		p.str(" to ")
		p.labels(successors...)
	case OpCatchPad, OpCleanupPad:
		p.str(" [")
		p.typedList(v, 1, len(v.operands))
		p.char(']')
	default:
		handlers := len(successors)
		if handlers > 0 && v.extra.unwinds {
			handlers--
		}
		if v.Op == OpCatchSwitch {
			p.labelList(successors[:handlers])
		}
		if p.str(" unwind "); handlers == len(successors) {
			p.str("to caller")
		}
		p.labels(successors[handlers:]...)
	}
}

func (p *printer) attrs(a *Attrs) {
	if a != nil {
		p.word(a.text)
	}
}

func (p *printer) call(v *Value) {
	site, callee := v.extra.call, v.Callee()
	p.word(site.convention)
	p.attrs(site.result)
	if callee.Type != Ptr || p.f != nil && p.f.Module.codeSpace != 0 {
		p.addrSpace(callee.Type)
	}
	if p.char(' '); v.Elem.Variadic {
		p.typ(v.Elem)
	} else {
		p.typ(v.Type)
	}
	p.char(' ')
	p.ref(callee)
	p.char('(')
	for i, attrs := range site.args {
		arg := v.Operand(i)
		if p.comma(i); i < len(v.Elem.Fields) && v.Elem.Fields[i] != arg.Type {
			p.str("metadata ")
		}
		p.typ(arg.Type)
		p.attrs(attrs)
		p.char(' ')
		p.ref(arg)
	}
	if site.forwards {
		p.comma(len(site.args))
		p.str("...")
	}
	p.char(')')
	p.attrs(site.fn)
	p.bundles(v)
	if successors := v.Successors(); len(successors) > 0 {
		p.continueLine(10)
		p.str("to ")
		if p.labels(successors[0]); v.Op == OpInvoke {
			p.str(" unwind ")
			p.labels(successors[1])
		} else {
			p.labelList(successors[1:])
		}
	}
}

func (p *printer) bundles(v *Value) {
	if !v.HasBundles() {
		return
	}
	p.str(" [ ")
	for i, bundle := range v.Bundles() {
		p.comma(i)
		p.char('"')
		p.str(bundle.Tag)
		p.str(`"(`)
		p.typedList(v, bundle.Start, bundle.End)
		p.char(')')
	}
	p.str(" ]")
}

// declare notes that the output needs a declaration of g, if the input has none.
func (p *printer) declare(g *Global) {
	if g.text != "" && p.extras != nil {
		p.extras.declare(g)
		for _, needed := range g.needs {
			p.declare(needed)
		}
	}
}

// usesDebugCalls reports whether debug records are written as calls. A module cannot have both forms.
func (f *Function) usesDebugCalls() bool {
	if f.body.hasRecords || f.body.hasDebugCalls {
		return f.body.hasDebugCalls
	}
	d := f.Module.dialect()
	return d.debugCalls || d.version < gapsVersion
}

func (p *printer) debug(v *Value) {
	d, marker := v.extra.debug, ""
	isCall := p.f != nil && p.f.usesDebugCalls()
	if isCall {
		if v.Flags.Has(Tail) {
			p.str("tail ")
		}
		p.str("call void @" + debugIntrinsicPrefix)
		marker = "metadata "
		if v.state&edited != 0 {
			p.declare(p.f.Declare(debugIntrinsicPrefix+debugKindNames[d.Kind], d.Kind.intrinsicType()).Global())
		}
	} else {
		p.str("#dbg_")
	}
	p.str(debugKindNames[d.Kind])
	p.char('(')
	p.debugArguments(v, marker)
	if isCall {
		p.char(')')
		p.attachments(v)
	} else {
		p.str(", ")
		p.metadata(v.Metadata("dbg"))
		p.char(')')
	}
}

// debugArguments writes the operands of a debug record, each after the marker.
func (p *printer) debugArguments(v *Value, marker string) {
	d, locations := v.extra.debug, len(v.operands)
	next := func() {
		p.str(", ")
		p.str(marker)
	}
	location := func(operand *Value) {
		if operand.Op == OpMetadata {
			p.ref(operand)
		} else {
			p.typed(operand)
		}
	}
	if d.Kind == DebugAssign {
		locations--
	}
	switch p.str(marker); {
	case d.Kind == DebugLabel:
		p.metadata(d.Variable)
		return
	case d.ArgList:
		p.str("!DIArgList(")
		p.typedList(v, 0, locations)
		p.char(')')
	default:
		location(v.Operand(0))
	}
	next()
	p.metadata(d.Variable)
	next()
	p.metadata(d.Expression)
	if d.Kind == DebugAssign {
		next()
		p.metadata(d.AssignID)
		next()
		location(v.Operand(locations))
		next()
		p.metadata(d.AddressExpression)
	}
}
