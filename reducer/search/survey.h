#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "oracle/subject.h"
#include "passes/pass.h"
#include "program/syntax.h"
#include "reducer/search/offer.h"

namespace cushrink {

using Parser = std::function<std::optional<Syntax>(const Source&, const Dialect&)>;

// Passes that are asked for edits together, because they need the same and are wanted at the same time.
struct Survey {
  Pass::Needs needs = Pass::Needs::tokens;
  bool last_resort = false;
  bool sideways = false;
  std::vector<std::size_t> passes;
};

struct SurveyResult {
  std::vector<Offers> offers;  // For each of the survey's passes.
  std::optional<bool> parsed_cleanly;
  std::vector<std::string> failures;  // Of passes that threw. The search goes on without their edits.
};

// Asks passes for edits, and drops those that touch a kept region. Thread-safe.
class Surveyor {
 public:
  Surveyor(std::vector<const Pass*> passes, Dialect dialect, Parser parser, Subject& subject);

  const std::vector<Survey>& surveys() const { return surveys_; }
  SurveyResult run(const Survey& survey, const VersionPtr& version);

 private:
  std::optional<Syntax> syntax_of(const Version& version);

  std::vector<const Pass*> passes_;
  Dialect dialect_;
  Parser parser_;
  Subject& subject_;
  std::vector<Survey> surveys_;
  std::mutex mutex_;
  std::deque<std::pair<std::uint64_t, std::shared_future<std::optional<Syntax>>>> recent_parses_;
};

}  // namespace cushrink
