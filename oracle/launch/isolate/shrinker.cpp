#include "oracle/launch/isolate/shrinker.h"

#include <algorithm>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/typing.h"
#include "support/deadline.h"
#include "support/parallel.h"

namespace cushrink::launch {
namespace {

// Near a time limit the launch is written out as it is, so that the job has a reproducer to deliver.
constexpr std::chrono::seconds last_moments{6};
constexpr std::size_t bytes_in_flight = 256 << 20;
// So few values read better as themselves than as a loop.
constexpr std::size_t few_values = 3;
// Data that needs more parts than this will not end as a few values.
constexpr std::size_t most_parts = 64;

std::size_t unit_of(Element element) { return element.kind == Element::Kind::other ? 4 : element.size; }

std::span<std::byte> part(Bytes& bytes, std::size_t offset, std::size_t size) {
  return std::span(bytes).subspan(offset, std::min(size, bytes.size() - offset));
}

std::vector<std::size_t> nonzero_offsets(const Bytes& bytes, std::size_t unit) {
  std::vector<std::size_t> offsets;
  for (std::size_t at = 0; at < bytes.size(); at += unit) {
    if (!all_zero(std::span(bytes).subspan(at, std::min(unit, bytes.size() - at)))) offsets.push_back(at);
  }
  return offsets;
}

Shrinker::Change clear(std::size_t buffer, std::size_t begin, std::size_t end) {
  return
      [=](Launch& launch) { std::ranges::fill(part(launch.buffers[buffer].bytes, begin, end - begin), std::byte{}); };
}

Shrinker::Change fill(std::size_t buffer, Element element, std::int64_t start, std::int64_t step) {
  return [=](Launch& launch) {
    Bytes& bytes = launch.buffers[buffer].bytes;
    std::int64_t value = start;
    for (std::size_t at = 0; at < bytes.size(); at += element.size, value += step) {
      store_bits(part(bytes, at, element.size), from_integer(value, element));
    }
  };
}

}  // namespace

std::optional<std::size_t> Shrinker::first_of(const std::vector<Change>& changes) {
  std::size_t bytes = 1;
  for (const Buffer& buffer : launch().buffers) bytes += buffer.bytes.size();
  const std::size_t width = std::clamp<std::size_t>(bytes_in_flight / bytes, 1, jobs_);
  for (std::size_t first = 0; first < changes.size() && time_left() > last_moments; first += width) {
    std::vector<Task<bool>> trials;
    for (std::size_t i = first; i < std::min(first + width, changes.size()); i++) {
      trials.push_back(start([&, i] {
        TypedLaunch changed = typed_;
        changes[i](changed.launch);
        return keeps_fault_(changed);
      }));
    }
    for (std::size_t i = 0; i < trials.size(); i++) {
      if (!trials[i].get()) continue;
      trials.clear();
      changes[first + i](typed_.launch);
      return first + i;
    }
  }
  return std::nullopt;
}

void Shrinker::lower(std::uint64_t value, std::uint64_t least, const std::function<void(Launch&, std::uint64_t)>& set) {
  const auto first_that_keeps = [&](const std::vector<std::uint64_t>& values) {
    std::vector<Change> changes;
    changes.reserve(values.size());
    for (const std::uint64_t one : values) changes.emplace_back([&set, one](Launch& launch) { set(launch, one); });
    const std::optional<std::size_t> found = first_of(changes);
    if (found) value = values[*found];
    const std::size_t refused = found.value_or(values.size());
    if (refused > 0) least = values[refused - 1] + 1;
    return found.has_value();
  };
  // Small counts are quick to run, so it climbs. The least one often works, and is tried alone.
  if (least >= value || first_that_keeps({least})) return;
  std::vector<std::uint64_t> values;
  for (std::uint64_t power = 1; power != 0 && power < value; power *= 2) {
    if (power >= least) values.push_back(power);
  }
  first_that_keeps(values);
  // A count that could not be halved is left as the user chose it, unless it can lose its last step.
  if (least < value && !first_that_keeps({value - 1})) return;
  while (least < value) first_that_keeps({least + (value - least) / 2});
}

void Shrinker::shrink_work(const Slice& slice) {
  // The driver raises the limit by itself for any kernel with a large frame.
  const std::size_t usual = Launch().stack_limit;
  if (launch().stack_limit != usual) attempt([&](Launch& changed) { changed.stack_limit = usual; });
  for (emulator::Dim3 Launch::* shape : {&Launch::grid, &Launch::block}) {
    for (std::uint32_t emulator::Dim3::* axis : {&emulator::Dim3::z, &emulator::Dim3::y, &emulator::Dim3::x}) {
      lower(launch().*shape.*axis, 1, [&](Launch& changed, std::uint64_t count) { changed.*shape.*axis = count; });
    }
  }
  for (std::size_t i = 0; i < slice.parameters.size(); i++) {
    const std::int64_t value = integer_argument(slice, launch(), i).value_or(0);
    if (value <= 0) continue;
    lower(value, 0, [&](Launch& changed, std::uint64_t bits) { store_bits(changed.parameters[i], bits); });
  }
}

void Shrinker::shrink_memory(const Slice& slice, bool may_cut) {
  for (std::size_t i = launch().buffers.size(); i-- > 0;) {
    if (launch().buffers[i].variable.empty()) continue;
    TypedLaunch without = typed_;
    without.launch.buffers.erase(without.launch.buffers.begin() + i);
    without.elements.erase(without.elements.begin() + i);
    if (keeps_fault_(without)) typed_ = std::move(without);
  }
  const std::vector<BufferType> types = type_buffers(slice, launch());
  for (std::size_t i = 0; may_cut && i < types.size(); i++) {
    if (!launch().buffers[i].variable.empty()) continue;
    const std::size_t size = types[i].element ? slice.types[*types[i].element].size : 1;
    lower(launch().buffers[i].bytes.size() / size, 1,
          [&](Launch& changed, std::uint64_t count) { changed.buffers[i].bytes.resize(count * size); });
  }
  for (std::size_t i = 0; i < types.size(); i++) simplify_contents(i);
}

void Shrinker::simplify_contents(std::size_t buffer) {
  const Bytes& bytes = launch().buffers[buffer].bytes;
  // Managed memory makes the shorter reproducer, where the fault is not that nobody wrote it.
  if (launch().buffers[buffer].unwritten) attempt([=](Launch& changed) { changed.buffers[buffer].unwritten = false; });
  if (launch().buffers[buffer].unwritten || all_zero(bytes) || attempt(clear(buffer, 0, bytes.size()))) return;
  const Element element = typed_.elements[buffer];
  clear_parts(buffer);
  if (nonzero_offsets(bytes, unit_of(element)).size() <= few_values || element.kind == Element::Kind::other) return;
  if (first_of({fill(buffer, element, 1, 0), fill(buffer, element, 0, 1), fill(buffer, element, 0, -1)})) {
    // Clearing part of a formula may end in a few values, or only break the loop into pieces.
    Bytes formula = bytes;
    clear_parts(buffer);
    if (nonzero_offsets(bytes, element.size).size() > few_values)
      typed_.launch.buffers[buffer].bytes = std::move(formula);
  }
}

void Shrinker::clear_parts(std::size_t buffer) {
  const std::size_t unit = unit_of(typed_.elements[buffer]);
  std::vector<std::size_t> offsets = nonzero_offsets(launch().buffers[buffer].bytes, unit);
  for (std::size_t size = offsets.size(); size > 1 && offsets.size() / size <= most_parts / 2;) {
    size = (size + 1) / 2;
    std::vector<Change> changes;
    for (std::size_t first = 0; first < offsets.size(); first += size) {
      changes.push_back(clear(buffer, offsets[first], offsets[std::min(first + size, offsets.size()) - 1] + unit));
    }
    while (const std::optional<std::size_t> made = first_of(changes)) {
      changes.erase(changes.begin(), changes.begin() + *made + 1);
    }
    offsets = nonzero_offsets(launch().buffers[buffer].bytes, unit);
  }
}

}  // namespace cushrink::launch
