#pragma once

#include <cstdio>
#include <string>

#include "reducer/job/progress.h"

namespace cushrink {

// "[12.4 s] reducing: 240 of 1200 tokens, 31 lines, remove-statements, 58 candidates/s".
std::string progress_text(const Progress& progress);

// On a terminal, one line that rewrites itself and is gone with its owner. Elsewhere, a plain line now and then.
class ProgressDisplay {
 public:
  // A quiet display shows only notes.
  ProgressDisplay(std::FILE* stream, bool quiet);
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  Listener listener();
  void clear();

 private:
  void show(const Progress& progress);
  void note(const std::string& text);
  bool is_news(const Progress& progress) const;

  std::FILE* stream_;
  bool quiet_;
  bool on_terminal_;
  bool line_is_open_ = false;
  Progress shown_;
};

}  // namespace cushrink
