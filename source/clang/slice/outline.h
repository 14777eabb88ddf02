#pragma once

#include <clang/AST/ASTContext.h>

#include <optional>
#include <string_view>
#include <vector>

#include "source/clang/slice/selection.h"

namespace cushrink {

// A stretch of the file that stays or goes as a whole, but for the parts inside it: a declaration in a namespace or a
// class, or several that share their text, as in `int a, b;`.
struct Part {
  Range range;
  std::vector<clang::Decl*> declarations;
  std::optional<Range> namespace_body;  // What no part inside it covers always goes.
  bool optional = true;                 // A field stays whenever its class does.
  std::vector<Part> parts;
};

// The parts of the main file, in order.
std::vector<Part> outline(clang::ASTContext& context, const Selection& selection);

// Where the location's macro, if any, was expanded. Nothing outside the main file.
std::optional<std::uint32_t> main_file_offset(const clang::ASTContext& context, clang::SourceLocation location);
std::optional<std::uint32_t> last_token_offset(const clang::ASTContext& context, clang::SourceLocation location);

// A member that a class does not need unless something uses it.
bool is_optional_member(const clang::Decl& declaration);
bool runs_on_device(const clang::FunctionDecl& function);

}  // namespace cushrink
