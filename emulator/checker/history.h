#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "emulator/machine/pages.h"
#include "emulator/ptx/instruction.h"

namespace cushrink::emulator {

// Advances at every synchronisation. Threads take turns, so one clock serves the whole device.
using Time = std::uint32_t;
// The times from here on are the numbers of asynchronous operations, which no barrier leaves behind.
constexpr Time first_async_time = Time{1} << 31;
constexpr Time never = ~Time{0};

// How many blocks started before the thread's own, then ten bits for the thread within it. It wraps round.
using ThreadId = std::uint32_t;
constexpr unsigned max_block_threads = 1024;
constexpr std::uint64_t numbered_blocks = (std::uint64_t{1} << 32) / max_block_threads;

inline bool in_one_block(ThreadId a, ThreadId b) { return (a ^ b) < max_block_threads; }
inline bool in_one_warp(ThreadId a, ThreadId b) { return (a ^ b) < warp_size; }

struct AccessRecord {
  ThreadId thread;
  Time time;
  std::uint32_t site : 27;
  std::uint32_t strength : 2;
  std::uint32_t writes : 1;
  std::uint32_t narrow : 1;        // Its scope is less than the device.
  std::uint32_t value_stands : 1;  // The writes that raced with it since have stored the same value.

  bool is_async() const { return time >= first_async_time; }
};

// The last write to a location, and two other accesses that a later one may race with.
struct Cell {
  AccessRecord write;
  std::array<AccessRecord, 2> others;
};

// An array of cells that are made when they are first used, a few kilobytes at a time.
class Cells {
 public:
  explicit Cells(std::size_t count) : count_(count) {}

  Cell& operator[](std::size_t index) {
    if (!chunks_ || chunks_[index / chunk_cells] == nullptr) make_chunk(index / chunk_cells);
    return chunks_[index / chunk_cells][index % chunk_cells];
  }

 private:
  static constexpr std::size_t chunk_cells = 256;

  [[gnu::noinline]] void make_chunk(std::size_t chunk) {
    if (!chunks_) chunks_ = make_zeroed<Cell*>(count_ / chunk_cells + 1);
    chunks_[chunk] = owned_.emplace_back(make_zeroed<Cell>(std::min(count_, chunk_cells))).get();
  }

  std::size_t count_;
  Zeroed<Cell*> chunks_;
  std::vector<Zeroed<Cell>> owned_;
};

// The accesses to a region: by words of four bytes, and byte by byte for the words that were accessed in part.
class History {
 public:
  explicit History(std::size_t size) : words_(size / 4 + 1), bytes_(size + 4) {}

  // `visit` gets the cell, its offset and its width.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_cell(std::size_t offset, std::size_t bytes, Visit visit) {
    const std::size_t end = offset + bytes;
    if ((offset | end) % 4 != 0) split_ends(offset, end);
    while (offset < end) {
      Cell& word = words_[offset / 4];
      const bool whole = word.write.time != split_mark;
      visit(whole ? word : bytes_[offset], offset, whole ? 4 : 1);
      offset += whole ? 4 : 1;
    }
  }

 private:
  static constexpr Time split_mark = ~Time{0};

  void split_ends(std::size_t begin, std::size_t end) {
    if (begin % 4 != 0) split(begin / 4);
    if (end % 4 != 0) split(end / 4);
  }

  void split(std::size_t word) {
    if (words_[word].write.time == split_mark) return;
    for (unsigned i = 0; i < 4; ++i) bytes_[4 * word + i] = words_[word];
    words_[word].write.time = split_mark;
  }

  Cells words_;
  Cells bytes_;
};

}  // namespace cushrink::emulator
