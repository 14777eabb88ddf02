#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <set>

#include "cli/options.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/installation.h"

namespace cushrink {
namespace {

using Verb = Invocation::Verb;
using Words = std::vector<std::string>;

constexpr const char* description =
    "Shrinks a CUDA program that behaves differently in debug and release builds to a few\n"
    "readable lines, and says whose fault it is. It needs no GPU and no test script.\n";

constexpr const char* examples = R"(Examples:
  cushrink app.cu                           reduce it into cushrink-out/repro.cu
  cushrink check app.cu -- -std=c++20       only say whether the builds differ, and why
  cushrink my-project --arg data.txt        reduce a CMake project
  cushrink --run 'python test.py'           cut the faulty kernel out of a running program
  cushrink app.cu --time-limit 8h -o night  stop by the morning; `cushrink resume night` goes on
  cushrink corpus minimize failures -o bugs one reproducer for each bug in a folder
  cushrink ./test.sh crash.cu               reduce in place under a C-Reduce test

`cushrink VERB --help` lists a verb's options.
Exit codes: 0 a fault was found, 1 nothing to reduce, 2 wrong usage or input,
3 broken environment, 130 interrupted.)";

bool takes_value(const CLI::App& app, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? app.get_option_no_throw(word) : nullptr;
  if (option != nullptr) return option->get_items_expected_min() > 0;
  return std::ranges::any_of(app.get_subcommands({}), [&](const CLI::App* verb) { return takes_value(*verb, word); });
}

// The command line as far as it can be read without knowing the verb.
struct Outline {
  std::vector<std::size_t> positionals;
  Words options;
  std::size_t end = 0;  // At `--`, if there is one.
};

Outline outline_of(const CLI::App& app, const Words& words) {
  Outline outline;
  for (std::size_t& i = outline.end; i < words.size() && words[i] != "--"; ++i) {
    if (words[i].starts_with('-')) {
      outline.options.push_back(words[i].substr(0, words[i].find('=')));
      if (i + 1 < words.size() && takes_value(app, words[i])) ++i;
    } else {
      outline.positionals.push_back(i);
    }
  }
  return outline;
}

bool has_option(const Outline& outline, const Words& names) {
  return std::ranges::find_first_of(outline.options, names) != outline.options.end();
}

bool is_test(const fs::path& path) {
  static const std::set<fs::path> source_suffixes = {".cu", ".cuh", ".c",   ".cc", ".cpp", ".cxx", ".C",   ".h",
                                                     ".hh", ".hpp", ".hxx", ".i",  ".ii",  ".cup", ".ptx", ".json"};
  // A script that lacks only its permission is better refused as a test than as a source.
  return !source_suffixes.contains(path.extension()) &&
         (path.extension() == ".sh" || find_program(("." / path).string()));
}

// Puts the verb first, given or not.
void lead_with_verb(const CLI::App& app, const Outline& outline, Words& words) {
  const std::vector<std::size_t>& at = outline.positionals;
  const auto is_named = [&](const CLI::App* verb) { return !at.empty() && verb->check_name(words[at[0]]); };
  if (std::ranges::any_of(app.get_subcommands({}), is_named)) {
    const auto verb = words.begin() + static_cast<long>(at[0]);
    std::rotate(words.begin(), verb, verb + (*verb == "corpus" && at.size() > 1 && at[1] == at[0] + 1 ? 2 : 1));
  } else if (has_option(outline, {"-c", "--commands"}) || (at.size() > 1 && is_test(words[at[0]]))) {
    words.insert(words.begin(), "script");
  } else if (!at.empty() || !has_option(outline, {"-h", "--help"})) {
    words.insert(words.begin(), "reduce");
  }
}

void complete_script(Invocation& invocation) {
  ScriptOptions& script = invocation.script;
  script.jobs = invocation.job.settings.jobs;
  script.removed_passes = invocation.job.removed_passes;
  if (script.files.size() < (script.command.empty() ? 2 : 1)) {
    throw UsageError("give a test and the files to reduce: cushrink TEST FILE...");
  }
  if (!script.command.empty()) return;
  script.test = script.files.front();
  script.files.erase(script.files.begin());
}

void complete(Invocation& invocation, const Words& nvcc_flags) {
  const Verb verb = invocation.verb;
  if (!nvcc_flags.empty() && verb != Verb::reduce && verb != Verb::check && verb != Verb::minimize) {
    throw UsageError("words after -- go to nvcc, which only reduce, check and corpus minimize take flags for");
  }
  JobOptions& job = invocation.job;

  job.settings.common_flags = nvcc_flags;
  if (job.folder.empty() && verb == Verb::capture) job.folder = "cushrink-capture";
  if (job.folder.empty() && verb != Verb::check) job.folder = "cushrink-out";
  if (verb == Verb::script) complete_script(invocation);
}

}  // namespace

std::optional<Invocation> parse_arguments(Words words) {
  Invocation invocation{.job = {.settings = {.jobs = usable_cores()}}};
  CLI::App app(description, "cushrink");
  app.require_subcommand(0, 1)->footer(examples);
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  app.add_flag("--version")->description("Print the version");
  app.add_flag("--list-passes")->description("List the passes");
  declare_verbs(app, invocation);

  const Outline outline = outline_of(app, words);
  if (has_option(outline, {"--list-passes"})) return Invocation{.verb = Verb::list_passes};
  if (has_option(outline, {"--version"})) {
    fmt::print("cushrink {}\n", version());
    return {};
  }
  if (words.empty()) throw UsageError("no input was given.\n\n" + app.help());
  const Words nvcc_flags(words.begin() + static_cast<long>(std::min(outline.end + 1, words.size())), words.end());
  words.resize(outline.end);
  lead_with_verb(app, outline, words);
  const std::string verb = words.front();
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::Success& help) {
    app.exit(help);
    return {};
  } catch (const CLI::ExtrasError& error) {
    throw UsageError(fmt::format("{}\nFlags for nvcc go after --. See cushrink {} --help.", error.what(), verb));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}\nSee cushrink {} --help.", error.what(), verb));
  }
  complete(invocation, nvcc_flags);
  return invocation;
}

}  // namespace cushrink
