#include "oracle/run/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "source/asm_statement.h"

namespace cushrink {

namespace {

using Kind = emulator::Finding::Kind;
using Detail = emulator::Finding::Detail;

bool is_inline_ptx(const Source& source, std::uint32_t offset) {
  constexpr int longest_statement = 200;  // Lines. One wgmma takes dozens.
  const int line = source.line_at(offset);
  const std::uint32_t begin = source.line_range(std::max(line - longest_statement, 1)).begin;
  const std::uint32_t end = source.line_range(line + longest_statement).end;
  return std::ranges::any_of(
      read_asm_statements(tokenize(source.text({begin, end}))),
      [&](const AsmStatement& statement) { return statement.range.overlaps({offset - begin, offset - begin + 1}); });
}

std::optional<Origin> call_of_wrapper(const Access& access, const Source& source) {
  if (access.callers.empty()) return {};
  const std::string file = source.origin_at(access.callers.back()).file;
  if (file.empty() || file == access.origin.file || !is_inline_ptx(source, access.offset)) return {};
  return source.origin_at(
      *std::ranges::find(access.callers, file, [&](std::uint32_t call) { return source.origin_at(call).file; }));
}

std::optional<Access> locate(const emulator::Site& site, const Source& source, const std::string& name) {
  const auto file = std::filesystem::path(name).filename();
  std::optional<Access> access;
  std::vector<emulator::Location> frames = site.stack;
  if (site.host_stack != frames) frames.insert(frames.end(), site.host_stack.begin(), site.host_stack.end());
  for (const emulator::Location& frame : frames) {
    if (std::filesystem::path(frame.file).filename() != file) continue;
    if (frame.line > source.line_at(source.text().size())) continue;
    const Range line = source.line_range(frame.line);
    // The host's lines have no columns.
    const std::size_t column = frame.column > 0 ? frame.column - 1 : source.text(line).find_first_not_of(" \t");
    const auto offset = static_cast<std::uint32_t>(line.begin + std::min<std::size_t>(column, line.size()));
    if (access) {
      access->callers.push_back(offset);
      continue;
    }
    const std::vector<Origin> from_here = source.origins({offset, line.end});
    const std::vector<Origin> nearby = source.origins(line);
    const Origin origin = !from_here.empty() ? from_here.front() : !nearby.empty() ? nearby.back() : Origin{};
    access = {offset, origin, nearby, site.block, site.thread, site.writes, site.atomic};
  }
  if (access) access->wrapped_at = call_of_wrapper(*access, source);
  return access;
}

bool meets(const Access& found, const Access& original) {
  return found.origin == original.origin || std::ranges::find(found.nearby, original.origin) != found.nearby.end();
}

bool is_same_access(const Access& found, const Access& original) {
  return meets(found, original) && found.writes == original.writes && found.atomic == original.atomic;
}

nlohmann::json encode(const Origin& origin) { return {{"file", origin.file}, {"line", origin.line}}; }

Origin decode_origin(const nlohmann::json& json) { return {json.at("file"), json.at("line")}; }

nlohmann::json encode(emulator::Dim3 index) { return {{"x", index.x}, {"y", index.y}, {"z", index.z}}; }
emulator::Dim3 decode_index(const nlohmann::json& json) { return {json.at("x"), json.at("y"), json.at("z")}; }

nlohmann::json encode(const Access& access) {
  nlohmann::json json = encode(access.origin);
  json.update({{"offset", access.offset},
               {"block", encode(access.block)},
               {"thread", encode(access.thread)},
               {"writes", access.writes},
               {"atomic", access.atomic}});
  if (access.wrapped_at) json["wrapped_at"] = encode(*access.wrapped_at);
  json["nearby"] = nlohmann::json::array();
  for (const Origin& origin : access.nearby) json["nearby"].push_back(encode(origin));
  return json;
}

Access decode_access(const nlohmann::json& json) {
  Access access{json.at("offset"),
                decode_origin(json),
                {},
                decode_index(json.at("block")),
                decode_index(json.at("thread")),
                json.at("writes"),
                json.value("atomic", false)};
  for (const auto& origin : json.at("nearby")) access.nearby.push_back(decode_origin(origin));
  if (json.contains("wrapped_at")) access.wrapped_at = decode_origin(json["wrapped_at"]);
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
    if (!access) continue;
    located.push_back({finding.kind, finding.message, finding.kernel, *access, other, finding.relation,
                       finding.same_value, finding.detail, finding.warning});
  }
  return located;
}

bool is_race(Kind kind) {
  return kind == Kind::shared_race || kind == Kind::global_race || kind == Kind::async_race ||
         kind == Kind::stream_race;
}

bool descends_from(const Finding& found, const Finding& original) {
  if (found.kind != original.kind || (original.is_harmless() && !found.is_harmless())) return false;
  if (!is_race(found.kind)) return meets(found.access, original.access);
  // The checker remembers only the latest accesses to a location, so deleting one of them uncovers another partner.
  const auto meets_a_side = [&](const Access& access) {
    return meets(access, original.access) || (original.other && meets(access, *original.other));
  };
  return meets_a_side(found.access) || (found.other && meets_a_side(*found.other));
}

bool is_same_finding(const Finding& found, const Finding& original) {
  // An earlier release stored no relation and no detail, and kept only a line.
  if (!is_race(original.kind) || original.relation == emulator::Finding::Relation::none || !original.other)
    return descends_from(found, original) && (original.detail == found.detail || original.detail == Detail::none);
  if (std::tie(found.kind, found.relation, found.same_value, found.detail) !=
          std::tie(original.kind, original.relation, original.same_value, original.detail) ||
      !found.other) {
    return false;
  }
  return (is_same_access(found.access, original.access) && is_same_access(*found.other, *original.other)) ||
         (is_same_access(found.access, *original.other) && is_same_access(*found.other, original.access));
}

bool is_left_of(const Finding& found, Finding original) {
  if (original.relation != emulator::Finding::Relation::none) original.relation = found.relation;
  original.detail = found.detail;
  return is_same_finding(found, original);
}

const Finding* new_finding(const std::vector<Finding>& found, const std::vector<Finding>& original) {
  const auto added = std::ranges::find_if(found, [&](const Finding& finding) {
    return std::ranges::none_of(original, [&](const Finding& old) { return descends_from(finding, old); });
  });
  return added == found.end() ? nullptr : &*added;
}

std::string describe(const Finding& finding) {
  return fmt::format("{} at {}", name(finding.kind), describe(finding.access.shown()));
}

std::string describe(const Origin& origin) { return fmt::format("{}:{}", origin.file, origin.line); }

void to_json(nlohmann::json& json, const Finding& finding) {
  json = {{"kind", name(finding.kind)},
          {"kind_number", finding.kind},
          {"message", finding.message},
          {"kernel", finding.kernel},
          {"access", encode(finding.access)},
          {"other", finding.other ? encode(*finding.other) : nlohmann::json()},
          {"relation", finding.relation},
          {"same_value", finding.same_value},
          {"detail", finding.detail},
          {"warning", finding.warning},
          {"view", finding.view}};
}

void from_json(const nlohmann::json& json, Finding& finding) {
  finding = {json.at("kind_number"), json.at("message"), json.at("kernel"), decode_access(json.at("access"))};
  if (!json.at("other").is_null()) finding.other = decode_access(json.at("other"));
  finding.relation = json.value("relation", finding.relation);
  finding.same_value = json.value("same_value", finding.same_value);
  finding.detail = json.value("detail", finding.detail);
  finding.warning = json.value("warning", finding.warning);
  finding.view = json.value("view", finding.view);
}

}  // namespace cushrink
