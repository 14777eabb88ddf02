#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "source/edit.h"

namespace cushrink {

struct Splice;

// A line of the user's original files. Line 0 marks text that we wrote.
struct Origin {
  std::string file;
  int line = 0;

  auto operator<=>(const Origin&) const = default;
};

// The text of one program, and for each byte the original line that it came from. An immutable value, cheap to copy.
class Source {
 public:
  static constexpr std::size_t size_limit = 64 << 20;  // Bytes.
  static constexpr int nesting_limit = 1000;           // Brackets of any kind.

  Source();
  // Each line's origin is that line of `name`. With no name, the text has no origin.
  explicit Source(std::string text, const std::string& name = {});
  // All of the text comes from this one line.
  static Source with_origin(std::string text, const Origin& origin);
  // Drops a BOM, turns CRLF or CR line ends into LF, and ends the last line.
  // Throws UsageError if unreadable or past the limits.
  static Source load(const std::filesystem::path& path, const std::string& name);
  static Source join(std::span<const Source> parts);

  const std::string& text() const;
  std::string_view text(Range range) const;

  // Makes the edits in one step. An edit that conflicts with an earlier one is left out whole. Equal replacements
  // count once, removals may overlap, and a replacement that lies inside a removal goes with it. Insertions at one
  // offset keep their order. A space is put between tokens that would fuse. Literal text takes the origin of the
  // text that it replaces. A snippet's literals that follow each other are joined as they are.
  Source apply(std::span<const Edit> edits) const;
  Source apply(const Edit& edit) const;
  // The splice must have been made from this text.
  Source apply(const Splice& splice) const;

  // Like `apply`, but remembers each literal of the edit, wherever later edits move or copy it, until one cuts into it.
  // With `only`, just the literals that equal it are remembered, and each stands for nothing.
  Source apply_undoably(const Edit& edit, std::string_view only = {}) const;
  bool can_undo() const;
  // With what each remembered literal replaced back in its place.
  Source undo() const;

  // Lines and columns count from 1. A line's range leaves out its newline, and is empty for a line that is not there.
  int line_at(std::uint32_t offset) const;
  Range line_range(int line) const;
  Origin origin_at(std::uint32_t offset) const;
  // The distinct origins of the text in the range, white space and our own text aside, in order of appearance.
  std::vector<Origin> origins(Range range) const;

  friend void to_json(nlohmann::json& json, const Source& source);
  friend void from_json(const nlohmann::json& json, Source& source);

 private:
  struct Data;
  explicit Source(Data data);

  std::shared_ptr<const Data> data_;
};

}  // namespace cushrink
