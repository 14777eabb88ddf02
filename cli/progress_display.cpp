#include "cli/progress_display.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "report/text.h"

namespace cushrink {
namespace {

constexpr const char* erase_line = "\r\033[K";

bool can_rewrite_lines(std::FILE* stream) {
  const char* terminal = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t columns(std::FILE* stream) {
  winsize size{};
  ::ioctl(::fileno(stream), TIOCGWINSZ, &size);
  return size.ws_col == 0 ? 80 : size.ws_col;
}

}  // namespace

std::string progress_text(const Progress& progress) {
  std::string text = fmt::format("[{}] {}", duration_text(progress.seconds), progress.stage);
  const bool is_reducing = progress.stage == "reducing";
  if (!is_reducing && !progress.pass.empty()) text += " (" + progress.pass + ")";
  if (progress.now.tokens == 0) return text;
  text += fmt::format(": {}", progress.now.tokens);
  // With its headers inlined, a program is larger than it began.
  if (progress.now.tokens <= progress.before.tokens) text += fmt::format(" of {}", progress.before.tokens);
  text += " tokens, " + counted(progress.now.lines, "line");
  if (!is_reducing) return text;
  text += fmt::format(", {:.{}f} candidates/s", progress.candidates_per_second,
                      progress.candidates_per_second < 10 ? 1 : 0);
  return progress.pass.empty() ? text : text + ", " + progress.pass;
}

ProgressDisplay::ProgressDisplay(std::FILE* stream, bool quiet)
    : stream_(stream), quiet_(quiet), on_terminal_(can_rewrite_lines(stream)) {}

Listener ProgressDisplay::listener() {
  return {.progress = [this](const Progress& progress) { show(progress); },
          .note = [this](const std::string& text) { note(text); }};
}

void ProgressDisplay::clear() {
  if (line_is_open_) std::fputs(erase_line, stream_);
  line_is_open_ = false;
}

// Often enough to follow, and seldom enough for a night's log.
bool ProgressDisplay::is_news(const Progress& progress) const {
  const bool has_new_step = progress.stage != "reducing" && progress.pass != shown_.pass;
  const double pause = progress.now.tokens != shown_.now.tokens || has_new_step ? 2 : 60;
  return progress.stage != shown_.stage || progress.seconds - shown_.seconds >= pause;
}

void ProgressDisplay::show(const Progress& progress) {
  if (quiet_ || !(on_terminal_ || is_news(progress))) return;
  const std::string text = progress_text(progress);
  std::fputs((on_terminal_ ? erase_line + text.substr(0, columns(stream_) - 1) : text + '\n').c_str(), stream_);
  line_is_open_ = on_terminal_;
  shown_ = progress;
}

void ProgressDisplay::note(const std::string& text) {
  clear();
  std::fputs(printable(text.ends_with('\n') ? text : text + '\n').c_str(), stream_);
}

}  // namespace cushrink
