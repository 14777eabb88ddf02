#include "emulator/checker/races.h"

#include "emulator/checker/race_messages.h"
#include "emulator/instructions/transfer.h"
#include "emulator/machine/launch.h"

namespace cushrink::emulator {
namespace {

bool can_race(const Region& region) {
  return region.use != Region::Use::constant && region.use != Region::Use::parameters &&
         region.use != Region::Use::scratch;
}

bool is_plain(const AccessRecord& record) { return Strength(record.strength) == Strength::plain; }
bool is_atomic(const AccessRecord& record) { return Strength(record.strength) == Strength::atomic; }

}  // namespace

// One instruction's way through the history of one region.
class Races::Visit {
 public:
  Visit(Races& races, const Context& context, Region& region, Manner manner)
      : races_(races),
        context_(context),
        warp_(context.warp),
        region_(region),
        shared_(region.use == Region::Use::shared),
        horizon_(!shared_                                 ? races.launch_start()
                 : warp_.block->cluster->block_count == 1 ? warp_.block->met
                                                          : warp_.block->cluster->started),
        access_{.time = manner.operation != 0 ? manner.operation : races.now(),
                .site = context.site(),
                .strength = static_cast<unsigned>(manner.strength),
                .writes = manner.writes} {}

  void describe(const Instruction& instruction, Lanes lanes, const PerLane<std::size_t>& offsets) {
    access_.narrow = instruction.scope != Scope::device;
    non_coherent_ = instruction.non_coherent && !shared_;
    lanes_ = lanes;
    offsets_ = &offsets;
  }

  template <bool Writes>
  [[gnu::always_inline]] void run(unsigned lane, std::size_t offset, std::size_t bytes) {
    if (shared_ && offset < reserved_shared_bytes) return;
    lane_ = lane;
    access_.thread = warp_.first_thread + lane;
    region_.history.for_each_cell(offset, bytes, [&](Cell& cell, std::size_t at, unsigned width) {
      bool follows_write = true;
      if (cell.write.time >= horizon_) {
        follows_write = met(cell.write, warp_, lane) || judge(cell.write, {at, width}, true);
        if (!Writes && non_coherent_ && follows_write) report_stale(cell.write);
      }
      for (AccessRecord& other : cell.others) {
        if ((Writes || other.writes) && other.time >= horizon_ && !met(other, warp_, lane))
          judge(other, {at, width}, other.value_stands);
      }
      if constexpr (!Writes) {
        remember(cell, access_);
      } else if (cell.write.time < horizon_ || (follows_write && is_plain(access_))) {
        cell.write = access_;
      } else {
        overwrite(cell, follows_write, {at, width});
      }
    });
  }

  // The thread acts on a flag that it reads. It then comes after the writes that made the flag, and may reset it.
  bool listens = false;

 private:
  struct Bytes {
    std::size_t offset;
    unsigned width;
  };

  [[gnu::always_inline]] bool is_ordered(const AccessRecord& earlier) const {
    if (earlier.time < horizon_ || met(earlier, warp_, lane_)) return true;
    return (earlier.is_async() || warp_.knowledge.orders_anything()) && is_ordered_indirectly(earlier);
  }

  [[gnu::noinline]] bool is_ordered_indirectly(AccessRecord earlier) const {
    if (earlier.is_async()) earlier = races_.settle(earlier, warp_, shared_);
    return !earlier.is_async() &&
           (earlier.time < horizon_ || met(earlier, warp_, lane_) || races_.learnt(earlier, warp_));
  }

  // Of three accesses that are not ordered, the two whose threads are farthest apart are the likeliest to race later.
  [[gnu::always_inline]] void remember(Cell& cell, const AccessRecord& access) const {
    auto& [first, second] = cell.others;
    if (is_ordered(first)) {
      first = access;
    } else if ((access.thread ^ first.thread) >= (second.thread ^ first.thread) || is_ordered(second)) {
      second = access;
    }
  }

