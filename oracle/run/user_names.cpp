#include "oracle/run/user_names.h"

#include <cctype>
#include <charconv>

#include "support/janitor.h"

namespace cushrink {
namespace {

// What compilers, assert and the usual CHECK macros put between a file and its line.
constexpr std::string_view separators[] = {":", "(", ": line ", ", line ", " line ", " at line ", "\", line ", " "};

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-'; }

// Takes a scratch folder off the end. False if the text ends in another path or word, so that some other file is meant.
bool drop_folder(std::string& text) {
  if (text.ends_with('/')) {
    const std::size_t start = text.find(janitor().scratch_root.native(), text.find_last_of(" \n") + 1);
    if (start != std::string::npos) text.resize(start);
    return start != std::string::npos;
  }
  return text.empty() || !is_in_word(text.back());
}

}  // namespace

std::string with_user_names(std::string_view text, std::string_view file, const Source& source) {
  const std::string last_file = source.text().empty() ? "" : source.origin_at(source.text().size() - 1).file;
  std::string result;
  for (std::size_t at = 0; (at = text.find(file)) != text.npos;) {
    result += text.substr(0, at);
    text.remove_prefix(at + file.size());
    std::string place(file);
    if ((text.empty() || !is_in_word(text.front())) && drop_folder(result)) {
      if (!last_file.empty()) place = last_file;
      for (const std::string_view separator : separators) {
        if (!text.starts_with(separator)) continue;
        int line = 0;
        const char* end = std::from_chars(text.data() + separator.size(), text.data() + text.size(), line).ptr;
        if (line < 1 || line > source.line_at(source.text().size())) continue;
        const Origin origin = source.origin_at(source.line_range(line).begin);
        place =
            origin.line == 0 ? std::string(file) : origin.file + std::string(separator) + std::to_string(origin.line);
        if (origin.line != 0) text.remove_prefix(end - text.data());
        break;
      }
    }
    result += place;
  }
  return result.append(text);
}

}  // namespace cushrink
