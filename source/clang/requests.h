#pragma once

#include <optional>
#include <string>

#include "source/ask_clang.h"

// What the worker can do. Each is listed in main.cpp.
namespace cushrink {

std::optional<std::string> answer_device_code(const ClangRequest& request);
std::optional<std::string> answer_flatten_kernel(const ClangRequest& request);
std::optional<std::string> answer_format(const ClangRequest& request);
std::optional<std::string> answer_host_code(const ClangRequest& request);
std::optional<std::string> answer_parse(const ClangRequest& request);
std::optional<std::string> answer_sanitize(const ClangRequest& request);
std::optional<std::string> answer_slice_functors(const ClangRequest& request);
std::optional<std::string> answer_slice_kernel(const ClangRequest& request);

}  // namespace cushrink
