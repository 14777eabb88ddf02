#include "oracle/run/stages/failed_build.h"

#include <mutex>
#include <nlohmann/json.hpp>

namespace cushrink {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompilerFailure, kind, stage, signature)

namespace compilation {
namespace {

constexpr Seconds shortest_limit{10};
constexpr double slowdown_allowed = 10;

}  // namespace

std::optional<Identity> identify(const Examination& examination) {
  const std::optional<Side> failing = examination.divergence.failing;
  Identity identity{.side = failing.value_or(Side::release), .file_name = file_name_for(examination.source)};
  const Side other_side = identity.side == Side::debug ? Side::release : Side::debug;
  const Executable& other = examination.executables[other_side];
  // The build that works says how long is too long.
  const Seconds limit = std::max(shortest_limit, (failing ? other.compiler.time : Seconds(6)) * slowdown_allowed);
  const auto follow_side = [&](Side side) {
    return follow(plan_for(examination.settings, side, identity.extent, identity.file_name), examination.source.text(),
                  limit);
  };
  const bool is_whole_source = identity.file_name.ends_with(".cu");
  for (const Extent extent : {is_whole_source ? Extent::object : Extent::device, Extent::program}) {
    identity.extent = extent;
    const Ending ending = follow_side(identity.side);
    if (!ending.failure) continue;
    identity.failure = *ending.failure;
    // A file with no main compiles, though it does not link.
    identity.other_side_builds = failing && (other.compiled() || !follow_side(other_side).failure);
    identity.steps = ending.steps;
    const bool hangs = identity.failure.kind == CompilerFailure::Kind::hang;
    identity.time_limit = (hangs ? limit : std::max(shortest_limit, ending.time * slowdown_allowed)).count();
    return identity;
  }
  return {};
}

void to_json(nlohmann::json& json, const Identity& identity) {
  json = {{"failure", identity.failure},
          {"side", identity.side},
          {"other_side_builds", identity.other_side_builds},
          {"file_name", identity.file_name},
          {"extent", identity.extent},
          {"steps", identity.steps},
          {"time_limit", identity.time_limit}};
}

void from_json(const nlohmann::json& json, Identity& identity) {
  identity = {json.at("failure"), json.at("side"),  json.at("other_side_builds"), json.at("file_name"),
              json.at("extent"),  json.at("steps"), json.at("time_limit")};
}

}  // namespace compilation
}  // namespace cushrink
