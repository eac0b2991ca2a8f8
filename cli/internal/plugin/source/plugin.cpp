// An LLVM pass plugin that prints the module, runs `rewrite` on it, and reads the result
// back. It builds against LLVM 15 to 22. exchange.go describes what the two sides send.

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#include <dlfcn.h>

using namespace llvm;

// Each plugin links its own values for these. They are hidden, so that one compiler can load several plugins.
extern "C" __attribute__((visibility("hidden"))) const char RewriteProgram[], RewritePoint[], RewriteSetup[];

namespace {

struct Message : DiagnosticInfo {
  std::string Text;
  Message(DiagnosticSeverity Severity, StringRef Text) : DiagnosticInfo(DK_FirstPluginKind, Severity), Text(Text.rtrim()) {}
  void print(DiagnosticPrinter &Printer) const override { Printer << "rewrite: " << Text; }
};

Error failure(const Twine &Text) { return createStringError(inconvertibleErrorCode(), "%s", Text.str().c_str()); }

// A Stream is a temporary file that stands for one of the child's standard streams.
struct Stream {
  SmallString<128> Path;
  std::error_code Failure = sys::fs::createTemporaryFile("rewrite", "", Path);
  Stream() { sys::RemoveFileOnSignal(Path); }
  ~Stream() {
    sys::fs::remove(Path);
    sys::DontRemoveFileOnSignal(Path);
  }
};

// ask returns rewrite's reply to a module.
Expected<std::unique_ptr<MemoryBuffer>> ask(const Module &M) {
  Stream In, Out, Log;
  std::error_code Failure;
  for (Stream *S : {&In, &Out, &Log})
    if (S->Failure)
      return failure("cannot make a temporary file: " + S->Failure.message());
  raw_fd_ostream Request(In.Path, Failure);
  if (!Failure) {
    Request.SetBufferSize(1 << 16);
    Request << RewriteSetup << '\0' << M.getModuleIdentifier() << '\0' << M;
    Request.close();
    Failure = Request.error();
    Request.clear_error();
  }
  if (Failure)
    return failure("cannot write " + In.Path + ": " + Failure.message());

  std::string Why;
  int Status = sys::ExecuteAndWait(RewriteProgram, {"rewrite", "plugin", "-internal-reply"}, {},
                                   {In.Path.str(), Out.Path.str(), Log.Path.str()}, 0, 0, &Why);
  if (Status < 0)
    return failure(Twine("cannot run ") + RewriteProgram + ", which made this plugin: " + Why);
  auto Reply = MemoryBuffer::getFile(Out.Path), Printed = MemoryBuffer::getFile(Log.Path);
  if (!Reply || !Printed)
    return failure("cannot read the reply: " + (Reply ? Printed : Reply).getError().message());
  StringRef Text = (*Printed)->getBuffer();
  if (Status == 0) {
    errs() << Text; // This is what -trace and -stats show.
    return std::move(*Reply);
  }
  Text.consume_front("rewrite: ");
  return Text.empty() ? failure(Twine(RewriteProgram) + " failed with exit status " + Twine(Status)) : failure(Text);
}

void clear(Module &M) {
  M.dropAllReferences();
  std::vector<GlobalValue *> Globals;
  for (GlobalValue &Global : M.global_values())
    Globals.push_back(&Global);
  for (GlobalValue *Global : Globals)
    Global->eraseFromParent();
  while (!M.named_metadata_empty())
    M.eraseNamedMetadata(&*M.named_metadata_begin());
  M.getComdatSymbolTable().clear();
  M.setModuleInlineAsm("");
}

// replace makes the text the module's content. After a failure the module is empty, which later passes can bear.
Error replace(Module &M, StringRef Text) {
  LLVMContext &Context = M.getContext();
  for (StructType *Type : M.getIdentifiedStructTypes())
    Type->setName(""); // The new types would otherwise get other names.
  clear(M);

  // Text needs names. A linker's table of debug types would lead back to the old compile units.
  bool Discarded = Context.shouldDiscardValueNames(), Uniqued = Context.isODRUniquingDebugTypes();
  Context.setDiscardValueNames(false);
  Context.disableDebugTypeODRUniquing();
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text, "result"), SMLoc());
  SMDiagnostic Syntax;
  // The upgrade of debug information is left out, because it aborts on invalid IR.
  bool Failed = LLParser(Text, Sources, Syntax, &M, nullptr, Context).Run(false);
  Context.setDiscardValueNames(Discarded);
  if (Uniqued)
    Context.enableDebugTypeODRUniquing();

  std::string Why;
  raw_string_ostream Complaint(Why);
  if (Failed)
    Complaint << Syntax.getMessage() << '\n' << Syntax.getLineContents();
  else if (!verifyModule(M, &Complaint))
    return Error::success();
  clear(M);
  return failure("the rules made IR that LLVM " LLVM_VERSION_STRING " rejects; a plugin made with -verify-each may name the rule: " + Why);
}

// take removes the next field from a reply.
StringRef take(StringRef &Reply) {
  StringRef Field;
  std::tie(Field, Reply) = Reply.split('\0');
  return Field;
}

