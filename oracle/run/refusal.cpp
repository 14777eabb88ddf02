#include "oracle/run/refusal.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/run/executable.h"
#include "support/text.h"

namespace cushrink {

std::string why_refused(const Trace& trace, const Source& source) {
  const std::string name = file_name_for(source);
  std::string text = trace.needs_gpu;
  const auto call = std::ranges::find(
      trace.refused_at, name, [](const emulator::Location& place) { return fs::path(place.file).filename().string(); });
  if (call != trace.refused_at.end()) text += fmt::format(", at {}:{}", name, call->line);

  // Each place reads "at FOLDER/program.cu:12" or "from FOLDER/program.cu:12".
  for (std::size_t at = 0; (at = text.find(name + ':', at)) != std::string::npos;) {
    const int line = line_named(std::string_view(text).substr(at), name).value_or(0);
    const bool is_ours = line > 0 && line <= source.line_at(source.text().size());
    const Origin origin = is_ours ? source.origin_at(source.line_range(line).begin) : Origin{};
    const std::size_t end = at + name.size() + 1 + std::to_string(line).size();
    const std::size_t begin = at > 0 && text[at - 1] == '/' ? text.rfind(" /", at) + 1 : at;
    const std::string place = fmt::format("{}:{}", origin.file, origin.line);
    if (origin.line != 0) text.replace(begin, end - begin, place);
    at = origin.line != 0 ? begin + place.size() : end;
  }
  return text;
}

}  // namespace cushrink
