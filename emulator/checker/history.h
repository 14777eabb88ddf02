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

  template <typename Visit>
  void for_each_cell(std::size_t offset, unsigned bytes, Visit visit) {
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
    for (unsigned i = 0; i < 4; ++i) bytes_[4 * word + i] = words_[word];
    words_[word].write.time = split_mark;
  }

  Cells words_;
  Cells bytes_;
};

}  // namespace cushrink::emulator
