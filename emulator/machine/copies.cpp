#include "emulator/machine/copies.h"

#include "emulator/machine/access.h"
#include "emulator/machine/mbarriers.h"

namespace cushrink::emulator {
namespace {

constexpr std::size_t widest_part = 16;

Races::Range range_at(Place place, std::size_t bytes) {
  if (place.region == nullptr) throw Halt{Status::illegal_address};
  return {place.region, place.offset, bytes};
}

std::byte* data_of(Races::Range range) { return range.region->data + range.offset; }

void define_bytes(Races::Range range) {
  const unsigned step = range.bytes % 4 == 0 ? 4 : 1;
  for (std::size_t i = 0; i < range.bytes; i += step) range.region->write_taint(range.offset + i, step, {});
}

void copy_undefined_bits(const Context& context, Races::Range to, Races::Range from) {
  if (!context.check) return context.launch.machine.check ? define_bytes(to) : void();
  const unsigned step = to.bytes % 4 == 0 ? 4 : 1;
  for (std::size_t i = 0; i < to.bytes; i += step)
    to.region->write_taint(to.offset + i, step, from.region->read_taint(from.offset + i, step));
}

void mark_waited(Races& races, Time number, Lanes lanes) {
  if (number == 0) return;
  AsyncOperation& operation = races.operation(number);
  operation.waited_lanes |= lanes;
  operation.waited = std::min(operation.waited, races.now());
}

}  // namespace

void require_alignment(const Context& context, unsigned lane, Address address, unsigned alignment, bool writes) {
  if (address % alignment == 0) return;
  context.launch.findings.report(Finding::Kind::misaligned, context.event(lane), {}, [&] {
    return std::string("An asynchronous copy ") + (writes ? "writes" : "reads") +
           " at an address that is not a multiple of " + std::to_string(alignment) + ".";
  });
  throw Halt{Status::misaligned_address};
}

Copier::Copier(const Context& context, Finding::Detail missing_wait)
    : context_(context), issued_{std::make_shared<Payload>()} {
  if (!context.check) return;
  Races& races = context.launch.races;
  issued_.writing = races.begin_operation(missing_wait);
  const bool has_two_ends = missing_wait == Finding::Detail::missing_bulk_wait;
  issued_.reading = has_two_ends ? races.begin_operation(missing_wait) : issued_.writing;
}

void Copier::note(unsigned lane, Races::Range range, Races::Manner manner) {
  Launch& launch = context_.launch;
  if (context_.check) launch.races.access(context_, lane, range, manner);
  if (context_.check && !manner.writes) launch.races.check_proxy_fence(context_, lane, range);
  if (!launch.request.wants_footprint) return;
  using enum Footprint::Use;
  const auto use = !manner.writes ? read : manner.strength == Strength::atomic ? Footprint::Use::atomic : written;
  launch.touched.add(*range.region, range.offset, range.bytes, use,
                     {context_.site(), context_.warp.first_thread + lane, manner.writes});
}

// A range that leaves its array is taken in small parts, each of which fares as a load or a store would.
template <typename Visit>
void Copier::for_each_part(unsigned lane, Address to, std::optional<Address> from, std::size_t bytes, Strength strength,
                           Visit visit) {
  const auto visit_part = [&](Place target, std::optional<Place> source, std::size_t size) {
    if (source) note(lane, range_at(*source, size), {.operation = issued_.reading});
    note(lane, range_at(target, size), {true, strength, issued_.writing});
    visit(range_at(target, size), source ? range_at(*source, size) : Races::Range{});
  };
  if (bytes == 0) return;
  const std::optional<Place> target = Access(context_, bytes, true).try_locate(to);
  const std::optional<Place> source = from ? Access(context_, bytes, false).try_locate(*from) : std::nullopt;
  if (target && (source || !from)) return visit_part(*target, source, bytes);
  const unsigned size = 1U << std::countr_zero(to | from.value_or(0) | bytes | widest_part);
  Access writer(context_, size, true);
  Access reader(context_, size, false);
  for (std::size_t done = 0; done < bytes; done += size) {
    visit_part(writer.locate(to + done, lane), from ? std::optional(reader.locate(*from + done, lane)) : std::nullopt,
               size);
  }
}

void Copier::move(unsigned lane, Address to, Address from, std::size_t bytes) {
  for_each_part(lane, to, from, bytes, Strength::plain, [&](Races::Range target, Races::Range source) {
    copy_undefined_bits(context_, target, source);
    // The heap may be freed, and the scratch space reused, before the program waits.
    const auto lasts = [](const Region* region) {
      return region->use != Region::Use::heap && region->use != Region::Use::scratch;
    };
    if (context_.launch.request.reversed || !lasts(target.region) || !lasts(source.region)) {
      std::memmove(data_of(target), data_of(source), target.bytes);
    } else {
      issued_.payload->add(lane, data_of(target), data_of(source), target.bytes);
    }
  });
}

void Copier::fill(unsigned lane, Address to, std::size_t bytes, Word pattern) {
  for_each_part(lane, to, std::nullopt, bytes, Strength::plain, [&](Races::Range target, Races::Range) {
    for (std::size_t i = 0; i < target.bytes; ++i)
      data_of(target)[i] = static_cast<std::byte>(pattern >> (target.offset + i) % 8 * 8);
    define_bytes(target);
  });
}

void Copier::combine(unsigned lane, Address to, Address from, std::size_t bytes, unsigned element_bytes,
                     Strength strength, const Combine& function) {
  for_each_part(lane, to, from, bytes, strength, [&](Races::Range target, Races::Range source) {
    for (std::size_t i = 0; i + element_bytes <= target.bytes; i += element_bytes) {
      std::byte* const element = data_of(target) + i;
      store_word(element, element_bytes,
                 function(load_word(element, element_bytes), load_word(data_of(source) + i, element_bytes)));
      Taint taint = source.region->read_taint(source.offset + i, element_bytes);
      if (strength == Strength::atomic) taint.add(target.region->read_taint(target.offset + i, element_bytes));
      target.region->write_taint(target.offset + i, element_bytes, context_.check ? taint : Taint{});
    }
  });
}

Races::Range Copier::claim(unsigned lane, Address to, unsigned bytes, Strength strength) {
  const Races::Range range = range_at(Access(context_, bytes, true).locate(to, lane), bytes);
  note(lane, range, {true, strength, issued_.writing});
  return range;
}

void add_to_open_group(CopyGroups& groups, const IssuedCopy& copy, Lanes lanes) {
  groups.entries.push_back({copy, lanes, lanes, groups.commits});
}

void commit_group(CopyGroups& groups, Lanes lanes) {
  for (const unsigned lane : LanesOf{lanes}) ++groups.commits[lane];
}

void wait_for_groups(const Context& context, CopyGroups& groups, std::uint32_t left, bool only_reading) {
  Races& races = context.launch.races;
  for (auto entry = groups.entries.rbegin(); entry != groups.entries.rend(); ++entry) {
    if (only_reading && (context.lanes & ~entry->read) == 0) break;
    Lanes done = 0;
    for (const unsigned lane : LanesOf{context.lanes}) {
      if (groups.commits[lane] - entry->group[lane] > left) done |= lane_bit(lane);
    }
    entry->read |= done;
    done &= entry->unwaited;
    if (done == 0) continue;
    entry->payload->deliver(done);
    mark_waited(races, entry->reading, done);
    if (only_reading) continue;
    mark_waited(races, entry->writing, done);
    entry->unwaited &= ~done;
  }
  if (!only_reading && std::erase_if(groups.entries, [](const auto& entry) { return entry.unwaited == 0; }) != 0)
    groups.signalled = 0;
}

void arrive_after_copies(const Context& context, Lanes lanes, Mbarrier& barrier) {
  Launch& launch = context.launch;
  InFlight& in_flight = context.warp.in_flight();
  CopyGroups& groups = in_flight.copies;
  if (in_flight.copy_actor == 0) in_flight.copy_actor = context.warp.block->cluster->new_actor();
  std::vector<std::shared_ptr<Payload>> payloads;
  for (std::size_t i = groups.signalled; i < groups.entries.size(); ++i) {
    CopyGroups::Entry& entry = groups.entries[i];
    if (entry.writing != 0 && (entry.unsignalled & lanes) != 0) {
      AsyncOperation& operation = launch.races.operation(entry.writing);
      operation.missing_wait = Finding::Detail::missing_barrier_wait;
      operation.signalled_lanes |= lanes;
      operation.actor = in_flight.copy_actor;
      operation.barrier = barrier.actor;
      operation.stamp = operation.issued;
    }
    entry.unsignalled &= ~lanes;
    payloads.push_back(entry.payload);
    if (i == groups.signalled && entry.unsignalled == 0) ++groups.signalled;
  }
  // This arrival vouches for the copies of the one before too, which may have gone to another barrier.
  for (const auto& payload : in_flight.latest_signalled) payload->deliver();
  in_flight.latest_signalled = payloads;
  ++launch.signals;
  defer(launch, barrier,
        [&launch, &barrier, payloads = std::move(payloads), lanes, actor = in_flight.copy_actor,
         time = launch.races.tick(), event = context.event(first_lane(lanes))] {
          for (const auto& payload : payloads) payload->deliver(lanes);
          barrier.gathered.clock.raise(actor, time);
          for (Lanes rest = lanes; rest != 0; rest &= rest - 1) arrive_on(launch, barrier, 1, event);
        });
}

void finish_copies(Warp& warp) {
  if (!warp.async_work) return;
  for (const CopyGroups* groups : {&warp.async_work->copies, &warp.async_work->bulk_copies}) {
    for (const CopyGroups::Entry& entry : groups->entries) entry.payload->deliver();
  }
}

}  // namespace cushrink::emulator