  // A plain write outlasts the atomic ones after it, since those of other threads may still race with it.
  [[gnu::noinline]] void overwrite(Cell& cell, bool follows_write, Bytes bytes) const {
    if (is_atomic(access_) && is_plain(cell.write)) return remember(cell, access_);
    if (!follows_write) {
      AccessRecord previous = cell.write;
      previous.value_stands = !is_atomic(access_) && stores_same_value(previous, bytes);
      for (AccessRecord& other : cell.others) other.value_stands &= previous.value_stands;
      remember(cell, previous);
    }
    cell.write = access_;
  }

  const Instruction& instruction_of(const AccessRecord& record) const {
    return context_.launch.machine.sites.instruction(record.site);
  }
  Role role_of(const AccessRecord& record) const {
    return context_.launch.machine.roles.of(context_.launch.machine.sites, record.site);
  }

  // Memory does not yet hold what the lower lanes of this same instruction store.
  bool stores_same_value(const AccessRecord& latest, Bytes bytes) const {
    const Instruction& instruction = context_.frame.body->instructions[context_.pc];
    if (instruction.sets_up_barrier) return latest.site == access_.site;
    if (offsets_ == nullptr || instruction.run != store) return false;
    const unsigned size = instruction.mode.type.bytes();
    const auto stored = [&](unsigned lane, std::size_t at) {
      const std::size_t index = at - (*offsets_)[lane];
      return static_cast<std::byte>(context_.row(instruction.sources[1 + index / size])[lane] >> index % size * 8);
    };
    const unsigned other = latest.thread % warp_size;
    const bool together = latest.site == access_.site && in_one_warp(latest.thread, access_.thread) && other < lane_ &&
                          has_lane(lanes_, other) && (*offsets_)[other] == (*offsets_)[lane_];
    for (std::size_t at = bytes.offset; at < bytes.offset + bytes.width; ++at) {
      if (stored(lane_, at) != (together ? stored(other, at) : region_.data[at])) return false;
    }
    return true;
  }

  bool reaches(const AccessRecord& atomic, ThreadId other) const {
    if (!atomic.narrow || in_one_block(atomic.thread, other)) return true;
    const Cluster& cluster = *warp_.block->cluster;
    return instruction_of(atomic).scope == Scope::cluster && cluster.holds(atomic.thread) && cluster.holds(other);
  }

  // Atomics are made for this. A volatile access counts only on a flag, which is a value that the reader tests. Shared
  // memory has barriers, so there the reader of a volatile store must wait for it in a loop.
  bool is_signalling(const AccessRecord& earlier) const {
    if (is_atomic(earlier) && is_atomic(access_))
      return reaches(earlier, access_.thread) && reaches(access_, earlier.thread);
    if (is_plain(earlier) && is_plain(access_)) return false;
    const bool earlier_listens = !earlier.writes || (access_.writes && is_atomic(earlier));
    const AccessRecord& listener = earlier_listens ? earlier : access_;
    const AccessRecord& writer = earlier_listens ? access_ : earlier;
    if (is_plain(writer) || (listener.writes && !is_atomic(listener))) return false;
    if (is_atomic(listener)) return !listener.writes || role_of(listener).tested;
    const Role role = role_of(listener);
    if (is_plain(listener)) return role.guess;
    return role.guess || role.awaited || (role.tested && (!shared_ || is_atomic(writer)));
  }

  // For a conflict that no barrier orders. True if something else does.
  [[gnu::noinline]] bool judge(AccessRecord& record, Bytes bytes, bool value_stands) {
    const AccessRecord earlier = record.is_async() ? races_.settle(record, warp_, shared_) : record;
    if (record.is_async() && (earlier.time < horizon_ || met(earlier, warp_, lane_))) return true;
    if (!earlier.is_async() && warp_.knowledge.orders_anything() && races_.learnt(earlier, warp_)) {
      check_acquisition(earlier);
      if (listens && earlier.writes && !is_plain(earlier)) record.time = 0;
      return true;
    }
    if (!is_signalling(earlier)) {
      report_race(earlier, earlier.writes && access_.writes && value_stands && stores_same_value(earlier, bytes));
      return false;
    }
    if (!listens || !earlier.writes || earlier.is_async()) return false;
    warp_.knowledge.hear(earlier.time, earlier.thread);
    record.time = 0;
    return true;
  }

