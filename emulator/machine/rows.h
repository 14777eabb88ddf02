#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "emulator/ptx/types.h"

namespace cushrink::emulator {

// An instruction together with the calls that led to it. See checker/sites.h.
using SiteId = std::uint32_t;
constexpr SiteId no_site = 0;

// What is undefined about one value.
struct Taint {
  Word bits = 0;
  SiteId origin = no_site;  // Where it was first read.
  bool computed = false;    // It went through arithmetic, so it is no mere copy of padding.

  explicit operator bool() const { return bits != 0; }
  void add(const Taint& other) {
    if (!other) return;
    bits |= other.bits;
    if (origin == no_site) origin = other.origin;
    computed |= other.computed;
  }
};

// Words side by side for the lanes of a warp: a frame's registers, or the warp's local memory. A row is as wide as the
// block's widest warp, so that a launch of one thread pays for one lane.
class Rows {
 public:
  static constexpr std::size_t bytes_per_word = sizeof(Word) + sizeof(Taint);

  Row size() const { return states_.size(); }
  Word* operator[](Row row) { return values_.data() + std::size_t{row} * width_; }

  void clear(unsigned width) {
    width_ = width;
    values_.clear();
    states_.clear();
  }
  // New rows are zero, and undefined.
  void grow(Row rows) {
    values_.resize(std::size_t{rows} * width_);
    states_.resize(rows);
  }
  // Makes some lanes of some rows like new.
  void forget(Row begin, Row end, Lanes lanes) {
    for (Row row = begin; row < std::min(end, size()); ++row) {
      set_plain_bits(row, lanes, ~Word{0});
      fill(row, lanes, 0);
    }
  }
  void fill(Row row, Lanes lanes, Word value) {
    Word* const values = (*this)[row];
    for_each_lane(lanes, [=](unsigned lane) { values[lane] = value; });
  }

  // The rest is kept up only while the checker is on.
  Lanes undefined(Row row) const { return states_[row].undefined; }
  void define(Row row, Lanes lanes) { states_[row].undefined &= ~lanes; }
  Taint taint(Row row, unsigned lane) const {
    if (!has_lane(states_[row].undefined, lane)) return {};
    if (has_lane(states_[row].plain, lane)) return {.bits = states_[row].plain_bits};
    return taints_[std::size_t{row} * width_ + lane];
  }
  void set_taint(Row row, unsigned lane, const Taint& taint) {
    if (!taint) return define(row, lane_bit(lane));
    if (taints_.size() < values_.size()) taints_.resize(values_.size());
    taints_[std::size_t{row} * width_ + lane] = taint;
    states_[row].undefined |= lane_bit(lane);
    states_[row].plain &= ~lane_bit(lane);
  }
  void define_bits(Row row, Lanes lanes, Word bits) {
    const State state = states_[row];
    const Lanes plain = lanes & state.undefined & state.plain;
    for (const unsigned lane : LanesOf{lanes & state.undefined & ~plain}) {
      Taint rest = taint(row, lane);
      rest.bits &= ~bits;
      set_taint(row, lane, rest);
    }
    if ((state.plain_bits & ~bits) == 0) {
      define(row, plain);
    } else if (plain != 0) {
      set_plain_bits(row, plain, state.plain_bits & ~bits);
    }
  }

 private:
  struct State {
    Lanes undefined = all_lanes;
    // Mostly the undefined lanes were never read and lack the same bits. These need no entry in taints_.
    Lanes plain = all_lanes;
    Word plain_bits = ~Word{0};
  };

  void set_plain_bits(Row row, Lanes lanes, Word bits) {
    State& state = states_[row];
    if (bits != state.plain_bits) {
      for (const unsigned lane : LanesOf{state.undefined & state.plain & ~lanes & static_cast<Lanes>(low_bits(width_))})
        set_taint(row, lane, {state.plain_bits});
    }
    state = {state.undefined | lanes, state.plain | lanes, bits};
  }

  unsigned width_ = 0;
  std::vector<Word> values_;
  std::vector<State> states_;
  std::vector<Taint> taints_;
};

}  // namespace cushrink::emulator
