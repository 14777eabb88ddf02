#include <charconv>
#include <cmath>
#include <map>

#include "cli/invocation.h"

namespace cushrink {

std::optional<Seconds> parse_duration(const std::string& text) {
  static const std::map<std::string_view, double> units = {{"", 1},     {"ms", 0.001}, {"s", 1},    {"m", 60},
                                                           {"min", 60}, {"h", 3600},   {"d", 86400}};
  double total = 0;
  for (std::string_view rest = text; !rest.empty();) {
    double number = 0;
    const auto parsed = std::from_chars(rest.begin(), rest.end(), number, std::chars_format::fixed);
    rest.remove_prefix(parsed.ptr - rest.begin());
    const auto unit = units.find(rest.substr(0, rest.find_first_of("0123456789.")));
    if (parsed.ec != std::errc() || !std::isfinite(number) || number < 0 || unit == units.end()) return {};
    if (unit->first.empty() && (total > 0 || !rest.empty())) return {};
    total += number * unit->second;
    rest.remove_prefix(unit->first.size());
  }
  return total > 0 ? std::optional(Seconds(total)) : std::nullopt;
}

}  // namespace cushrink
