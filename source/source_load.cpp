#include <fmt/format.h>

#include <algorithm>

#include "source/file_form.h"
#include "source/source.h"
#include "source/tokens.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

std::string read_input(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw UsageError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > Source::size_limit) {
    throw UsageError(fmt::format("{} is larger than the limit of {} MiB. Remove what the fault does not need first.",
                                 path.string(), Source::size_limit >> 20));
  }
  try {
    return read_file(path);
  } catch (const EnvironmentError& unreadable) {
    throw UsageError(unreadable.what());
  }
}

std::string normalise(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() + 1);
  const FileForm form(bytes);
  for (const FileForm::Line& line : form.lines) text.append(line.text) += '\n';
  return text;
}

void check_nesting(const Source& source, const fs::path& path) {
  int depth = 0;
  for (const Token& token : tokenize(source.text())) {
    if (token.text == ")" || token.text == "]" || token.text == "}") depth = std::max(depth - 1, 0);
    if ((token.text == "(" || token.text == "[" || token.text == "{") && ++depth > Source::nesting_limit) {
      throw UsageError(fmt::format("{}:{}: brackets nest deeper than the limit of {}. Flatten that code first.",
                                   path.string(), source.line_at(token.range.begin), Source::nesting_limit));
    }
  }
}

}  // namespace

Source Source::load(const fs::path& path, const std::string& name) {
  const std::string bytes = read_input(path);
  if (bytes.find('\0') != std::string::npos) {
    throw UsageError(
        fmt::format("{} is not source text: it holds NUL bytes. If it is UTF-16, save it as UTF-8.", path.string()));
  }
  Source source(normalise(bytes), name);
  check_nesting(source, path);
  return source;
}

}  // namespace cushrink
