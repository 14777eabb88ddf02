#include "oracle/run/ignore.h"

#include <boost/regex.hpp>

#include "support/errors.h"
#include "support/text.h"

namespace cushrink {

// Boost's matcher, unlike the standard library's, does not run out of stack on a long line.
std::string without_ignored_lines(const std::string& text, const std::vector<std::string>& patterns) {
  std::string kept = text;
  for (const std::string& pattern : patterns) {
    try {
      const boost::regex expression(pattern);
      std::string rest;
      for (const std::string_view line : lines_of(kept)) {
        if (!boost::regex_search(line.begin(), line.end(), expression)) rest.append(line) += '\n';
      }
      kept = std::move(rest);
    } catch (const std::runtime_error& error) {
      throw UsageError("--ignore '" + pattern + "' does not work as a regular expression: " + error.what());
    }
  }
  return kept;
}

}  // namespace cushrink
