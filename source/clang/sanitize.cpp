#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/TargetSelect.h>

#include "source/clang/frontend.h"
#include "source/clang/requests.h"

namespace cushrink {
namespace {

class EmitPtx final : public clang::EmitAssemblyAction {
 public:
  EmitPtx() {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  }

  std::string ptx() const { return std::string(ptx_); }

 private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(ptx_));
    return true;
  }

  llvm::SmallString<0> ptx_;
};

}  // namespace

std::optional<std::string> answer_sanitize(const ClangRequest& request) {
  // The driver drops -fsanitize for device code, so these go past it. The last two checks cannot go on after they fail.
  const std::string checks =
      "signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,float-cast-overflow,bool";
  const Reading reading{
      .text = request.text,
      .dialect = request.dialect,
      .file_name = request.argument,
      .flags = {"-S", "-O0", "-gline-directives-only", "-ffp-contract=off", "-fno-verbose-asm", "-Xclang",
                "-fsanitize=" + checks + ",return,unreachable", "-Xclang", "-fsanitize-recover=" + checks}};
  EmitPtx action;
  if (run_action(action, reading) != Errors::none) return {};
  return action.ptx();
}

}  // namespace cushrink
