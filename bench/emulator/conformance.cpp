// Compares the emulator with a GPU. docs/emulator.md says how to run it.

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <span>
#include <sstream>

#include "compile.h"
#include "edge_values.h"
#include "emulator/instructions/formats.h"
#include "forms.h"
#include "gpu_run.h"
#include "kernels.h"
#include "support/files.h"

namespace {

using namespace cushrink;
using namespace cushrink::testing;

// The GPU's answers are kept in a folder, so that a fix can be checked on a machine that has none.
Words kept_or(const fs::path& folder, const std::string& key, const std::function<Words()>& ask_gpu) {
  const fs::path file = folder / digest({Words(key.begin(), key.end())});
  if (!fs::exists(file)) {
    const Words answers = ask_gpu();
    write_file(file, {reinterpret_cast<const char*>(answers.data()), 8 * answers.size()});
  }
  const std::string saved = read_file(file);
  Words answers(saved.size() / 8);
  std::memcpy(answers.data(), saved.data(), 8 * answers.size());
  return answers;
}

Words answers_for(const Form& form, const fs::path& folder) {
  return kept_or(folder, form.text, [&] { return run_on_gpu(form.experiment); });
}

// Comments and blanks are no part of the key.
Words answers_for(const KernelForm& form, const fs::path& folder) {
  std::string key = form.text;
  std::istringstream lines(form.experiment.image);
  for (std::string line; std::getline(lines, line);) key += line.substr(0, line.find("//"));
  std::erase(key, ' ');
  return kept_or(folder, key, [&] { return run_on_gpu(form.built(Build::release, true)); });
}

// A subnormal result may be off by its last bit.
bool agree(const Pattern& pattern, emulator::Type type, std::uint64_t emulated, std::uint64_t real) {
  if (emulated == real || !pattern.is_approximate()) return emulated == real;
  const double relative = std::stod(pattern.answer.substr(1));
  const double absolute = std::stod(pattern.answer.substr(pattern.answer.find(',') + 1));
  const double x = emulator::value_of(emulated, type);
  const double y = emulator::value_of(real, type);
  if (!std::isfinite(x) || !std::isfinite(y)) return std::isnan(x) && std::isnan(y);
  return std::fabs(x - y) <= relative * std::fabs(y) + absolute + emulator::value_of(1, type);
}

bool compare(const Pattern& pattern, const Form& form, const Words& real) {
  const Words emulated = run_on_emulator(form.experiment);
  int differences = 0;
  for (std::size_t i = 0; i < real.size(); ++i) {
    if (agree(pattern, form.result, emulated[i], real[i]) || ++differences > 4) continue;
    fmt::print(stderr, "{}: of {:x} the emulator makes {:x} and the GPU {:x}\n", form.text,
               fmt::join(std::span(form.experiment.input).subspan(i / 2 * 4, 4), " "), emulated[i], real[i]);
  }
  if (differences != 0) fmt::print(stderr, "{}: {} results differ\n", form.text, differences);
  return differences == 0;
}

bool compare(const KernelForm& form, const Words& real) {
  const Words emulated = run_on_emulator(form.built(Build::release), true);
  int differences = 0;
  for (std::size_t i = 0; i < real.size(); ++i) {
    if (emulated[i] == real[i] || ++differences > 4) continue;
    fmt::print(stderr, "at byte {} the emulator makes {:016x} and the GPU {:016x}\n", 8 * i, emulated[i], real[i]);
  }
  if (differences != 0) fmt::print(stderr, "{}: {} of {} words differ\n", form.text, differences, real.size());
  return differences == 0;
}

// One form that cannot be run does not keep the others from being tried.
bool holds(const std::string& form, const std::function<bool()>& comparison) try {
  return comparison();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}: {}\n", form, error.what());
  return false;
}

// Writes the GPU's digests into the file.
int compare_kernels(const fs::path& file, const fs::path& folder) {
  fs::create_directories(folder);
  std::string text = read_file(file);
  std::size_t forms = 0;
  int failures = 0;
  for (const Trial& trial : read_trials(file)) {
    std::vector<Words> answers;
    for (const KernelForm& form : trial.forms) {
      failures += !holds(form.text, [&] { return compare(form, answers.emplace_back(answers_for(form, folder))); });
    }
    forms += trial.forms.size();
    if (answers.size() < trial.forms.size()) continue;
    text.replace(text.find(trial.answer + " " + trial.text + "\n"), trial.answer.size(), digest(answers));
  }
  write_file(file, text);
  fmt::print(stderr, "{}: {} of {} forms agree\n", file.string(), forms - failures, forms);
  return failures;
}

// Prints the patterns with the GPU's digests.
int compare_instructions(const std::string& file, const fs::path& folder) {
  fs::create_directories(folder);
  int forms = 0;
  int failures = 0;
  for (const Pattern& pattern : read_patterns(file)) {
    std::vector<Words> answers;
    for (const Form& form : forms_of(pattern)) {
      ++forms;
      const Words& real = answers.emplace_back(answers_for(form, folder));
      failures += !holds(form.text, [&] { return compare(pattern, form, real); });
    }
    fmt::print("{} {}\n", pattern.is_approximate() ? pattern.answer : digest(answers), pattern.text);
  }
  fmt::print(stderr, "{} of {} forms agree\n", forms - failures, forms);
  return failures;
}

// For programs from random_kernel.py. The GPU runs what ptxas made of the same debug PTX.
int compare_programs(std::span<char*> files) {
  Experiment experiment{.kernel = "_Z3mixPKjPj", .blocks = 2, .threads = 128, .output_words = 128};
  const Words values = operand_values("u32", 2, 1536);
  for (std::size_t i = 512; i < values.size(); i += 2) experiment.input.push_back(values[i] | values[i + 1] << 32);
  int failures = 0;
  for (const char* file : files) {
    const std::string program = read_file(file);
    const std::size_t begin = program.find("typedef");
    const Compiled compiled = compile(program.substr(begin, program.find("int main") - begin), Build::debug, true);
    experiment.image = compiled.ptx;
    const Words emulated = run_on_emulator(experiment);
    experiment.image = compiled.cubin;
    const bool same = emulated == run_on_gpu(experiment);
    failures += !same;
    fmt::print("{} {}\n", same ? "agrees" : "differs", file);
  }
  return failures;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view verb = argc > 1 ? argv[1] : "";
  if (verb == "instructions" && argc == 4) return compare_instructions(argv[2], argv[3]) != 0;
  if (verb == "kernels" && argc == 4) return compare_kernels(argv[2], argv[3]) != 0;
  if (verb == "programs") return compare_programs(std::span(argv, argc).subspan(2)) != 0;
  std::fputs(
      "usage: emulator-conformance instructions PATTERNS ANSWER_FOLDER\n"
      "       emulator-conformance kernels FILE ANSWER_FOLDER\n"
      "       emulator-conformance programs FILE...\n",
      stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "emulator-conformance: %s\n", error.what());
  return 3;
}
