#include "support/bytes_as_text.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace cushrink {

std::string bytes_as_text(const std::string& bytes) {
  std::u32string points(bytes.size(), 0);
  std::ranges::transform(bytes, points.begin(), [](unsigned char byte) { return byte; });
  return boost::locale::conv::utf_to_utf<char>(points);
}

std::string bytes_from_text(const std::string& text) {
  const std::u32string points = boost::locale::conv::utf_to_utf<char32_t>(text);
  return {points.begin(), points.end()};
}

}  // namespace cushrink
