#include "reducer/batch/marks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "reducer/batch/cover.h"
#include "reducer/batch/shape.h"
#include "report/wording.h"

namespace cushrink {
namespace {

std::string faulty_statements(const Report& report) {
  const Cause& cause = report.cause;
  std::set<Origin> lines;
  if (cause.where) lines.insert(*cause.where);
  if (cause.finding && cause.finding->other) lines.insert({cause.finding->access.origin, cause.finding->other->origin});
  std::set<std::string> shapes;
  for (const auto& [file, source] : report.originals) {
    for (const Origin& line : lines) {
      if (line.file == file) shapes.insert(Shapes(source).of_statements(line.line));
    }
  }
  return fmt::format("{}", fmt::join(shapes, "\n"));
}

std::string home_function(const Report& report) {
  if (!report.reproducer) return {};
  std::map<std::string, std::vector<int>> surviving;
  const auto size = static_cast<std::uint32_t>(report.reproducer->text().size());
  for (const Origin& origin : report.reproducer->origins({0, size})) surviving[origin.file].push_back(origin.line);
  const auto lines_left = [&](const auto& original) { return surviving[original.first].size(); };
  const auto home = std::ranges::max_element(report.originals, {}, lines_left);
  return home == report.originals.end() ? "" : Shapes(home->second).of_function_with(surviving[home->first]);
}

// What follows the words that announce it, so that the user's file and line are left out. A refusal's error
// counts as its assertion.
std::string assertion(const Report& report) {
  if (report.divergence.kind != Divergence::Kind::compiler_crash) return {};
  const std::string& output = (report.divergence.failing == Side::debug ? report.debug : report.release).output;
  for (const char* announcement : {"ssertion", "nternal error", "nternal compiler error", "LLVM ERROR"}) {
    const std::size_t at = output.find(announcement);
    if (at != std::string::npos) return output.substr(at, output.find('\n', at) - at);
  }
  return report.cause.failure == "refusal" ? report.cause.signature : "";
}

std::string unusual_instructions(const Report& report) {
  static const std::set<std::string_view> usual = {"add",  "and", "bra", "call", "cvt", "cvta", "ld",
                                                   "mad",  "mov", "mul", "not",  "or",  "ret",  "selp",
                                                   "setp", "shl", "shr", "st",   "sub", "xor"};
  std::set<std::string> all;
  std::set<std::string> unusual;
  for (const std::string& feature : ptx_features(report.reproducer_release.ptx)) {
    const std::string opcode = feature.substr(0, feature.find('.'));
    if (opcode.empty() || opcode.starts_with('%')) continue;
    all.insert(feature);
    if (!usual.contains(opcode)) unusual.insert(opcode);
  }
  return fmt::format("{}", fmt::join(unusual.empty() ? all : unusual, " "));
}

}  // namespace

std::vector<std::string> marks_of(const Report& report) {
  const Cause& cause = report.cause;
  const std::string cure = cause.kind == CauseKind::miscompile && !cause.cures.empty() ? cause.cures.front() : "";
  std::vector<std::string> marks;
  const auto add = [&](std::string_view what, const std::string& text) {
    if (!text.empty())
      marks.push_back(fmt::format("{}|{}|{}|{} {:x}", name(cause.kind), cause.stage, cure, what, stable_hash(text)));
  };
  add("assertion", assertion(report));
  if (!marks.empty()) return marks;
  if (report.reproducer) add("code", Shapes(*report.reproducer).of_device_code());
  add("statements", faulty_statements(report));
  if (blame(report) == Blame::compiler) add("instructions", unusual_instructions(report));
  if (blame(report) == Blame::compiler || !cause.where) add("function", home_function(report));
  return marks;
}

std::vector<std::vector<std::size_t>> group_by_marks(const std::vector<std::vector<std::string>>& marks) {
  std::vector<std::size_t> parent(marks.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto first_of_group = [&](std::size_t index) {
    while (parent[index] != index) index = parent[index] = parent[parent[index]];
    return index;
  };
  std::map<std::string_view, std::size_t> first_with;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    for (const std::string& mark : marks[index]) {
      const std::size_t ours = first_of_group(index);
      const std::size_t theirs = first_of_group(first_with.emplace(mark, index).first->second);
      parent[std::max(ours, theirs)] = std::min(ours, theirs);
    }
  }
  std::vector<std::vector<std::size_t>> groups(marks.size());
  for (std::size_t index = 0; index < marks.size(); ++index) groups[first_of_group(index)].push_back(index);
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

}  // namespace cushrink
