#include "emulator/machine/region.h"

#include <unistd.h>

namespace cushrink::emulator {

Region::Region(Use purpose, std::size_t bytes, bool tracked, std::byte* host)
    : use(purpose), size(bytes), data(host), history(bytes) {
  if (host == nullptr) {
    // The runtime protects the pages of managed and pinned memory, so nothing else may lie in them.
    const bool may_be_shared = !tracked && (use == Use::allocation || use == Use::variable);
    const std::size_t alignment = may_be_shared ? getpagesize() : 256;
    storage_ = make_zeroed<std::byte>((size + 2 * alignment - 1) / alignment * alignment);
    data = storage_.get() + (-reinterpret_cast<std::uintptr_t>(storage_.get())) % alignment;
  }
  if (tracked) defined_ = make_zeroed<std::uint8_t>(size);
}

void Region::set_origin(std::size_t offset, const Taint& taint) {
  if (!origins_) origins_ = make_zeroed<Origin>(size / 4 + 2);
  origins_[offset / 4] = {taint.origin, taint.computed};
  if (taint.bits >> 32 != 0) origins_[offset / 4 + 1] = origins_[offset / 4];
}

void Region::written_by_host(std::size_t offset, std::size_t bytes) {
  if (!defined_) return;
  std::memset(&defined_[offset], 0xff, bytes);
  if (!inputs_) inputs_ = make_zeroed<std::uint8_t>(size);
  for (std::uint8_t& flags : std::span(&inputs_[offset], bytes)) flags |= from_host;
}

void Region::copy_taints(std::size_t offset, const Region& from, std::size_t from_offset, std::size_t bytes) {
  if (!defined_ || !from.defined_) return written_by_host(offset, bytes);
  const std::vector<std::uint8_t> defined(&from.defined_[from_offset], &from.defined_[from_offset + bytes]);
  for (std::size_t i = 0; i < bytes && (origins_ || from.origins_); ++i) {
    if (defined[i] != 0xff) set_origin(offset + i, from.taint(from_offset + i, 1));
  }
  written_by_host(offset, bytes);
  std::ranges::copy(defined, &defined_[offset]);
}

std::vector<bool> Region::inputs_read() const {
  std::vector<bool> flags(size, !defined_);
  for (std::size_t i = 0; inputs_ && i < size; ++i) flags[i] = (inputs_[i] & was_read) != 0;
  return flags;
}

void Region::reset() {
  std::memset(data, 0, size);
  if (defined_) std::memset(defined_.get(), 0, size);
  origins_.reset();
}

}  // namespace cushrink::emulator
