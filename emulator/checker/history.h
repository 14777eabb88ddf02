#pragma once

#include <array>
#include <cstdint>

#include "emulator/machine/pages.h"
#include "emulator/ptx/instruction.h"

namespace cushrink::emulator {

// Advances at every synchronisation. Threads take turns, so one clock serves the whole device.
using Time = std::uint32_t;

// The block's number, then ten bits for the thread within it.
using ThreadId = std::uint32_t;
constexpr unsigned max_block_threads = 1024;

struct AccessRecord {
  ThreadId thread;
  Time time;
  std::uint32_t site : 29;
  std::uint32_t strength : 2;
  std::uint32_t writes : 1;
};

// The last write to a location, and two other accesses that a later one may race with.
struct Cell {
  AccessRecord write;
  std::array<AccessRecord, 2> others;
};

// The accesses to a region: by words of four bytes, and byte by byte for the words that were accessed in part.
class History {
 public:
  explicit History(std::size_t size) : word_count_(size / 4 + 1) {}

  template <typename Visit>
  void for_each_cell(std::size_t offset, unsigned bytes, Visit visit) {
    if (!words_) words_ = make_zeroed<Cell>(word_count_);
    if (bytes < 4) split(offset / 4);
    for (const std::size_t end = offset + bytes; offset < end;) {
      Cell& word = words_[offset / 4];
      const bool whole = word.write.time != split_mark;
      visit(whole ? word : bytes_[offset]);
      offset += whole ? 4 : 1;
    }
  }

 private:
  static constexpr Time split_mark = ~Time{0};

  void split(std::size_t word) {
    if (words_[word].write.time == split_mark) return;
    if (!bytes_) bytes_ = make_zeroed<Cell>(4 * word_count_);
    for (unsigned i = 0; i < 4; ++i) bytes_[4 * word + i] = words_[word];
    words_[word].write.time = split_mark;
  }

  std::size_t word_count_;
  Zeroed<Cell> words_;
  Zeroed<Cell> bytes_;
};

}  // namespace cushrink::emulator
