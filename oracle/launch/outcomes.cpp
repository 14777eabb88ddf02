#include "oracle/launch/outcomes.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "oracle/launch/bytes.h"

namespace cushrink::launch {
namespace {

using End = Outcome::End;

bool agree(std::uint64_t left, std::uint64_t right, Element element, double tolerance) {
  if (left == right) return true;
  if (element.kind != Element::Kind::floating) return false;
  const double a = to_double(left, element.size);
  const double b = to_double(right, element.size);
  if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
  return tolerance > 0 && std::abs(a - b) <= tolerance * std::max({1.0, std::abs(a), std::abs(b)});
}

std::optional<Difference> first_difference(const Bytes& left, const Bytes& right, Element element, double tolerance) {
  if (left == right || left.size() != right.size()) return std::nullopt;
  if (element.kind == Element::Kind::other) element.size = left.size() % 4 == 0 ? 4 : 1;
  for (std::size_t at = 0; at + element.size <= left.size(); at += element.size) {
    const auto bits = [&](const Bytes& bytes) { return load_bits(std::span(bytes).subspan(at, element.size)); };
    if (agree(bits(left), bits(right), element, tolerance)) continue;
    return Difference{.offset = at, .buffer_size = left.size(), .element = element};
  }
  return std::nullopt;
}

// Threads print in no fixed order.
std::multiset<std::string> lines_of(const std::string& text) {
  std::multiset<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

Divergence::Kind kind_of(End end) {
  if (end == End::hang) return Divergence::Kind::hang;
  return end == End::fault ? Divergence::Kind::fault : Divergence::Kind::launch;
}

}  // namespace

std::optional<Difference> first_difference(const Outcome& debug, const Outcome& release, const TypedLaunch& launch,
                                           double tolerance) {
  for (std::size_t i = 0; i < debug.buffers.size(); i++) {
    if (auto found = first_difference(debug.buffers[i], release.buffers[i], launch.elements[i], tolerance)) {
      found->buffer = i;
      return found;
    }
  }
  for (const auto& [name, bytes] : debug.variables) {
    if (!release.variables.contains(name)) continue;
    if (auto found = first_difference(bytes, release.variables.at(name), {}, tolerance)) {
      found->variable = name;
      return found;
    }
  }
  return std::nullopt;
}

std::optional<Divergence> compare(const Outcome& debug, const Outcome& release, const TypedLaunch& launch,
                                  double tolerance) {
  if (debug.end == End::unsupported || release.end == End::unsupported) return {};
  if (debug.end != release.end || debug.error != release.error) {
    const Side side = release.end == End::finished ? Side::debug : Side::release;
    const Outcome& failed = side == Side::debug ? debug : release;
    return Divergence{kind_of(failed.end), side, failed.error, launch.launch.kernel};
  }
  if (debug.end != End::finished) return Divergence{.both_fail = true};
  if (lines_of(debug.printed) != lines_of(release.printed)) return Divergence{Divergence::Kind::output};
  if (!first_difference(debug, release, launch, tolerance)) return Divergence{};
  return Divergence{.kind = Divergence::Kind::output,
                    .only_rounding = !first_difference(debug, release, launch, rounding_tolerance)};
}

}  // namespace cushrink::launch
