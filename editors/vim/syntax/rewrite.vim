" Highlighting for the rules files of rewrite.
if exists('b:current_syntax')
  finish
endif

" With the dot in a word, a field such as load.align is no keyword.
syntax iskeyword @,48-57,_,.

syntax keyword rewriteKeyword when let some for match in not once worklist fixpoint forward backward first to from unwind keep
syntax keyword rewriteKeyword copy speculatively redirect via if else preds align metadata flags asm sideeffect within caller
syntax keyword rewriteKeyword cleanup catch global constant
syntax keyword rewriteConstant null undef poison zeroinitializer true false splat inf nan qnan
syntax keyword rewriteType void ptr half bfloat float double x86_fp80 fp128 ppc_fp128 x86_amx x86_mmx token label bool
syntax match rewriteType /\<i\d\+\>/
syntax match rewriteFunction /\<\l\k*\ze(/

" Before a bracket, shl and ult are guard functions.
syntax match rewriteOpcode /\v<%(instruction|ret|br|switch|indirectbr|invoke|callbr|resume|catchswitch|catchret)>\(@!/
syntax match rewriteOpcode /\v<%(cleanupret|unreachable|add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor|fadd)>\(@!/
syntax match rewriteOpcode /\v<%(fsub|fmul|fdiv|frem|trunc|zext|sext|fptrunc|fpext|fptoui|fptosi|uitofp|sitofp)>\(@!/
syntax match rewriteOpcode /\v<%(ptrtoint|ptrtoaddr|inttoptr|bitcast|addrspacecast|alloca|load|store|getelementptr)>\(@!/
syntax match rewriteOpcode /\v<%(fence|cmpxchg|atomicrmw|fneg|icmp|fcmp|phi|select|freeze|call|va_arg|extractelement)>\(@!/
syntax match rewriteOpcode /\v<%(insertelement|shufflevector|extractvalue|insertvalue|landingpad|catchpad|cleanuppad)>\(@!/
syntax match rewriteModifier /\v<%(nuw|nsw|exact|disjoint|nneg|samesign|inbounds|nusw|volatile|atomic|fast|nnan|ninf)>\(@!/
syntax match rewriteModifier /\v<%(nsz|arcp|contract|afn|reassoc|unordered|monotonic|acquire|release|acq_rel|seq_cst|eq)>\(@!/
syntax match rewriteModifier /\v<%(ne|ugt|uge|ult|ule|sgt|sge|slt|sle|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|une|fult|fule)>\(@!/
syntax match rewriteModifier /\v<%(fugt|fuge|tail|musttail|notail|weak|logical|bitwise)>\(@!/

syntax match rewriteName /\<\%(\u\w*\|_\>\)/
syntax match rewriteNumber /-\=\<\d\k*\%(e\@1<=[-+]\d\+\)\=/
syntax region rewriteString start=/"/ skip=/\\./ end=/"/ oneline
syntax match rewriteValue /%\%("[^"]*"\|\k\+\%([-$]\k\+\)*\)/
syntax match rewriteGlobal /@\%("[^"]*"\|\k\+\%([-$]\k\+\)*\)/
syntax match rewriteModifier /\%(, \=\)\@2<=!\k\+\|#\d\+/
syntax match rewriteLabel /^\s*\%("[^"]*"\|\k\+\%([-$]\k\+\)*\):\ze\%(\s\|$\)/
syntax match rewriteOperator /=>\|\$\ze(/
syntax match rewriteDeclaration /\v^\s*%(import|include|repeat|target|declare|define)>/
syntax match rewriteDeclaration /\v^\s*%(override\s+)=%(rule|def|pass|extend|run|disable)>/ nextgroup=rewriteDeclared skipwhite
syntax match rewriteDeclared /\k\+/ contained

" After a let, a semicolon starts no comment.
syntax match rewriteComment +//.*\|\%(\<let\>[^;]*\)\@<!;.*+ contains=@Spell

highlight default link rewriteComment Comment
highlight default link rewriteConstant Constant
highlight default link rewriteDeclaration Structure
highlight default link rewriteDeclared Function
highlight default link rewriteFunction Function
highlight default link rewriteGlobal Macro
highlight default link rewriteKeyword Keyword
highlight default link rewriteLabel Label
highlight default link rewriteModifier StorageClass
highlight default link rewriteName Special
highlight default link rewriteNumber Number
highlight default link rewriteOpcode Statement
highlight default link rewriteOperator Operator
highlight default link rewriteString String
highlight default link rewriteType Type
highlight default link rewriteValue Identifier

let b:current_syntax = 'rewrite'
