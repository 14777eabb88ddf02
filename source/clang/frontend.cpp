#include "source/clang/frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/PrecompiledPreamble.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <cstdlib>
#include <list>

#include "source/clang/prelude.h"
#include "support/installation.h"

namespace cushrink {
namespace {

using Arguments = std::vector<std::string>;

// Each holds tens of megabytes.
constexpr std::size_t kept_setups = 6;

// Clang knows __managed__ only in HIP, has `min` and `max` only for the device, and lacks some cache hints.
constexpr const char* what_nvcc_adds = R"(#define __managed__ __device__
#define __unshared __attribute__((unused))
template <class A, class B> __host__ auto min(A a, B b) -> decltype(a * b) { return b < a ? b : a; }
template <class A, class B> __host__ auto max(A a, B b) -> decltype(a * b) { return a < b ? b : a; }
template <class T> __device__ T __ldca(const T *from) { return *from; }
template <class T> __device__ T __ldlu(const T *from) { return *from; }
template <class T, class V> __device__ void __stcs(T *to, V value) { *to = value; }
template <class T, class V> __device__ void __stcg(T *to, V value) { *to = value; }
template <class T, class V> __device__ void __stwb(T *to, V value) { *to = value; }
)";

Arguments language_arguments(const Dialect& dialect) {
  if (dialect.language == Language::c) return {"-xc", "-std=gnu17"};
  if (dialect.language != Language::cuda) return {"-xc++", "-std=gnu++17"};
  Arguments arguments = {"-xcuda", "-std=gnu++17", "--cuda-device-only", "--cuda-gpu-arch=" + dialect.architecture};
  if (!dialect.cuda_root.empty()) {
    arguments.push_back("--cuda-path=" + dialect.cuda_root.string());
    arguments.push_back("-isystem" + (dialect.cuda_root / "include/cccl").string());
  }
  if (!dialect.standard_folders.empty()) arguments.emplace_back("-nostdlibinc");
  // Clang's own headers belong between the C++ library and the C library.
  for (const std::string& folder : dialect.standard_folders) {
    const bool is_of_cxx = folder.find("/c++", folder.rfind("/include")) != std::string::npos;
    arguments.push_back((is_of_cxx ? "-stdlib++-isystem" : "-idirafter") + folder);
  }
  arguments.push_back("-idirafter" + (private_folder() / "clang/stand-ins").string());
  return arguments;
}

Arguments driver_arguments(const Reading& reading) {
  Arguments arguments = {"clang",
                         "-resource-dir=" + (private_folder() / "clang").string(),
                         "-Wno-everything",
                         "-ferror-limit=0",
                         "-fno-spell-checking",
                         "-fno-caret-diagnostics",
                         "-fbracket-depth=1024"};
  for (const Arguments& more : {language_arguments(reading.dialect), reading.dialect.flags, reading.flags}) {
    arguments.insert(arguments.end(), more.begin(), more.end());
  }
  arguments.push_back("./" + reading.file_name);
  return arguments;
}

// Counts errors, and logs them only for somebody who works on cushrink.
class ErrorCounter final : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error) worst = std::max(worst, Errors::some);
    if (level == clang::DiagnosticsEngine::Fatal) worst = Errors::fatal;
    if (diagnostic.getID() == clang::diag::err_shared_var_init) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      const auto [file, offset] = sources.getDecomposedExpansionLoc(diagnostic.getLocation());
      if (file == sources.getMainFileID()) constructed_shared.push_back(offset);
    }
    const char* const log_name = std::getenv("CUSHRINK_CLANG_ERRORS");
    if (log_name == nullptr) return;
    std::error_code error;
    llvm::raw_fd_ostream log(log_name, error, llvm::sys::fs::OF_Append);
    if (error) return;
    llvm::SmallString<200> message;
    diagnostic.FormatDiagnostic(message);
    if (diagnostic.hasSourceManager()) diagnostic.getLocation().print(log, diagnostic.getSourceManager());
    log << ": " << message << '\n';
  }

  Errors worst = Errors::none;
  std::vector<unsigned> constructed_shared;  // Where the names of `__shared__` objects with constructors stand.
};

// What can be reused between texts: the driver's work and the compiled headers.
struct Setup {
  Arguments arguments;
  Prelude prelude;
  std::shared_ptr<clang::CompilerInvocation> invocation;
  std::optional<clang::PrecompiledPreamble> preamble;
};

std::shared_ptr<clang::CompilerInvocation> run_driver(const Arguments& arguments) {
  std::vector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  ErrorCounter errors;
  clang::DiagnosticOptions options;
  auto diagnostics =
      clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), options, &errors, false);
  std::shared_ptr invocation = clang::createInvocation(words, {.Diags = diagnostics, .RecoverOnError = true});
  if (invocation) invocation->getFrontendOpts().DisableFree = invocation->getCodeGenOpts().DisableFree = false;
  return invocation;
}

