#pragma once

#include <cstring>

#include "emulator/checker/history.h"
#include "emulator/device.h"
#include "emulator/machine/pages.h"
#include "emulator/machine/rows.h"

namespace cushrink::emulator {

// Calls a function with a zero of 1, 2, 4 or 8 bytes.
template <typename Function>
[[gnu::always_inline]] inline auto with_unsigned_of(unsigned bytes, Function function) {
  if (bytes == 4) return function(std::uint32_t{});
  if (bytes == 8) return function(std::uint64_t{});
  return bytes == 2 ? function(std::uint16_t{}) : function(std::uint8_t{});
}

inline Word load_word(const void* from, unsigned bytes) {
  return with_unsigned_of(bytes, [from](auto value) -> Word {
    std::memcpy(&value, from, sizeof value);
    return value;
  });
}

inline void store_word(void* to, unsigned bytes, Word value) {
  with_unsigned_of(bytes, [=](auto narrow) {
    narrow = static_cast<decltype(narrow)>(value);
    std::memcpy(to, &narrow, sizeof narrow);
  });
}

// Memory that threads share: an allocation, a variable, or a block's shared memory.
class Region {
 public:
  enum class Use : std::uint8_t { allocation, variable, constant, parameters, heap, shared, scratch };

  // With `host` the bytes are the host's. Only with `tracked` does it know which of its bits are defined.
  Region(Use purpose, std::size_t bytes, bool tracked, std::byte* host = nullptr);

  bool is_tracked() const { return defined_ != nullptr; }

  // For up to 8 aligned bytes, by a kernel.
  [[gnu::always_inline]] Taint read_taint(std::size_t offset, unsigned bytes) {
    if (inputs_) note_input_read(offset, bytes);
    return taint(offset, bytes);
  }
  void write_taint(std::size_t offset, unsigned bytes, const Taint& taint) {
    if (inputs_) store_word(&inputs_[offset], bytes, load_word(&inputs_[offset], bytes) & each_byte * was_read);
    if (!defined_) return;
    store_word(&defined_[offset], bytes, ~taint.bits);
    if (taint) set_origin(offset, taint);
  }
  Taint taint(std::size_t offset, unsigned bytes) const {
    const Word bits = defined_ ? ~load_word(&defined_[offset], bytes) & low_bits(8 * bytes) : 0;
    if (bits == 0 || !origins_) return {bits};
    return {bits, origins_[offset / 4].site, origins_[offset / 4].computed};
  }

  void written_by_host(std::size_t offset, std::size_t bytes);
  void copy_taints(std::size_t offset, const Region& from, std::size_t from_offset, std::size_t bytes);
  // All true for memory that is not tracked.
  std::vector<bool> inputs_read() const;
  // Zero and undefined again.
  void reset();

  Use use;
  Address address = 0;
  std::size_t size;
  std::byte* data;
  History history;

 private:
  struct Origin {
    SiteId site : 31;
    bool computed : 1;
  };
  static constexpr Word each_byte = 0x0101010101010101;
  static constexpr std::uint8_t from_host = 1;
  static constexpr std::uint8_t was_read = 2;

  void note_input_read(std::size_t offset, unsigned bytes) {
    const Word flags = load_word(&inputs_[offset], bytes);
    store_word(&inputs_[offset], bytes, flags | (flags & each_byte * from_host) * was_read);
  }
  void set_origin(std::size_t offset, const Taint& taint);

  Zeroed<std::byte> storage_;
  Zeroed<std::uint8_t> defined_;  // Bit for bit.
  Zeroed<std::uint8_t> inputs_;   // Made when the host first writes.
  Zeroed<Origin> origins_;        // One for four bytes. Made when an undefined value is first stored.
};

}  // namespace cushrink::emulator