  // A plain read may find an old value in its multiprocessor's cache, unless a fence follows the reading of the flag.
  void check_acquisition(const AccessRecord& earlier) const {
    std::optional<Finding::Detail> flaw;
    if (races_.locks.any_held() && !is_atomic(access_)) flaw = races_.locks.flaw(earlier, access_.thread, races_.now());
    if (!flaw && !access_.writes && is_plain(access_) && earlier.time >= warp_.knowledge.acquired &&
        !warp_.block->cluster->holds(earlier.thread))
      flaw = Finding::Detail::missing_fence;
    if (flaw) report(kind(), access_, earlier, {.detail = *flaw, .warning = true});
  }

  [[gnu::noinline]] void report_stale(const AccessRecord& write) const {
    if (races_.is_of_this_launch(write)) report(kind(), access_, write, {Finding::Detail::non_coherent_load});
  }

  Finding::Detail cause_of_race(const AccessRecord& earlier) const {
    if (is_atomic(earlier) && is_atomic(access_)) return Finding::Detail::narrow_scope;
    const Knowledge& knowledge = warp_.knowledge;
    const auto is_near = in_one_block(earlier.thread, access_.thread) ? in_one_warp : in_one_block;
    if (earlier.time > knowledge.heard_at || !is_near(earlier.thread, knowledge.heard_from))
      return Finding::Detail::none;
    return races_.was_fenced(earlier) && !in_one_block(earlier.thread, access_.thread) ? Finding::Detail::narrow_scope
                                                                                       : Finding::Detail::missing_fence;
  }

  Finding::Detail missing_wait_for(const AsyncOperation& operation) const {
    const auto& waits = warp_.in_flight().latest_waits;
    const auto wait = waits.find(operation.barrier);
    return wait != waits.end() && wait->second.in_vain ? Finding::Detail::wrong_phase : operation.missing_wait;
  }

  void report_race(const AccessRecord& earlier, bool same_value) const {
    using enum Finding::Detail;
    constexpr auto async_race = Finding::Kind::async_race;
    if (earlier.is_async())
      return report(async_race, access_, earlier, {missing_wait_for(races_.operation(earlier.time))});
    if (access_.is_async() && races_.operation(access_.time).missing_wait == missing_barrier_wait)
      return report(async_race, earlier, access_, {missing_barrier_wait});
    if (is_atomic(access_) && instruction_of(earlier).sets_up_barrier)
      return report(async_race, access_, earlier, {barrier_not_set_up});
    report(kind(), access_, earlier, {cause_of_race(earlier), same_value});
  }

  Finding::Kind kind() const { return shared_ ? Finding::Kind::shared_race : Finding::Kind::global_race; }

  void report(Finding::Kind kind, const AccessRecord& access, const AccessRecord& other,
              Findings::Traits traits) const {
    context_.launch.findings.report(
        kind, {access.site, access.thread, access.writes != 0}, {other.site, other.thread, other.writes != 0},
        [&] { return race_message(kind, access, other, shared_, traits); }, traits);
  }

