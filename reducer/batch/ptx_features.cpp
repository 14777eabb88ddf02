#include <algorithm>
#include <cctype>
#include <set>

#include "oracle/project/input.h"
#include "reducer/batch/cover.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

constexpr std::string_view word_ends = " \t\r,;()[]{}+-!|<>=";

bool is_telling_directive(std::string_view word) {
  static const std::set<std::string_view> directives = {".const",
                                                        ".explicitcluster",
                                                        ".extern",
                                                        ".func",
                                                        ".global",
                                                        ".local",
                                                        ".maxclusterrank",
                                                        ".maxnreg",
                                                        ".maxntid",
                                                        ".minnctapersm",
                                                        ".pragma",
                                                        ".reqntid",
                                                        ".reqnctapercluster",
                                                        ".shared"};
  return directives.contains(word);
}

// Inline assembly may name its own registers with a % too, but they are declared.
bool is_special_register(std::string_view word) {
  constexpr std::string_view stems[] = {
      "%tid",    "%ntid",  "%ctaid",       "%nctaid",  "%lane",     "%warpid",       "%nwarpid",    "%smid",  "%nsmid",
      "%gridid", "%clock", "%globaltimer", "%cluster", "%ncluster", "%dynamic_smem", "%total_smem", "%envreg"};
  return std::ranges::any_of(stems, [&](std::string_view stem) { return word.starts_with(stem); });
}

void add_features(std::string_view line, std::set<std::string>& features) {
  bool expects_opcode = true;
  while (!line.empty()) {
    const std::string_view word = line.substr(0, std::max<std::size_t>(line.find_first_of(word_ends), 1));
    line.remove_prefix(word.size());
    if (word == ";") expects_opcode = true;
    if (word_ends.find(word.front()) != std::string_view::npos || word.ends_with(':')) continue;
    const bool is_predicate = word.starts_with('@');
    if (word == "@") line.remove_prefix(std::min(line.size(), line.find_first_of(" \t")));
    // The lines that continue a call hold only names, and no semicolon or dot.
    const bool is_opcode = expects_opcode && std::islower(static_cast<unsigned char>(word.front())) != 0 &&
                           (word.find('.') != std::string_view::npos || line.find(';') != std::string_view::npos);
    if (is_opcode || is_telling_directive(word) || is_special_register(word)) features.emplace(word);
    expects_opcode = expects_opcode && is_predicate;
  }
}

}  // namespace

std::string release_ptx(const JobOptions& job) {
  const Input input = load_input(job.inputs, resolve(job.settings));
  if (job.inputs.front().extension() == ".ptx") return input.source.text();
  const ScratchFolder scratch;
  write_file(scratch / "program.cu", input.source.text());
  std::vector<std::string> words = nvcc_flags(input.settings, Side::release);
  words.insert(words.begin(), {input.settings.release.nvcc, "-ptx", "program.cu"});
  const ProcessResult result = run({.arguments = words, .folder = scratch.path()});
  if (!result.succeeded()) throw UsageError("it does not compile:\n" + result.out + result.err);
  return read_file(scratch / "program.ptx");
}

std::vector<std::string> ptx_features(std::string_view ptx) {
  std::set<std::string> features;
  for (const std::string_view line : lines_of(ptx)) add_features(line.substr(0, line.find("//")), features);
  return {features.begin(), features.end()};
}

}  // namespace cushrink
