#include <algorithm>
#include <set>

#include "emulator/ptx/listing.h"
#include "oracle/project/input.h"
#include "reducer/batch/cover.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

bool is_telling_directive(std::string_view word) {
  static const std::set<std::string_view> directives = {
      ".const",          ".explicitcluster",   ".extern",  ".global",       ".local",
      ".maxclusterrank", ".maxnreg",           ".maxntid", ".minnctapersm", ".pragma",
      ".reqntid",        ".reqnctapercluster", ".shared"};
  return directives.contains(word);
}

// Inline assembly may name its own registers with a % too, but they are declared.
bool is_special_register(std::string_view word) {
  constexpr std::string_view stems[] = {
      "%tid",    "%ntid",  "%ctaid",       "%nctaid",  "%lane",     "%warpid",       "%nwarpid",    "%smid",  "%nsmid",
      "%gridid", "%clock", "%globaltimer", "%cluster", "%ncluster", "%dynamic_smem", "%total_smem", "%envreg"};
  return std::ranges::any_of(stems, [&](std::string_view stem) { return word.starts_with(stem); });
}

void add_features(const emulator::ListedStatement& statement, std::set<std::string>& features) {
  if (statement.kind == emulator::ListedStatement::Kind::instruction || is_telling_directive(statement.word)) {
    features.emplace(statement.word);
  }
  for (const std::string_view qualifier : statement.qualifiers) {
    if (is_telling_directive(qualifier)) features.emplace(qualifier);
  }
  for (const emulator::Operand& operand : statement.operands) {
    for (const emulator::Operand& item : items_of(operand)) {
      if (is_special_register(item.name)) features.emplace(item.name);
    }
  }
}

}  // namespace

std::string release_ptx(const JobOptions& job) {
  const Input input = load_input(job.inputs, resolve(job.settings));
  if (job.inputs.front().extension() == ".ptx") return input.source.text();
  const ScratchFolder scratch;
  write_file(scratch / "program.cu", input.source.text());
  std::vector<std::string> words = device_code_flags(input.settings, Side::release);
  words.insert(words.begin(), {input.settings.release.nvcc, "-ptx", "program.cu"});
  const ProcessResult result = run({.arguments = words, .folder = scratch.path()});
  if (!result.succeeded()) throw UsageError("it does not compile:\n" + result.out + result.err);
  return read_file(scratch / "program.ptx");
}

std::vector<std::string> ptx_features(std::string_view ptx) {
  std::set<std::string> features;
  const emulator::Listing listing = emulator::list_ptx(ptx);
  for (const auto& statement : listing.statements) add_features(statement, features);
  for (const emulator::ListedFunction& function : listing.functions) {
    if (!function.is_kernel) features.emplace(".func");
    if (std::ranges::count(function.linkage, ".extern") != 0) features.emplace(".extern");
    for (const auto& attribute : function.attributes) add_features(attribute, features);
    for (const auto& statement : function.body) add_features(statement, features);
  }
  return {features.begin(), features.end()};
}

}  // namespace cushrink
