#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace cushrink {

// Holds what a program prints, in bounded memory. Past a limit, its start and its end stay as they are, and each
// stretch of lines between them becomes one line that is the same only if the stretch is.
class LongOutput {
 public:
  // Takes whole lines, and leaves out those that do not count.
  using Filter = std::function<std::string(const std::string& lines)>;

  LongOutput(std::size_t limit, Filter filter) : limit_(limit), filter_(std::move(filter)) {}

  void add(std::string_view piece);
  std::string finish() &&;

 private:
  void condense(std::size_t bytes);
  void add_stretch(std::string_view stretch);

  std::size_t limit_;
  Filter filter_;
  bool is_long_ = false;
  std::string unfiltered_;
  std::string open_stretch_;
  std::string last_stretch_;
  std::string text_;
  bool has_start_ = false;
};

}  // namespace cushrink
