#include "oracle/run/patterns.h"

#include <boost/regex.hpp>

#include "support/errors.h"
#include "support/text.h"

namespace cushrink {
namespace {

// Boost's matcher, unlike the standard library's, does not run out of stack on a long line.
std::string lines_where(bool matches, const std::string& text, const std::string& pattern, const std::string& option) {
  try {
    const boost::regex expression(pattern);
    std::string kept;
    for (const std::string_view line : lines_of(text)) {
      if (boost::regex_search(line.begin(), line.end(), expression) == matches) kept.append(line) += '\n';
    }
    return kept;
  } catch (const std::runtime_error& error) {
    throw UsageError(option + " '" + pattern + "' does not work as a regular expression: " + error.what());
  }
}

}  // namespace

std::string without_ignored_lines(const std::string& text, const std::vector<std::string>& patterns) {
  std::string kept = text;
  for (const std::string& pattern : patterns) kept = lines_where(false, kept, pattern, "--ignore");
  return kept;
}

bool shows_failure(const std::string& output, const std::string& pattern) {
  return !pattern.empty() && !lines_where(true, output, pattern, "--fails-with").empty();
}

}  // namespace cushrink
