#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "oracle/run/examination.h"
#include "oracle/run/stages/route.h"

namespace cushrink::compilation {

// A compiler's failure, and what it takes to reach it.
struct Identity {
  CompilerFailure failure;
  Side side = Side::release;
  bool other_side_builds = false;
  std::string file_name;
  Extent extent = Extent::object;  // The least that shows the failure as the user's build does.
  std::size_t steps = 0;
  double time_limit = 0;  // Seconds for each step.
};

// Nothing if the stages succeed when they are run one by one.
std::optional<Identity> identify(const Examination& examination);

void to_json(nlohmann::json& json, const Identity& identity);
void from_json(const nlohmann::json& json, Identity& identity);

}  // namespace cushrink::compilation
