#pragma once

#include <string>
#include <vector>

namespace cushrink {

// The user's patterns are Perl-style, and may match any part of a line. Both throw UsageError if one is wrong.
std::string without_ignored_lines(const std::string& text, const std::vector<std::string>& patterns);
bool shows_failure(const std::string& output, const std::string& pattern);

}  // namespace cushrink
