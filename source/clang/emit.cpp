#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/TargetSelect.h>

#include "source/clang/frontend.h"
#include "source/clang/requests.h"

namespace cushrink {
namespace {

template <typename Action>
class InMemory final : public Action {
 public:
  std::string output() const { return std::string(output_); }

 private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(output_));
    return true;
  }

  llvm::SmallString<0> output_;
};

template <typename Action>
std::optional<std::string> emit(const ClangRequest& request, std::vector<std::string> flags) {
  InMemory<Action> action;
  if (run_action(action, {request.text, request.dialect, request.argument, std::move(flags)}) != Errors::none)
    return {};
  return action.output();
}

std::optional<std::string> emit_ptx(const ClangRequest& request, std::vector<std::string> flags) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  flags.insert(flags.end(), {"-S", "-O0", "-gline-directives-only", "-ffp-contract=off", "-fno-verbose-asm"});
  return emit<clang::EmitAssemblyAction>(request, std::move(flags));
}

}  // namespace

std::optional<std::string> answer_sanitize(const ClangRequest& request) {
  // The driver drops -fsanitize for device code, so these go past it. The last two checks cannot go on after they fail.
  const std::string checks =
      "signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,float-cast-overflow,bool";
  return emit_ptx(
      request, {"-Xclang", "-fsanitize=" + checks + ",return,unreachable", "-Xclang", "-fsanitize-recover=" + checks});
}

std::optional<std::string> answer_device_code(const ClangRequest& request) { return emit_ptx(request, {}); }

std::optional<std::string> answer_host_code(const ClangRequest& request) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  // Clang registers the kernels only if it has a GPU binary to embed, and the emulator does not read that.
  return emit<clang::EmitObjAction>(request, {"-c", "--cuda-host-only", "-fPIC", "-gline-tables-only", "-gdwarf-4",
                                              "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null"});
}

}  // namespace cushrink
