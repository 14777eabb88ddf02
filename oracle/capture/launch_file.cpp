#include "oracle/capture/launch_file.h"

#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>

#include "oracle/capture/sealed_file.h"
#include "oracle/launch/bytes.h"

namespace cushrink::capture {
namespace {

using nlohmann::json;

constexpr std::size_t page_bytes = 1024;
constexpr std::size_t largest_buffer = std::size_t{16} << 30;

json stored(std::span<const std::byte> bytes) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return json::binary({first, first + bytes.size()});
}

std::span<const std::byte> bytes_in(const json& binary) { return std::as_bytes(std::span(binary.get_binary())); }

json stored(emulator::Dim3 size) { return {size.x, size.y, size.z}; }
emulator::Dim3 size_in(const json& triple) { return {triple.at(0), triple.at(1), triple.at(2)}; }

json stored(const Buffer& buffer) {
  const std::span<const std::byte> all = buffer.bytes;
  const auto is_blank = [&](std::size_t at) {
    return launch::all_zero(all.subspan(at, std::min(page_bytes, all.size() - at)));
  };
  json runs = json::array();
  for (std::size_t at = 0; at < all.size(); at += page_bytes) {
    const std::size_t begin = at;
    while (at < all.size() && !is_blank(at)) at += page_bytes;
    if (at > begin) runs.push_back({begin, stored(all.subspan(begin, std::min(at, all.size()) - begin))});
  }
  return {{"address", buffer.address},
          {"size", all.size()},
          {"variable", buffer.variable},
          {"unwritten", buffer.unwritten},
          {"runs", std::move(runs)}};
}

Buffer buffer_in(const json& record) {
  const std::size_t size = record.at("size");
  if (size > largest_buffer) throw std::out_of_range("a buffer is too large");
  Buffer buffer{.address = record.at("address"),
                .bytes = std::vector<std::byte>(size),
                .variable = record.at("variable"),
                .unwritten = record.at("unwritten")};
  for (const json& run : record.at("runs")) {
    const std::size_t begin = run.at(0);
    const std::span<const std::byte> bytes = bytes_in(run.at(1));
    if (begin > size || bytes.size() > size - begin) throw std::out_of_range("data lies outside its buffer");
    std::ranges::copy(bytes, buffer.bytes.data() + begin);
  }
  return buffer;
}

}  // namespace

json stored_launch(const Launch& launch) {
  json record{{"kernel", launch.kernel},           {"grid", stored(launch.grid)},
              {"block", stored(launch.block)},     {"cluster", stored(launch.cluster)},
              {"cooperative", launch.cooperative}, {"dynamic_shared_bytes", launch.dynamic_shared_bytes},
              {"stack_limit", launch.stack_limit}, {"parameters", json::array()},
              {"buffers", json::array()}};
  for (const std::vector<std::byte>& parameter : launch.parameters) record["parameters"].push_back(stored(parameter));
  for (const Buffer& buffer : launch.buffers) record["buffers"].push_back(stored(buffer));
  return record;
}

Launch restored_launch(const json& stored) {
  Launch launch{.kernel = stored.at("kernel"),
                .grid = size_in(stored.at("grid")),
                .block = size_in(stored.at("block")),
                .dynamic_shared_bytes = stored.at("dynamic_shared_bytes"),
                .stack_limit = stored.at("stack_limit")};
  launch.cluster = size_in(stored.at("cluster"));
  launch.cooperative = stored.at("cooperative");
  for (const json& parameter : stored.at("parameters"))
    launch.parameters.emplace_back(bytes_in(parameter).begin(), bytes_in(parameter).end());
  for (const json& buffer : stored.at("buffers")) launch.buffers.push_back(buffer_in(buffer));
  return launch;
}

void save_launch(const fs::path& file, const Launch& launch) { write_sealed(file, stored_launch(launch)); }

Launch load_launch(const fs::path& file) {
  try {
    return restored_launch(read_sealed(file));
  } catch (const json::exception&) {
    refuse_as_damaged(file, "it holds no launch");
  } catch (const std::out_of_range& error) {
    refuse_as_damaged(file, error.what());
  }
}

}  // namespace cushrink::capture
