#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace cushrink {

// Takes any bytes. Gives a discarded value for what nlohmann::json::to_cbor cannot have written from one of our
// records.
nlohmann::json read_cbor(std::string_view bytes);

}  // namespace cushrink
