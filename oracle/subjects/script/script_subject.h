#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "oracle/subjects/script/script_file.h"
#include "support/process.h"

namespace cushrink {

// The user's test, as C-Reduce runs it: with no arguments, in a fresh folder that holds the files.
struct ScriptTest {
  std::filesystem::path program;
  std::string command;  // For the shell, in place of `program`.
  std::optional<Seconds> timeout;
  bool save_temps = false;
  std::optional<int> also_interesting;
};

// Judges candidates for one of the files, with the others as they are. Exit status 0 is interesting.
class ScriptSubject final : public Subject {
 public:
  // Throws UsageError.
  ScriptSubject(ScriptTest test, const std::vector<std::filesystem::path>& paths);

  // Runs the test on the files as they are, and on empty ones. Throws UsageError, with advice, unless it accepts the
  // first and rejects the second. Measures a test that passes only now and then. Returns notes for the user.
  std::vector<std::string> examine();

  const std::vector<ScriptFile>& files() const { return files_; }
  const ScriptFile& focus_on(std::size_t index) { return files_.at(focus_ = index); }
  // Replaces the user's file that is in focus.
  void store(const Source& source);

  std::string name() const override { return "script"; }
  Verdict judge(const Source& candidate) override;
  Verdict guard(const Source& candidate) override;
  nlohmann::json identity() const override;

 private:
  using Contents = std::vector<std::string>;  // Of each file.

  void measure_rate(const Contents& contents);
  bool passes(const Source& candidate);
  ProcessResult run_test(const Contents& contents);
  void write_files(const std::filesystem::path& folder, const Contents& contents) const;
  std::string describe_test() const;

  ScriptTest test_;
  std::vector<ScriptFile> files_;
  std::vector<std::string> notes_;
  double rate_ = 1;  // The share of its runs in which the test accepts the original.
  std::size_t focus_ = 0;
  std::atomic<unsigned> folders_kept_ = 0;
};

}  // namespace cushrink
