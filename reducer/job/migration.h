#pragma once

#include <nlohmann/json_fwd.hpp>

namespace cushrink {

// Turns the body of a checkpoint of format 1 into one of format 2.
void migrate_from_format_1(nlohmann::json& checkpoint);

}  // namespace cushrink
