#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/diagnosis/diagnose.h"
#include "source/syntax.h"
#include "source/tokens.h"
#include "support/memo.h"

namespace cushrink::cause {

// An experiment, and how the evidence names it: "With -fmad=false".
struct Probe {
  std::string label;
  Experiment experiment;
};

// The flags, added to the release build.
Probe with_flags(const std::string& flags);

bool agree(const ExperimentResult& result);

// Runs the experiments of one diagnosis, and keeps their results as evidence.
class Lab {
 public:
  explicit Lab(const Examination& examined, std::shared_future<Specimen> awaited = {});
  // Experiments on this launch in place of the program. They can only change its source.
  Lab(const Examination& examined, const Specimen& launch);

  // Forgets the evidence. An experiment that is asked for again is not run again.
  void begin(Depth wanted);

  // Side by side, in order of preference. With `until_cured`, none is started after the builds have agreed once.
  std::vector<ExperimentResult> run(std::span<const Probe> probes, bool until_cured = false);
  // For the steps of a search, whose outcome alone is worth telling.
  std::vector<ExperimentResult> run_quietly(std::span<const Probe> probes, bool until_cured);
  void note(std::string fact) { evidence_.push_back(std::move(fact)); }
  const std::vector<std::string>& evidence() const { return evidence_; }

  Experiment with_edit(const Edit& edit) const { return {.source = source.apply(edit)}; }
  // Parsed when it is first asked for. Null if Clang cannot read the program.
  const Syntax* syntax();
  // The user's line at this offset. Nothing for text that we wrote.
  std::optional<Origin> origin_at(std::uint32_t offset) const;

  const Examination& examination;
  const Source& source;
  const Settings& settings;
  const std::shared_future<Specimen> specimen;
  Depth depth = Depth::verdict;
  const std::vector<Token> tokens;  // Without comments.

 private:
  std::function<ExperimentResult(const Experiment&)> perform_;
  Memo<std::string, ExperimentResult> results_;
  std::vector<std::string> evidence_;
  std::optional<std::optional<Syntax>> syntax_;
};

// "minmax.cu:36".
std::string describe(const Origin& origin);

// Whether one side's flags, with the common ones, hold one of these words.
bool has_flag(const Settings& settings, Side side, std::initializer_list<std::string_view> words);

}  // namespace cushrink::cause
