#include "reducer/job/history.h"

#include <fmt/format.h>

#include <fstream>

#include "source/diff.h"
#include "support/system_error.h"

namespace cushrink {

std::string describe_steps(const Source& before, const std::vector<AcceptedStep>& steps, const std::string& name) {
  std::string text;
  const Source* previous = &before;
  for (const AcceptedStep& step : steps) {
    text += fmt::format("# {}: {} tokens\n", step.pass, step.tokens);
    text += unified_diff(previous->text(), step.source.text(), name);
    previous = &step.source;
  }
  return text;
}

std::uintmax_t extend_history(const std::filesystem::path& file, std::uintmax_t size, const std::string& text) {
  std::error_code missing;
  if (std::filesystem::file_size(file, missing) > size) std::filesystem::resize_file(file, size, missing);
  std::ofstream stream(file, std::ios::app | std::ios::binary);
  if (size == 0) stream << "# cushrink history, format 1. `patch -p1` replays it from an empty file.\n";
  if (!(stream << text << std::flush)) throw_system_error("cannot write " + file.string());
  return std::filesystem::file_size(file);
}

}  // namespace cushrink
