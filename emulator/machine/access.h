#pragma once

#include <optional>

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// Where a generic address leads.
struct Place {
  Region* region = nullptr;  // Null for the thread's local memory.
  std::size_t offset = 0;

  // In local memory, a place is a part of a word.
  Row row() const { return offset / 8; }
  unsigned shift() const { return offset % 8 * 8; }
  Word insert(Word word, unsigned bytes, Word value) const {
    const Word field = low_bits(8 * bytes) << shift();
    return (word & ~field) | (value << shift() & field);
  }
};

// What can be said of an address that leads nowhere on the device.
Finding::Detail stray_pointer(Address address);

// The threads' view of memory: it checks addresses, and reads and writes words with their taints.
class Access {
 public:
  Access(const Context& context, unsigned bytes, bool writes) : context_(context), bytes_(bytes), writes_(writes) {}

  // Reports a bad address, and halts the launch where a GPU would fault. The lanes of a warp mostly stay within one
  // array, so the last one found is tried first.
  Place locate(Address address, unsigned lane) {
    if (address - extent_.begin < extent_.starts && (address & (bytes_ - 1)) == 0) {
      return {extent_.place.region, extent_.place.offset + (address - extent_.begin)};
    }
    return locate_anew(address, lane);
  }
  // Whether addresses all lie in the array that was found last, aligned. If so, this gives their offsets.
  template <typename AddressOf>
  bool locate_all(Lanes lanes, PerLane<std::size_t>& offsets, AddressOf address_of) const {
    const Extent extent = extent_;
    Word outside = 0;
    Word low = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      const Address address = address_of(lane);
      outside |= (address - extent.begin) | (extent.starts - 1 - (address - extent.begin));
      low |= address;
      offsets[lane] = extent.place.offset + (address - extent.begin);
    });
    return outside >> 63 == 0 && (low & (bytes_ - 1)) == 0;
  }
  // Reports nothing.
  std::optional<Place> try_locate(Address address);

  Word read(Place place, unsigned lane, unsigned bytes) const {
    if (place.region != nullptr) return load_word(place.region->data + place.offset, bytes);
    return local_row(place)[lane] >> place.shift() & low_bits(8 * bytes);
  }
  void write(Place place, unsigned lane, unsigned bytes, Word value) const {
    if (place.region != nullptr) return store_word(place.region->data + place.offset, bytes, value);
    Word& word = local_row(place)[lane];
    word = place.insert(word, bytes, value);
  }

  Word* local_row(Place place) const {
    if (place.row() >= context_.warp.local.size()) grow_local(place.row() + 1);
    return context_.warp.local[place.row()];
  }

  // Each follows the read or write of the same bytes.
  Taint read_taint(Place place, unsigned lane, unsigned bytes) const {
    if (place.region != nullptr) return place.region->read_taint(place.offset, bytes);
    Taint taint = context_.warp.local.taint(place.row(), lane);
    taint.bits = taint.bits >> place.shift() & low_bits(8 * bytes);
    return taint;
  }
  void write_taint(Place place, unsigned lane, unsigned bytes, const Taint& taint) const {
    if (place.region != nullptr) return place.region->write_taint(place.offset, bytes, taint);
    const Taint old = context_.warp.local.taint(place.row(), lane);
    Taint merged = taint ? taint : old;
    merged.bits = place.insert(old.bits, bytes, taint.bits);
    context_.warp.local.set_taint(place.row(), lane, merged);
  }

 private:
  // An allocation, a shared variable, or a frame's variables.
  struct Extent {
    Address begin = 0;
    std::size_t starts = 0;  // How many addresses an access may start at.
    Place place;
  };

  void grow_local(Row rows) const;
  Extent extent_of(Address address) const;
  Place locate_anew(Address address, unsigned lane);
  Place overrun(Address address, unsigned lane) const;
  void report(Finding::Kind kind, unsigned lane, std::string_view problem, Finding::Detail detail = {}) const;

  const Context& context_;
  unsigned bytes_;
  bool writes_;
  Extent extent_;
};

}  // namespace cushrink::emulator
