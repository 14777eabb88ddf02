#include "oracle/capture/ptx_text.h"

#include <fmt/format.h>

#include <cstdlib>

#include "oracle/capture/provenance.h"
#include "support/errors.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink::capture {

std::map<int, std::string> source_files_of(std::string_view ptx) {
  constexpr std::string_view directive = ".file";
  std::map<int, std::string> files;
  for (std::string_view line : lines_of(ptx)) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    const std::vector<std::string_view> parts = pieces_of(line, '"');
    if (line.starts_with(directive) && parts.size() > 1)
      files[std::atoi(std::string(parts[0].substr(directive.size())).c_str())] = parts[1];
  }
  return files;
}

KernelText ptx_text(std::string ptx, const std::string& kernel, const fs::path& project) {
  KernelText text{.is_ptx = true, .entry = kernel};
  for (const auto& [number, path] : source_files_of(ptx)) {
    const fs::path file = (project / path).lexically_normal();
    if (is_installed(file)) continue;
    const std::string relative = file.lexically_relative(project);
    const std::string name = relative.starts_with("../") ? path : relative;
    ptx.replace(ptx.rfind('"' + path + '"') + 1, path.size(), name);
    try {
      text.originals.emplace_back(name, Source::load(file, name));
    } catch (const UsageError&) {
      continue;
    }
  }
  text.architecture = target_of(ptx);
  text.source = Source(std::move(ptx), "kernel.ptx");
  return text;
}

std::string target_of(const std::string& ptx) {
  const std::size_t begin = ptx.find("sm_", ptx.find("\n.target"));
  return begin == std::string::npos ? "" : ptx.substr(begin, ptx.find_first_of(", \t\r\n", begin) - begin);
}

std::string version_of_ptxas(const fs::path& ptxas) {
  if (!find_program(ptxas.native())) return {};
  const std::string said = run({.arguments = {ptxas, "--version"}, .time_limit = Seconds(30)}).out;
  const std::size_t mark = said.find(", V");
  return mark == std::string::npos ? "" : said.substr(mark + 3, said.find('\n', mark) - mark - 3);
}

}  // namespace cushrink::capture
