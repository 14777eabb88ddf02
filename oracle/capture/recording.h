#pragma once

#include <map>
#include <optional>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "oracle/capture/capture.h"
#include "oracle/capture/provenance.h"

namespace cushrink::capture {

// Answers the watched processes, and keeps the launches that they record in files.
class Recording {
 public:
  struct Kernel {
    std::string name;
    const Provenance* provenance = nullptr;
    std::vector<LaunchRecord> launches;
    std::optional<Crash> crash;
  };

  // Throws UsageError if --kernel is no regular expression.
  explicit Recording(const Settings& settings);

  // For a MessageServer.
  std::string answer(Message message, int process);

  // These set what later runs do in place of recording. The first returns whether it takes another run.
  bool want_crashed_launches();
  void replace(const std::string& kernel, Replacement replacement);
  bool was_replaced() const { return was_replaced_; }

  const std::vector<Kernel>& kernels() const { return kernels_; }
  const Provenances& provenances() const { return provenances_; }
  std::size_t kernels_seen() const { return seen_.size(); }
  std::vector<std::string> notes() const;

 private:
  Orders orders_for(const Sighting& sighting);
  bool keep(Snapshot snapshot, int process);
  void note(const Crash& crash, int process);
  std::size_t number_of(int process);

  std::regex wanted_;
  Provenances provenances_;
  ScratchFolder folder_;
  std::vector<Kernel> kernels_;
  std::set<std::string> seen_;
  std::set<std::string> passed_over_;
  std::set<std::string> troubles_;
  std::map<int, std::size_t> processes_;
  std::uintmax_t bytes_ = 0;
  bool is_first_run_ = true;
  std::map<std::string, Replacement> replacements_;
  bool was_replaced_ = false;
};

// What --kernel selects. Throws UsageError.
std::regex pattern_of(const std::string& option, const std::string& text);
bool is_selected(const std::string& kernel, const std::regex& pattern);

}  // namespace cushrink::capture
