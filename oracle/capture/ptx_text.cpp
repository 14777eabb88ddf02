#include "oracle/capture/ptx_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/ptx/listing.h"
#include "oracle/capture/provenance.h"
#include "support/errors.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink::capture {

std::map<int, std::string> source_files_of(std::string_view ptx) {
  std::map<int, std::string> files;
  for (const emulator::ListedStatement& statement : emulator::list_ptx(ptx).statements) {
    const std::vector<std::string_view> parts = pieces_of(statement.text, '"');
    if (statement.word == ".file" && parts.size() > 1 && !statement.operands.empty())
      files[static_cast<int>(statement.operands.front().literal.bits)] = parts[1];
  }
  return files;
}

KernelText ptx_text(std::string ptx, const std::string& kernel, const fs::path& project, const std::string& name) {
  KernelText text{.is_ptx = true, .entry = kernel};
  for (const auto& [number, path] : source_files_of(ptx)) {
    const fs::path file = (project / path).lexically_normal();
    if (is_installed(file)) continue;
    const std::string relative = file.lexically_relative(project);
    const std::string shown = relative.starts_with("../") ? path : relative;
    ptx.replace(ptx.rfind('"' + path + '"') + 1, path.size(), shown);
    try {
      text.originals.emplace_back(shown, Source::load(file, shown));
    } catch (const UsageError&) {
      continue;
    }
  }
  text.architecture = target_of(ptx);
  text.source = Source(std::move(ptx), name);
  return text;
}

bool defines_kernel(std::string_view ptx, const std::string& kernel) {
  return std::ranges::count(emulator::list_ptx(ptx).functions, kernel, &emulator::ListedFunction::name) > 0;
}

std::string target_of(const std::string& ptx) {
  const emulator::Listing listing = emulator::list_ptx(ptx);
  const auto target = std::ranges::find(listing.statements, ".target", &emulator::ListedStatement::word);
  return target == listing.statements.end() || target->operands.empty() ? ""
                                                                        : std::string(target->operands.front().text);
}

std::string version_of_ptxas(const fs::path& ptxas) {
  if (!find_program(ptxas.native())) return {};
  const std::string said = run({.arguments = {ptxas, "--version"}, .time_limit = Seconds(30)}).out;
  const std::size_t mark = said.find(", V");
  return mark == std::string::npos ? "" : said.substr(mark + 3, said.find('\n', mark) - mark - 3);
}

}  // namespace cushrink::capture
