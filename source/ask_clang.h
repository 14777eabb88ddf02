#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/dialect.h"

namespace cushrink {

struct ClangRequest {
  std::string name;  // One of the table in source/clang/main.cpp.
  std::string text;
  Dialect dialect;
  std::string argument;  // Whatever else that kind of request needs.
};

// The answer of a warm cushrink-clang process. Nothing if it has none, crashes or hangs. Thread-safe.
std::optional<std::string> ask_clang(const ClangRequest& request);

// The worker's side of it.
ClangRequest decode_request(std::string_view bytes);
std::string encode_answer(const std::optional<std::string>& answer);

}  // namespace cushrink
