#include "oracle/capture/sealed_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "source/tokens.h"
#include "support/cbor.h"
#include "support/errors.h"

namespace cushrink::capture {
namespace {

std::string seal_of(std::string_view body) {
  return fmt::format("cushrink capture {} {:016x}\n", capture_format, stable_hash(body));
}

std::string body_of(const fs::path& file) {
  if (!fs::is_regular_file(file)) refuse_as_damaged(file, "it is missing");
  std::string bytes = read_file(file);
  const std::size_t start = bytes.find('\n') + 1;
  if (!bytes.starts_with(seal_of(std::string_view(bytes).substr(start))))
    refuse_as_damaged(file, "its checksum is wrong");
  bytes.erase(0, start);
  return bytes;
}

}  // namespace

void write_sealed(const fs::path& file, const nlohmann::json& contents) {
  std::string bytes = seal_of("");
  const std::size_t start = bytes.size();
  nlohmann::json::to_cbor(contents, bytes);
  bytes.replace(0, start, seal_of(std::string_view(bytes).substr(start)));
  write_file(file, bytes);
}

nlohmann::json read_sealed(const fs::path& file) {
  nlohmann::json contents = read_cbor(body_of(file));
  if (!contents.is_object()) refuse_as_damaged(file, "it holds no record");
  return contents;
}

void check_seal(const fs::path& file) { body_of(file); }

void refuse_as_damaged(const fs::path& file, const std::string& why) {
  throw UsageError(fmt::format("the capture is damaged at {}: {}. Copy the whole folder again, or capture again.",
                               file.string(), why));
}

}  // namespace cushrink::capture
