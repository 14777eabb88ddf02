#include <llvm/Plugins/PassPlugin.h>

// Debian's Clang registers the Polly optimiser, which is a package of its own and which nothing here would run.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "none", "0", [](llvm::PassBuilder&) {}};
}
