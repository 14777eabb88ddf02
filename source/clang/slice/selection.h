#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "source/edit.h"
#include "source/tokens.h"

namespace cushrink {

// Which tokens of a file stay in a slice. At first only the preprocessor lines do.
class Selection {
 public:
  using Names = std::set<std::string_view>;

  // `skipped` are the branches that the preprocessor did not take, each with the directives around it.
  Selection(std::string_view text, std::vector<Range> skipped);

  // The whole of a declaration whose first and last tokens, as Clang has them, start at these offsets: with its
  // comments and its `;`. One that `needs_semicolon` runs up to the next.
  Range declaration(std::uint32_t first, std::uint32_t last, bool needs_semicolon) const;
  // Where the token that starts at `offset` ends, and where the first such token from `offset` on does.
  std::uint32_t end_of_token(std::uint32_t offset) const;
  std::uint32_t end_of_next(std::string_view token, std::uint32_t offset) const;
  // What initialises the variable whose name starts at `offset`, up to the `,` or `;`.
  Range initialiser_after(std::uint32_t offset) const;

  void keep(Range range);
  // Leaves the preprocessor lines, but for a #pragma if that belongs to the code.
  void drop(Range range, bool with_pragmas);
  // Text that is copied elsewhere needs its macros too.
  void note_copy(Range range) { copies_.push_back(range); }
  // Last, keeps the other branches of conditionals whose taken branch stays, and drops the unused macros.
  void settle_preprocessor();

  Names identifiers() const;
  // Those in code that Clang never saw, and that another build may compile.
  Names skipped_identifiers() const;
  Edit removals() const;

 private:
  std::size_t index_at(std::uint32_t offset) const;
  std::span<const Token> directive_at(std::size_t index) const;
  bool is_code(std::size_t index) const;
  bool sibling_branch_stays(Range branch) const;
  void drop_unused_macros();
  Range removal(std::size_t first, std::size_t last) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<bool> kept_;
  std::vector<Range> skipped_;
  std::vector<Range> copies_;
};

}  // namespace cushrink
