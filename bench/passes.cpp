// Runs every pass over source files, and makes its edits. Prints what each pass proposed and how long it took, and
// fails if one throws. Usage: bench_passes [-IFOLDER...] FILE...

#include <fmt/format.h>

#include <chrono>
#include <map>

#include "helpers/dialects.h"
#include "passes/pass.h"
#include "source/syntax.h"
#include "support/process.h"

namespace cushrink {
namespace {

struct Tally {
  std::size_t count = 0;
  Seconds time{};
};

Language language_of(const std::filesystem::path& file) {
  if (file.extension() == ".cu") return Language::cuda;
  if (file.extension() == ".ptx") return Language::ptx;
  return file.extension() == ".c" || file.extension() == ".i" ? Language::c : Language::cxx;
}

auto timed(Tally& tally, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  tally.time += std::chrono::steady_clock::now() - start;
  return result;
}

void survey(const std::filesystem::path& file, std::vector<std::string> flags,
            std::map<std::string_view, Tally>& tallies) {
  Dialect dialect = testing::dialect_for(language_of(file));
  dialect.flags = std::move(flags);
  dialect.flags.push_back("-I" + std::filesystem::absolute(file).parent_path().string());
  const Source source = Source::load(file, file);
  const std::vector<Token> tokens = tokenize(source.text());
  Tally& parses = tallies["(parse)"];
  const std::optional<Syntax> syntax = timed(parses, [&] { return parse(source, dialect); });
  parses.count += syntax.has_value();
  if (dialect.language != Language::ptx && (!syntax || syntax->has_errors()))
    fmt::print(stderr, "{}: {}\n", file.string(), syntax ? "Clang finds errors" : "no tree");
  for (const Pass* pass : all_passes()) {
    const Pass::Needs needs = pass->traits().needs;
    if (!pass->reads(dialect.language) || needs == Pass::Needs::profile || (needs == Pass::Needs::syntax && !syntax))
      continue;
    Tally& tally = tallies[pass->name()];
    const Proposals edits = timed(tally, [&] {
      Proposals proposed;
      pass->propose({source, tokens, dialect, syntax ? &*syntax : nullptr}, proposed);
      return proposed;
    });
    tally.count += edits.size();
    source.apply(edits);
  }
}

}  // namespace
}  // namespace cushrink

int main(int count, char** words) {
  std::vector<std::string> flags;
  std::map<std::string_view, cushrink::Tally> tallies;
  for (const std::string& word : std::vector<std::string>(words + 1, words + count)) {
    if (word.starts_with('-')) {
      flags.push_back(word);
    } else {
      cushrink::survey(word, flags, tallies);
    }
  }
  for (const auto& [name, tally] : tallies) fmt::print("{:32}{:10}{:10.3f} s\n", name, tally.count, tally.time.count());
}
