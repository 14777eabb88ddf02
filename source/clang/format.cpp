#include <clang/Format/Format.h>

#include "source/clang/requests.h"

namespace cushrink {
namespace {

constexpr const char* compact_style = R"({
  BasedOnStyle: LLVM, ColumnLimit: 100, MaxEmptyLinesToKeep: 0, LineEnding: LF,
  AllowShortIfStatementsOnASingleLine: AllIfsAndElse, AllowShortLoopsOnASingleLine: true,
  AllowShortCaseLabelsOnASingleLine: true, AllowShortBlocksOnASingleLine: Empty, BreakTemplateDeclarations: No,
  BreakStringLiterals: false, BreakAdjacentStringLiterals: false, BreakBeforeInlineASMColon: Never,
  ReflowComments: Never, FixNamespaceComments: false, SortIncludes: Never, SortUsingDeclarations: Never,
  SpacesInAngles: Leave,
  AttributeMacros: [__global__, __device__, __host__, __shared__, __constant__, __managed__, __forceinline__,
                    __noinline__, __launch_bounds__]
})";

}  // namespace

std::optional<std::string> answer_format(const ClangRequest& request) {
  clang::format::FormatStyle style = clang::format::getLLVMStyle();
  if (clang::format::parseConfiguration(compact_style, &style)) return {};
  const clang::tooling::Range everything(0, request.text.size());
  const auto changes = clang::format::reformat(style, request.text, everything);
  return llvm::expectedToOptional(clang::tooling::applyAllReplacements(request.text, changes));
}

}  // namespace cushrink
