#include "emulator/machine/printf.h"

#include <cstdio>

#include "emulator/machine/externals.h"

namespace cushrink::emulator {
namespace {

constexpr int widest_field = 4096;

class Formatter {
 public:
  Formatter(const Caller& caller, Address format, Address buffer, std::string& out)
      : caller_(caller), format_(read_string(caller, format)), rest_(format_), buffer_(buffer), out_(out) {}

  unsigned run() {
    while (!rest_.empty()) {
      out_ += take(rest_.find('%'));
      if (!rest_.empty()) convert();
    }
    return arguments_;
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_all_of(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }

  Word argument(unsigned bytes) {
    ++arguments_;
    buffer_ = align_up(buffer_, bytes) + bytes;
    return read_value(caller_, buffer_ - bytes, bytes);
  }

  int field_size() {
    if (rest_.starts_with('*')) {
      take(1);
      return std::clamp(static_cast<int>(argument(4)), -widest_field, widest_field);
    }
    int size = 0;
    for (const char digit : take_all_of("0123456789")) size = std::min(10 * size + (digit - '0'), widest_field);
    return size;
  }

  void convert() {
    const char* const start = take(1).data();
    const std::string flags(take_all_of("-+ #0"));
    const int width = field_size();
    const int precision = rest_.starts_with('.') ? (take(1), field_size()) : -1;
    const std::string_view length = take_all_of("hl");  // A GPU knows no others, and prints %zu as it stands.
    const std::string conversion(take(1));
    const auto is = [&](std::string_view letters) { return conversion.find_first_of(letters) == 0; };
    const auto append = [&](const std::string& ending, auto value) {
      const std::string specification = "%" + flags + "*.*" + ending;
      std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), width, precision, value), 0), '\0');
      std::snprintf(text.data(), text.size() + 1, specification.c_str(), width, precision, value);
      out_ += text;
    };

    if (is("diouxX") && !length.empty() && length[0] != 'h') {
      append("ll" + conversion, static_cast<long long>(argument(8)));
    } else if (is("diouxX")) {
      append(std::string(length.substr(0, length == "hh" ? 2 : 1)) + conversion, static_cast<int>(argument(4)));
    } else if (is("c")) {
      append(conversion, static_cast<int>(argument(4)));
    } else if (is("fFeEgGaA")) {
      append(conversion, std::bit_cast<double>(argument(8)));
    } else if (is("p")) {
      append(conversion, std::bit_cast<const void*>(argument(8)));
    } else if (is("s")) {
      const Address text = argument(8);
      append(conversion, (text == 0 ? "(null)" : read_string(caller_, text, precision)).c_str());
    } else {
      out_ += is("%") ? "%" : std::string_view(start, rest_.begin());
    }
  }

  const Caller& caller_;
  const std::string format_;
  std::string_view rest_;
  Address buffer_;
  std::string& out_;
  unsigned arguments_ = 0;
};

}  // namespace

unsigned format_printf(const Caller& caller, Address format, Address buffer, std::string& out) {
  return Formatter(caller, format, buffer, out).run();
}

}  // namespace cushrink::emulator