unsigned takeNumber(StringRef &Reply) { return std::strtoul(take(Reply).str().c_str(), nullptr, 10); }

void remark(Function &F, StringRef &Reply) {
  LLVMContext &Context = F.getContext();
  StringRef Rule = take(Reply), File = take(Reply), Directory = take(Reply);
  unsigned Line = takeNumber(Reply), Column = takeNumber(Reply);
  DiagnosticLocation Location(F.getSubprogram());
  if (F.getSubprogram() && Line > 0) {
    auto *Scope = DILexicalBlockFile::get(Context, F.getSubprogram(), DIFile::get(Context, File, Directory), 0);
    Location = DebugLoc(DILocation::get(Context, Line, Column, Scope));
  }
  OptimizationRemark Remark("rewrite", Rule, Location, &F.getEntryBlock());
  Remark << "rewritten by " << DiagnosticInfoOptimizationBase::Argument("Rule", Rule);
  Context.diagnose(Remark);
}

// rewrite returns whether it changed the module.
Expected<bool> rewrite(Module &M, ModuleAnalysisManager &Analyses) {
  std::vector<Function *> Defined;
  for (Function &F : M)
    if (!F.isDeclaration())
      Defined.push_back(&F);
  if (all_of(Defined, [](Function *F) { return F->hasOptNone(); }))
    return false;
  auto Buffer = ask(M);
  if (!Buffer)
    return Buffer.takeError();
  StringRef Reply = (*Buffer)->getBuffer(), Kind;
  while ((Kind = take(Reply)) != "module") {
    // Reading IR back changes the order of each value's uses, and so the machine code.
    if (Kind == "unchanged")
      return false;
    if (Kind == "warning")
      M.getContext().diagnose(Message(DS_Warning, take(Reply)));
    else if (unsigned Index = takeNumber(Reply); Kind == "firing" && Index < Defined.size())
      remark(*Defined[Index], Reply);
    else
      return failure(Twine(RewriteProgram) + " is not the program that made this plugin; make the plugin again");
  }

  // Results point into the old module. Later passes use these two only if they are already computed.
  bool HadGlobals = Analyses.getCachedResult<GlobalsAA>(M), HadProfile = Analyses.getCachedResult<ProfileSummaryAnalysis>(M);
  Analyses.invalidate(M, PreservedAnalyses::none());
  Analyses.clear(M, M.getName());
  if (Error Invalid = replace(M, Reply))
    return Invalid;
  if (HadGlobals)
    Analyses.getResult<GlobalsAA>(M);
  if (HadProfile)
    Analyses.getResult<ProfileSummaryAnalysis>(M);
  return true;
}

struct RewritePass : PassInfoMixin<RewritePass> {
  static StringRef name() { return "rewrite"; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    Expected<bool> Changed = rewrite(M, Analyses);
    if (!Changed)
      M.getContext().diagnose(Message(DS_Error, toString(Changed.takeError())));
    else if (!*Changed)
      return PreservedAnalyses::all();
    return PreservedAnalyses::none();
  }
};

void registerPass(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback([](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
    if (Name == "rewrite")
      Passes.addPass(RewritePass());
    return Name == "rewrite";
  });
  // The callbacks' further parameters differ between releases.
  auto Add = [](ModulePassManager &Passes, auto...) { Passes.addPass(RewritePass()); };
  StringRef Point = RewritePoint;
  if (Point == "early") {
    Builder.registerPipelineStartEPCallback(Add);
    return;
  }
  // A pipeline for fat LTO objects goes through the optimiser twice.
  auto Due = std::make_shared<bool>(true);
  auto AddOnce = [=](ModulePassManager &Passes, auto...) {
    if (std::exchange(*Due, false))
      Add(Passes);
  };
  // Only a compiler's pipeline has a start. ThinLTO's ends in the optimiser, and full LTO's has its own end.
  Builder.registerPipelineStartEPCallback([=](ModulePassManager &, auto...) { *Due = Point != "lto"; });
  if (Point == "lto")
    Builder.registerFullLinkTimeOptimizationLastEPCallback(Add);
  if (Point == "mid")
    Builder.registerOptimizerEarlyEPCallback(AddOnce);
  // This serves mid too: before LLVM 17, a compilation for ThinLTO has only the last point, and has not vectorised by then.
  Builder.registerOptimizerLastEPCallback(AddOnce);
}

// hostRelease returns the release of the LLVM that is loading us. LLVMGetVersion came in 16.
unsigned hostRelease() {
  unsigned Major = dlsym(RTLD_DEFAULT, "LLVMContextCreate") ? 15 : LLVM_VERSION_MAJOR, Rest;
  if (auto *Get = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    Get(&Major, &Rest, &Rest);
  return Major;
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  // Another release lays its classes out otherwise. It refuses a plugin whose interface has version 0.
  bool Fits = hostRelease() == LLVM_VERSION_MAJOR;
  if (!Fits)
    fprintf(stderr, "rewrite: this plugin is for LLVM %d; make it again with this compiler's -llvm-config\n", LLVM_VERSION_MAJOR);
  return {Fits ? LLVM_PLUGIN_API_VERSION : 0u, "rewrite", LLVM_VERSION_STRING, registerPass};
}
