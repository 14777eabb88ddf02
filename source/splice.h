#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "source/edit.h"

namespace cushrink {

// A text after edits, and where each part of it came from.
struct Splice {
  struct Part {
    Range to;    // In `text`. The parts follow each other without a gap.
    Range from;  // In the old text: what was copied, or what a literal replaces.
    bool copied = false;
  };

  std::string text;
  std::vector<Part> parts;
  std::vector<bool> made;  // For each edit: it did not conflict with an earlier one.
};

// Follows the rules of Source::apply. Throws std::out_of_range if an edit reaches past the text.
Splice splice(std::string_view text, std::span<const Edit> edits);

}  // namespace cushrink
