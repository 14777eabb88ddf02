#include "oracle/diagnosis/lab.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace cushrink::cause {
namespace {

std::vector<Token> code_tokens(std::string_view text) {
  std::vector<Token> tokens = tokenize(text);
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::comment; });
  return tokens;
}

std::string key_of(const Experiment& experiment) {
  return fmt::format("{} {} {} {} {} {} {}", experiment.source ? stable_hash(experiment.source->text()) : 0,
                     experiment.debug_flags, experiment.release_flags, experiment.removed_flags,
                     experiment.device.has_value(), experiment.check, experiment.release_only);
}

ExperimentResult without_ptx(ExperimentResult result) {
  result.debug.ptx = result.release.ptx = std::string();
  return result;
}

}  // namespace

Probe with_flags(const std::string& flags) { return {"With " + flags, {.release_flags = shell_split(flags)}}; }

bool agree(const ExperimentResult& result) { return result.ran && result.divergence.kind == Divergence::Kind::none; }

Lab::Lab(const Examination& examined, std::shared_future<Specimen> awaited)
    : examination(examined),
      source(examined.source),
      settings(examined.settings),
      specimen(std::move(awaited)),
      tokens(code_tokens(source.text())),
      perform_(
          [&examined](const Experiment& experiment) { return without_ptx(try_experiment(examined, experiment)); }) {}

Lab::Lab(const Examination& examined, const Specimen& launch)
    : examination(examined),
      source(launch.source),
      settings(examined.settings),
      tokens(code_tokens(source.text())),
      perform_([&launch](const Experiment& experiment) {
        return ExperimentResult{.ran = launch.subject->judge(*experiment.source).kind == Verdict::Kind::no_fault};
      }) {}

void Lab::begin(Depth wanted) {
  depth = wanted;
  evidence_.clear();
}

std::vector<ExperimentResult> Lab::run_quietly(std::span<const Probe> probes, bool until_cured) {
  std::vector<ExperimentResult> results(probes.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < probes.size(); i = next++) {
      const Experiment& experiment = probes[i].experiment;
      results[i] = results_.get(key_of(experiment), [&] { return perform_(experiment); });
      if (until_cured && agree(results[i])) next = probes.size();
    }
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(std::max(settings.jobs, 1U), probes.size()));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
  return results;
}

std::vector<ExperimentResult> Lab::run(std::span<const Probe> probes, bool until_cured) {
  std::vector<ExperimentResult> results = run_quietly(probes, until_cured);
  for (std::size_t i = 0; i < probes.size(); i++) {
    const char* outcome = agree(results[i]) ? "the builds agree." : "the builds still differ.";
    note(probes[i].label + ", " + (results[i].ran ? outcome : "the program could not be built or run."));
    if (until_cured && agree(results[i])) break;
  }
  return results;
}

const Syntax* Lab::syntax() {
  if (!syntax_) syntax_ = parse(source, dialect_of(settings));
  return *syntax_ ? &**syntax_ : nullptr;
}

std::optional<Origin> Lab::origin_at(std::uint32_t offset) const {
  const Origin origin = source.origin_at(offset);
  return origin.line > 0 ? std::optional(origin) : std::nullopt;
}

std::string describe(const Origin& origin) { return origin.file + ":" + std::to_string(origin.line); }

bool has_flag(const Settings& settings, Side side, std::initializer_list<std::string_view> words) {
  const std::vector<std::string> flags = nvcc_flags(settings, side);
  return std::ranges::find_first_of(flags, words) != flags.end();
}

}  // namespace cushrink::cause