  Races& races_;
  const Context& context_;
  Warp& warp_;
  Region& region_;
  const bool shared_;
  const Time horizon_;  // Whatever came before this is ordered.
  AccessRecord access_;
  unsigned lane_ = 0;
  bool non_coherent_ = false;
  Lanes lanes_ = 0;
  const PerLane<std::size_t>* offsets_ = nullptr;
};

// True if the thread reads a flag that was written after a fence. A thread that draws a ticket from a counter needs no
// fence after it, as in the example of CUDA's programming guide.
bool Races::pass_flag(const Context& context, const Instruction& instruction, unsigned lane, const std::byte* flag,
                      bool in_shared) {
  Warp& warp = context.warp;
  const ThreadId thread = warp.first_thread + lane;
  const unsigned bytes = instruction.mode.type.bytes();
  const auto operand = [&](unsigned i) { return context.row(instruction.sources[i])[lane] & low_bits(8 * bytes); };
  const bool acquires = (instruction.acquires && instruction.scope == Scope::device) ||
                        (instruction.update == Update::combine && operand(1) != 0);
  const bool released = instruction.destination_count != 0 && read_flag(warp, flag, in_shared, acquires);
  if (!instruction.writes) return released;
  write_flag(warp, flag, in_shared);
  if (instruction.update != Update::compare) {
    if (locks.any_held()) locks.release(thread, flag, now());
  } else if (operand(1) == load_word(flag, bytes) && operand(1) != operand(2)) {
    locks.take(thread, flag, operand(1), now() + 1);
    if (instruction.acquires) locks.fence(thread, instruction.scope, now());
  }
  return released;
}

void Races::access(const Context& context, const Instruction& instruction, Lanes lanes, Region& region,
                   const PerLane<std::size_t>& offsets) {
  if (!can_race(region) || !is_exact()) return;
  Visit visit(*this, context, region, {instruction.writes, instruction.strength});
  visit.describe(instruction, lanes, offsets);
  const unsigned bytes = instruction.mode.type.bytes() * instruction.elements;
  const bool is_strong = instruction.strength != Strength::plain;
  if (!is_strong && !instruction.writes) {
    for (const unsigned lane : LanesOf{lanes}) visit.run<false>(lane, offsets[lane], bytes);
    return;
  }
  const bool tested = is_strong && instruction.destination_count != 0 &&
                      launch_.machine.roles.of(launch_.machine.sites, context.site()).tested;
  const bool in_shared = region.use == Region::Use::shared;
  for (const unsigned lane : LanesOf{lanes}) {
    if (is_strong)
      visit.listens = pass_flag(context, instruction, lane, region.data + offsets[lane], in_shared) || tested;
    if (instruction.writes) {
      visit.run<true>(lane, offsets[lane], bytes);
      if (!in_shared || offsets[lane] >= reserved_shared_bytes) context.warp.last_store[lane] = context.site();
    } else {
      visit.run<false>(lane, offsets[lane], bytes);
    }
  }
  if (is_strong && instruction.writes) tick();
}

void Races::access(const Context& context, unsigned lane, Range range, Manner manner) {
  if (!can_race(*range.region) || !is_exact()) return;
  Visit visit(*this, context, *range.region, manner);
  if (manner.writes) {
    visit.run<true>(lane, range.offset, range.bytes);
  } else {
    visit.run<false>(lane, range.offset, range.bytes);
  }
}

void Races::check_proxy_fence(const Context& context, unsigned lane, Range range) {
  const Block& block = *context.warp.block;
  if (range.region != &block.shared || !is_exact()) return;
  const AccessRecord copy{.thread = context.warp.first_thread + lane, .site = context.site()};
  const Time fenced = std::max(block.proxy_fenced, block.cluster->started);
  range.region->history.for_each_cell(range.offset, range.bytes, [&](const Cell& cell, std::size_t, unsigned) {
    const AccessRecord& store = cell.write;
    if (store.time < fenced || store.is_async() || !in_one_block(store.thread, copy.thread)) return;
    constexpr auto kind = Finding::Kind::async_race;
    constexpr Findings::Traits traits{Finding::Detail::missing_proxy_fence};
    launch_.findings.report(
        kind, {store.site, store.thread, true}, {copy.site, copy.thread, false},
        [&] { return race_message(kind, store, copy, true, traits); }, traits);
  });
}

}  // namespace cushrink::emulator
