#pragma once

#include <optional>
#include <utility>

#include "emulator/machine/access.h"

namespace cushrink::emulator {

// A range of bytes as the host sees it: in global memory, or in the memory of the thread that called a host function.
class HostRange {
 public:
  HostRange(Machine& machine, Address address, std::size_t size) : lane_(machine.caller.lane) {
    if (Region* const found = machine.memory.find(address, size)) {
      start_ = {found, address - found->address};
    } else if (machine.caller.context != nullptr && size <= UINT32_MAX) {
      start_ = access_.emplace(*machine.caller.context, size, false).try_locate(address);
    }
  }

  explicit operator bool() const { return start_.has_value(); }
  // Null for local memory, which is reached byte by byte.
  Region* region() const { return start_->region; }
  std::size_t offset() const { return start_->offset; }
  std::byte* data() const { return region()->data + offset(); }

  std::pair<std::byte, Taint> get(std::size_t i) const {
    if (region() != nullptr) return {data()[i], region()->taint(offset() + i, 1)};
    const Place place{nullptr, offset() + i};
    return {static_cast<std::byte>(access_->read(place, lane_, 1)), access_->read_taint(place, lane_, 1)};
  }

  void set(std::size_t i, std::byte value, const Taint& taint = {}) const {
    if (region() != nullptr) {
      data()[i] = value;
      region()->written_by_host(offset() + i, 1);
      if (taint) region()->write_taint(offset() + i, 1, taint);
    } else {
      access_->write({nullptr, offset() + i}, lane_, 1, static_cast<Word>(value));
      access_->write_taint({nullptr, offset() + i}, lane_, 1, taint);
    }
  }

 private:
  unsigned lane_;
  std::optional<Access> access_;
  std::optional<Place> start_;
};

}  // namespace cushrink::emulator
