#pragma once

#include <string>
#include <vector>

namespace cushrink {

// Drops each line in which one of these Perl-style patterns matches. Throws UsageError if a pattern is wrong.
std::string without_ignored_lines(const std::string& text, const std::vector<std::string>& patterns);

}  // namespace cushrink
