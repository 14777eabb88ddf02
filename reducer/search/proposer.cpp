#include "reducer/search/proposer.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "source/kept_regions.h"
#include "support/stop.h"

namespace cushrink {
namespace {

// Estimates what edits of one version gain, without making them.
class Appraiser {
 public:
  explicit Appraiser(const Version& version) : version_(version), kept_(kept_regions(version.source.text())) {
    for (const Token& token : version.tokens) {
      if (token.in_directive && token.text == "include") includes_.push_back(token.range.begin);
    }
  }

  bool allows(const Edit& edit) const {
    return !edit.replacements.empty() && std::ranges::none_of(edit.replacements, [&](const Replacement& one) {
      return std::ranges::any_of(kept_, [&](Range kept) { return kept.overlaps(one.range); });
    });
  }

  double worth(const Edit& edit) const {
    double sum = 0;
    for (const Replacement& replacement : edit.replacements) {
      sum += worth(replacement.range);
      for (const Snippet::Piece& piece : replacement.text.pieces) {
        const auto* range = std::get_if<Range>(&piece);
        sum -= range != nullptr ? worth(*range) : static_cast<double>(tokenize(std::get<std::string>(piece)).size());
      }
    }
    return sum;
  }

 private:
  // An #include is short, but every later build pays for it.
  double worth(Range range) const {
    constexpr double include_worth = 50;
    if (range.begin > range.end || range.end > version_.weight.bytes)
      throw std::out_of_range("an edit reaches past the text");
    const auto token_at = [&](std::uint32_t offset) {
      return std::ranges::lower_bound(version_.tokens, offset, {}, [](const Token& one) { return one.range.begin; });
    };
    const auto include_at = [&](std::uint32_t offset) { return std::ranges::lower_bound(includes_, offset); };
    return static_cast<double>(token_at(range.end) - token_at(range.begin)) +
           include_worth * static_cast<double>(include_at(range.end) - include_at(range.begin));
  }

  const Version& version_;
  std::vector<Range> kept_;
  std::vector<std::uint32_t> includes_;
};

ProposalList make_offers(const Pass& pass, const Material& material, const VersionPtr& version,
                         const Appraiser& appraiser) {
  constexpr double worth_of_a_simpler_token = 0.4;
  Proposals edits;
  pass.propose(material, edits);
  ProposalList proposals;
  for (Edit& edit : edits) {
    if (!appraiser.allows(edit)) continue;
    double worth = appraiser.worth(edit);
    if (worth == 0 && !pass.traits().grows) worth = worth_of_a_simpler_token;
    const EditKey key = key_of(edit, *version);
    proposals.push_back(std::make_shared<const Proposal>(Proposal{version, std::move(edit), key, worth}));
  }
  return proposals;
}

}  // namespace

Proposer::Proposer(std::vector<const Pass*> passes, Dialect dialect, Parser parser, Subject& subject)
    : passes_(std::move(passes)), dialect_(std::move(dialect)), parser_(std::move(parser)), subject_(subject) {
  for (const auto& [last_resort, sideways] : {std::pair(false, false), {true, false}, {false, true}}) {
    for (const Pass::Needs needs : {Pass::Needs::tokens, Pass::Needs::syntax, Pass::Needs::profile}) {
      PassGroup group{needs, last_resort, sideways};
      for (std::size_t i = 0; i < passes_.size(); ++i) {
        const Pass::Traits traits = passes_[i]->traits();
        const bool belongs = traits.needs == needs && traits.last_resort == last_resort && traits.sideways == sideways;
        if (belongs && passes_[i]->reads(dialect_.language)) group.passes.push_back(i);
      }
      if (!group.passes.empty() && (needs == Pass::Needs::tokens || parser_)) groups_.push_back(std::move(group));
    }
  }
}

std::optional<Syntax> Proposer::syntax_of(const Version& version) {
  constexpr std::size_t parses_kept = 3;
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find(recent_parses_, version.id, [](const auto& entry) { return entry.first; });
  std::shared_future<std::optional<Syntax>> parse;
  if (known != recent_parses_.end()) {
    parse = known->second;
  } else {
    parse = std::async(std::launch::deferred, parser_, version.source, dialect_);
    recent_parses_.emplace_front(version.id, parse);
    if (recent_parses_.size() > parses_kept) recent_parses_.pop_back();
  }
  lock.unlock();
  try {
    return parse.get();
  } catch (...) {
    lock.lock();
    recent_parses_.clear();  // An error is not an answer to keep.
    throw;
  }
}

GroupProposals Proposer::run(const PassGroup& group, const VersionPtr& version) {
  GroupProposals result{std::vector<ProposalList>(group.passes.size())};
  if (version->weight.bytes == 0) return result;
  Material material{version->source, version->tokens, dialect_};
  std::optional<Syntax> syntax;
  std::optional<Profile> profile;
  if (group.needs != Pass::Needs::tokens) {
    syntax = syntax_of(*version);
    result.parsed_cleanly = syntax && !syntax->has_errors();
    if (!syntax) return result;
    material.syntax = &*syntax;
  }
  if (group.needs == Pass::Needs::profile) {
    profile = subject_.profile(version->source, *syntax);
    if (!profile) return result;
    material.profile = &*profile;
  }
  const Appraiser appraiser(*version);
  for (std::size_t i = 0; i < group.passes.size(); ++i) {
    throw_if_stopped();
    const Pass& pass = *passes_[group.passes[i]];
    try {
      result.proposals[i] = make_offers(pass, material, version, appraiser);
    } catch (const std::logic_error& error) {
      result.failures.push_back(fmt::format("the pass {} failed and was skipped: {}", pass.name(), error.what()));
    }
  }
  return result;
}

}  // namespace cushrink
