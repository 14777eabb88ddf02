#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "source/dialect.h"

namespace clang {
class ASTContext;
class FrontendAction;
}  // namespace clang

namespace cushrink {

// A text for Clang to read as its main file. CUDA is read as the device side.
struct Reading {
  const std::string& text;
  const Dialect& dialect;
  std::string file_name = "program";
  std::vector<std::string> flags = {"-fsyntax-only"};  // For Clang's driver. `--cuda-host-only` picks the other side.
};

enum class Errors { none, some, fatal };

// Runs the action. The text's headers are compiled once and kept, so the main file's leading directives are skipped:
// offsets stay those of the text, but macros defined there belong to another file.
Errors run_action(clang::FrontendAction& action, const Reading& reading);

// The same, for an action that only looks at the tree. If the text has something that only nvcc allows, a second action
// runs on an amended text with the same offsets, and its result is the one that counts.
Errors read_leniently(const std::function<std::unique_ptr<clang::FrontendAction>()>& make, const Reading& reading);

// Reads leniently, and calls `visit` with each finished tree, errors or not. `getTranslationUnitDecl()->noload_decls()`
// lists the text's declarations without loading those of the kept headers, which is slow.
Errors with_ast(const Reading& reading, const std::function<void(clang::ASTContext&)>& visit);

}  // namespace cushrink
