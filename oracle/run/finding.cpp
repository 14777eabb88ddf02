#include "oracle/run/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace cushrink {

namespace emulator {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
}

namespace {

using Kind = emulator::Finding::Kind;

std::optional<Access> locate(const emulator::Site& site, const Source& source, const std::string& name) {
  const auto file = std::filesystem::path(name).filename();
  for (const emulator::Location& frame : site.stack) {
    if (std::filesystem::path(frame.file).filename() != file) continue;
    if (frame.line > source.line_at(source.text().size())) continue;
    const Range line = source.line_range(frame.line);
    const std::uint32_t offset = std::min<std::uint32_t>(line.begin + std::max(frame.column, 1) - 1, line.end);
    const std::vector<Origin> from_here = source.origins({offset, line.end});
    const std::vector<Origin> nearby = source.origins(line);
    const Origin origin = !from_here.empty() ? from_here.front() : !nearby.empty() ? nearby.back() : Origin{};
    return Access{offset, origin, nearby, site.block, site.thread, site.writes};
  }
  return std::nullopt;
}

bool meets(const Access& found, const Access& original) {
  return found.origin == original.origin || std::ranges::find(found.nearby, original.origin) != found.nearby.end();
}

bool is_race_with_a_read(const Finding& finding) {
  return is_race(finding.kind) && finding.other && finding.access.writes != finding.other->writes;
}

nlohmann::json encode(const Origin& origin) { return {{"file", origin.file}, {"line", origin.line}}; }

Origin decode_origin(const nlohmann::json& json) { return {json.at("file"), json.at("line")}; }

nlohmann::json encode(const Access& access) {
  nlohmann::json json = encode(access.origin);
  json.update(
      {{"offset", access.offset}, {"block", access.block}, {"thread", access.thread}, {"writes", access.writes}});
  json["nearby"] = nlohmann::json::array();
  for (const Origin& origin : access.nearby) json["nearby"].push_back(encode(origin));
  return json;
}

Access decode_access(const nlohmann::json& json) {
  Access access{json.at("offset"), decode_origin(json), {}, json.at("block"), json.at("thread"), json.at("writes")};
  for (const auto& origin : json.at("nearby")) access.nearby.push_back(decode_origin(origin));
  return access;
}

}  // namespace

std::vector<Finding> locate(const std::vector<emulator::Finding>& findings, const Source& source,
                            const std::string& name) {
  std::vector<Finding> located;
  for (const emulator::Finding& finding : findings) {
    std::optional<Access> access = locate(finding.site, source, name);
    std::optional<Access> other = finding.other ? locate(*finding.other, source, name) : std::nullopt;
    if (!access || (other && finding.kind == Kind::uninitialised_read)) std::swap(access, other);
    if (access) located.push_back({finding.kind, finding.message, finding.kernel, *access, other});
  }
  return located;
}

bool is_race(Kind kind) { return kind == Kind::shared_race || kind == Kind::global_race; }

bool descends_from(const Finding& found, const Finding& original) {
  if (found.kind != original.kind) return false;
  if (!is_race(found.kind)) return meets(found.access, original.access);
  // The checker remembers only the latest accesses to a location, so deleting one of them uncovers another partner.
  const auto meets_a_side = [&](const Access& access) {
    return meets(access, original.access) || (original.other && meets(access, *original.other));
  };
  return meets_a_side(found.access) || (found.other && meets_a_side(*found.other));
}

std::optional<std::string> drift(const std::vector<Finding>& found, const std::optional<Finding>& kept,
                                 const std::vector<Finding>& original) {
  for (const Finding& finding : found) {
    if (std::ranges::none_of(original, [&](const Finding& old) { return descends_from(finding, old); })) {
      return fmt::format("it has a new {} at line {}", name(finding.kind), finding.access.origin.line);
    }
  }
  // Two threads that only store one value race too, but that would not tell the user why a result is wrong.
  const auto is_kept = [&](const Finding& finding) {
    return descends_from(finding, *kept) && (is_race_with_a_read(finding) || !is_race_with_a_read(*kept));
  };
  if (kept && std::ranges::none_of(found, is_kept)) {
    return fmt::format("it lost the {} at line {}", name(kept->kind), kept->access.origin.line);
  }
  return std::nullopt;
}

void to_json(nlohmann::json& json, const Finding& finding) {
  json = {{"kind", name(finding.kind)},       {"kind_number", finding.kind},
          {"message", finding.message},       {"kernel", finding.kernel},
          {"access", encode(finding.access)}, {"other", finding.other ? encode(*finding.other) : nlohmann::json()}};
}

void from_json(const nlohmann::json& json, Finding& finding) {
  finding = {json.at("kind_number"), json.at("message"), json.at("kernel"), decode_access(json.at("access"))};
  if (!json.at("other").is_null()) finding.other = decode_access(json.at("other"));
}

}  // namespace cushrink
