#pragma once

#include <nlohmann/json_fwd.hpp>

#include "support/files.h"

// A file of a capture: the line "cushrink capture FORMAT CHECKSUM", and then CBOR.
namespace cushrink::capture {

inline constexpr int capture_format = 1;

void write_sealed(const fs::path& file, const nlohmann::json& contents);

// These throw UsageError if the file is missing or damaged.
nlohmann::json read_sealed(const fs::path& file);
void check_seal(const fs::path& file);

[[noreturn]] void refuse_as_damaged(const fs::path& file, const std::string& why);

}  // namespace cushrink::capture
