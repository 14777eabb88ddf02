#include "oracle/run/long_output.h"

#include <utility>

#include "source/tokens.h"

namespace cushrink {
namespace {

// Stretches are counted in lines, so that one line of another length does not move all those after it.
constexpr std::size_t stretch_lines = 4096;
constexpr std::size_t most_stretch_bytes = 1 << 20;

// The length of the first stretch, or 0 if it is not complete.
std::size_t stretch_in(std::string_view text) {
  const std::string_view room = text.substr(0, most_stretch_bytes);
  std::size_t end = 0;
  for (std::size_t line = 0; line < stretch_lines; ++line) {
    end = room.find('\n', end) + 1;
    if (end == 0) return room.size() == most_stretch_bytes ? room.size() : 0;
  }
  return end;
}

// In letters, since numbers that differ a little may count as equal.
std::string digest_line(std::string_view stretch) {
  std::string line = "[lines left out, with the digest ";
  for (std::uint64_t hash = stable_hash(stretch); hash != 0; hash /= 26) line += static_cast<char>('a' + hash % 26);
  return line + "]\n";
}

}  // namespace

void LongOutput::add(std::string_view piece) {
  unfiltered_ += piece;
  is_long_ |= unfiltered_.size() > limit_;
  if (!is_long_ || unfiltered_.size() < most_stretch_bytes) return;
  const std::size_t whole_lines = unfiltered_.rfind('\n') + 1;
  condense(whole_lines != 0 ? whole_lines : unfiltered_.size());
}

void LongOutput::condense(std::size_t bytes) {
  const bool ends_line = bytes > 0 && unfiltered_[bytes - 1] == '\n';
  open_stretch_ += ends_line ? filter_(unfiltered_.substr(0, bytes)) : unfiltered_.substr(0, bytes);
  unfiltered_ = unfiltered_.substr(bytes);
  std::string_view rest = open_stretch_;
  for (std::size_t length = 0; (length = stretch_in(rest)) != 0; rest.remove_prefix(length))
    add_stretch(rest.substr(0, length));
  open_stretch_ = std::string(rest);
}

void LongOutput::add_stretch(std::string_view stretch) {
  if (!std::exchange(has_start_, true)) {
    text_ = stretch;
    if (!text_.ends_with('\n')) text_ += '\n';
    return;
  }
  if (!last_stretch_.empty()) text_ += digest_line(last_stretch_);
  last_stretch_ = stretch;
}

std::string LongOutput::finish() && {
  if (!is_long_) return std::move(unfiltered_);
  condense(unfiltered_.rfind('\n') + 1);
  condense(unfiltered_.size());
  return text_ + last_stretch_ + open_stretch_;
}

}  // namespace cushrink
