#pragma once

#include <nlohmann/json_fwd.hpp>

#include "oracle/launch/recording.h"
#include "support/files.h"

namespace cushrink::capture {

// For CBOR. Pages of zeros take no room.
nlohmann::json stored_launch(const Launch& launch);
Launch restored_launch(const nlohmann::json& stored);

void save_launch(const fs::path& file, const Launch& launch);

// Throws UsageError if the file is damaged.
Launch load_launch(const fs::path& file);

}  // namespace cushrink::capture
