#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "passes/pass.h"
#include "reducer/search/proposal.h"
#include "source/syntax.h"

namespace cushrink {

using Parser = std::function<std::optional<Syntax>(const Source&, const Dialect&)>;

// Passes that are asked for edits together, because they need the same and are wanted at the same time.
struct PassGroup {
  Pass::Needs needs = Pass::Needs::tokens;
  bool last_resort = false;
  bool sideways = false;
  std::vector<std::size_t> passes;
};

struct GroupProposals {
  std::vector<ProposalList> proposals;  // For each of the group's passes.
  std::optional<bool> parsed_cleanly;
  std::vector<std::string> failures;  // Of passes that threw. The search goes on without their edits.
};

// Asks passes for edits, and drops those that touch a kept region. Thread-safe.
class Proposer {
 public:
  Proposer(std::vector<const Pass*> passes, Dialect dialect, Parser parser, Subject& subject);

  const std::vector<PassGroup>& groups() const { return groups_; }
  GroupProposals run(const PassGroup& group, const VersionPtr& version);

 private:
  std::optional<Syntax> syntax_of(const Version& version);

  std::vector<const Pass*> passes_;
  Dialect dialect_;
  Parser parser_;
  Subject& subject_;
  std::vector<PassGroup> groups_;
  std::mutex mutex_;
  std::deque<std::pair<std::uint64_t, std::shared_future<std::optional<Syntax>>>> recent_parses_;
};

}  // namespace cushrink