std::optional<clang::PrecompiledPreamble> compile_prelude(clang::CompilerInvocation invocation,
                                                          const Prelude& prelude) {
  // Otherwise every parse would instantiate what the headers use.
  invocation.getLangOpts().PCHInstantiateTemplates = true;
  invocation.getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
  const std::string text = (invocation.getLangOpts().CUDA ? what_nvcc_adds : "") + prelude.text() + '\n';
  const auto buffer = llvm::MemoryBuffer::getMemBuffer(text);
  const auto files = llvm::vfs::getRealFileSystem();
  ErrorCounter errors;
  clang::PreambleCallbacks callbacks;
  auto preamble = clang::PrecompiledPreamble::Build(
      invocation, buffer.get(), {static_cast<unsigned>(text.size()), true},
      clang::CompilerInstance::createDiagnostics(*files, invocation.getDiagnosticOpts(), &errors, false), files,
      std::make_shared<clang::PCHContainerOperations>(), /*StoreInMemory=*/true, "", callbacks);
  if (!preamble || errors.worst == Errors::fatal) return {};
  return std::move(*preamble);
}

const Setup& setup_for(const Reading& reading, const Prelude& prelude) {
  static std::list<Setup> setups;  // The most recently used first.
  const Arguments arguments = driver_arguments(reading);
  const auto found = std::ranges::find_if(
      setups, [&](const Setup& setup) { return setup.arguments == arguments && setup.prelude.covers(prelude); });
  if (found != setups.end() && (found->preamble || found->prelude.directives == prelude.directives)) {
    setups.splice(setups.begin(), setups, found);
    return setups.front();
  }
  if (setups.size() == kept_setups) setups.pop_back();
  Setup& setup = setups.emplace_front(Setup{arguments, prelude, run_driver(arguments)});
  const bool has_headers = reading.dialect.language == Language::cuda || !prelude.directives.empty();
  if (setup.invocation && has_headers) setup.preamble = compile_prelude(*setup.invocation, prelude);
  return setup;
}

class VisitAction final : public clang::ASTFrontendAction {
 public:
  using Visit = std::function<void(clang::ASTContext&)>;
  explicit VisitAction(const Visit& visit) : visit_(visit) {}

 private:
  struct Consumer final : clang::ASTConsumer {
    explicit Consumer(const Visit& given) : visit(given) {}
    void HandleTranslationUnit(clang::ASTContext& context) override { visit(context); }
    const Visit& visit;
  };

  // The checks at the end of a complete file load every function of the kept headers, which is most of a parse.
  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }

  bool PrepareToExecuteAction(clang::CompilerInstance& compiler) override {
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<Consumer>(visit_);
  }

  const Visit& visit_;
};

Errors run_action(clang::FrontendAction& action, const Reading& reading, ErrorCounter& errors) {
  const Prelude prelude(reading.text);
  const Setup& setup = setup_for(reading, prelude);
  if (!setup.invocation) return Errors::fatal;

  const auto invocation = std::make_shared<clang::CompilerInvocation>(*setup.invocation);
  const llvm::StringRef name = invocation->getFrontendOpts().Inputs.front().getFile();
  const auto buffer = llvm::MemoryBuffer::getMemBuffer(reading.text, name);
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = llvm::vfs::getRealFileSystem();
  clang::PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
  preprocessor.RetainRemappedFileBuffers = true;
  if (setup.preamble) {
    setup.preamble->OverridePreamble(*invocation, files, buffer.get());
    preprocessor.PrecompiledPreambleBytes = {prelude.size, true};
    preprocessor.AllowPCHWithCompilerErrors = true;
    preprocessor.Includes.clear();
  } else {
    preprocessor.addRemappedFile(name, buffer.get());
  }

  clang::CompilerInstance compiler(invocation);
  compiler.createVirtualFileSystem(files, &errors);
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  compiler.ExecuteAction(action);
  return errors.worst;
}

// nvcc ignores the constructor of a `__shared__` object, and Clang drops the object with all its uses. A word of the
// same length makes it a local variable, so that no offset moves.
std::string with_objects_unshared(std::string text, const std::vector<unsigned>& names) {
  const std::string_view keyword = "__shared__";
  for (const unsigned name : names) {
    const std::size_t at = text.rfind(keyword, name);
    if (at != std::string::npos && text.find(';', at) > name) text.replace(at, keyword.size(), "__unshared");
  }
  return text;
}

}  // namespace

Errors run_action(clang::FrontendAction& action, const Reading& reading) {
  ErrorCounter errors;
  return run_action(action, reading, errors);
}

Errors read_leniently(const std::function<std::unique_ptr<clang::FrontendAction>()>& make, const Reading& reading) {
  ErrorCounter errors;
  const Errors worst = run_action(*make(), reading, errors);
  if (errors.constructed_shared.empty()) return worst;
  const std::string text = with_objects_unshared(reading.text, errors.constructed_shared);
  return run_action(*make(), {text, reading.dialect, reading.file_name, reading.flags});
}

Errors with_ast(const Reading& reading, const std::function<void(clang::ASTContext&)>& visit) {
  return read_leniently([&] { return std::make_unique<VisitAction>(visit); }, reading);
}

}  // namespace cushrink
