#include "oracle/run/processes.h"

#include <algorithm>
#include <map>
#include <span>

#include "emulator/runtime/protocol.h"
#include "support/text.h"

namespace cushrink {
namespace {

std::uint32_t index_of(const std::string& kernel, std::vector<std::string>& kernels) {
  const auto index = static_cast<std::uint32_t>(std::ranges::find(kernels, kernel) - kernels.begin());
  if (index == kernels.size()) kernels.push_back(kernel);
  return index;
}

void append_launches(Trace& whole, Trace& other) {
  const std::size_t first = whole.launches.size();
  std::vector<std::uint32_t> indices;
  indices.reserve(other.kernels.size());
  for (const std::string& kernel : other.kernels) indices.push_back(index_of(kernel, whole.kernels));
  for (const std::uint32_t kernel : other.launches) whole.launches.push_back(indices[kernel]);

  const auto renumber = [&](std::uint64_t& launch) {
    if (launch >= other.launches.size()) return;
    const std::uint32_t kernel = whole.launches[first + launch];
    if (whole.launches[launch] != kernel) launch = std::ranges::find(whole.launches, kernel) - whole.launches.begin();
  };
  for (Trace::Found& found : other.findings) renumber(found.launch);
  if (other.fault) renumber(other.fault->launch);
  if (other.refusal) renumber(other.refusal->launch);
  if (other.skimmed) renumber(*other.skimmed);
}

void add(Trace& whole, Trace other) {
  append_launches(whole, other);
  whole.findings.insert(whole.findings.end(), other.findings.begin(), other.findings.end());
  if (!whole.fault) whole.fault = other.fault;
  if (!whole.refusal) whole.refusal = other.refusal;
  if (!whole.skimmed) whole.skimmed = other.skimmed;
  if (whole.lost_device.empty()) whole.lost_device = other.lost_device;
  if (whole.needs_gpu.empty()) {
    whole.needs_gpu = other.needs_gpu;
    whole.refused_at = other.refused_at;
  }
  whole.pinned.merge(other.pinned);
  whole.varying.merge(other.varying);
  if (other.data) whole.data = whole.data.value_or(0) + *other.data;
  // The caps that come from these hold for each process alone.
  whole.device_bytes = std::max(whole.device_bytes, other.device_bytes);
  whole.host_bytes = std::max(whole.host_bytes, other.host_bytes);
  whole.instructions = std::max(whole.instructions, other.instructions);
  whole.out_of_memory |= other.out_of_memory;
  whole.out_of_budget |= other.out_of_budget;
  whole.deadlock |= other.deadlock;
  whole.used_other_ptx |= other.used_other_ptx;
}

}  // namespace

std::vector<std::vector<std::string_view>> lines_by_process(std::string_view trace) {
  using Place = std::pair<std::uint64_t, std::size_t>;
  std::map<std::string_view, Place> places;
  std::map<Place, std::vector<std::string_view>> lines;
  for (const std::string_view line : lines_of(trace)) {
    const std::size_t mark = line.rfind(protocol::process_mark);
    const std::string_view process = mark == line.npos ? "" : line.substr(mark + protocol::process_mark.size());
    const Place place{std::strtoull(std::string(process).c_str(), nullptr, 10), places.size()};
    lines[places.try_emplace(process, place).first->second].push_back(line.substr(0, mark));
  }
  std::vector<std::vector<std::string_view>> processes;
  processes.reserve(lines.size());
  for (auto& [place, own] : lines) processes.push_back(std::move(own));
  return processes;
}

Trace merge_processes(std::vector<Trace> processes) {
  if (processes.empty()) return {};
  const auto leader = std::ranges::find_if(processes, [](const Trace& trace) { return !trace.launches.empty(); });
  if (leader != processes.end()) std::rotate(processes.begin(), leader, leader + 1);
  Trace whole = std::move(processes.front());
  for (Trace& other : std::span(processes).subspan(1)) add(whole, std::move(other));
  return whole;
}

}  // namespace cushrink
