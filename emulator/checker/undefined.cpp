#include "emulator/checker/undefined.h"

#include <numeric>

namespace cushrink::emulator {
namespace {

constexpr unsigned most_sources = std::tuple_size_v<decltype(Instruction::sources)>;
constexpr unsigned most_destinations = std::tuple_size_v<decltype(Instruction::destinations)>;

// Runs an instruction on rows of its own, with every undefined bit clear and with every one set. For an instruction
// that only selects bits, the result bits that differ are exactly the undefined ones.
std::array<Rows, 2>& run_on_extremes(const Context& context, const Instruction& instruction, Lanes lanes) {
  thread_local std::array<Rows, 2> results = [] {
    Rows rows;
    rows.clear(warp_size);
    rows.grow(most_destinations + most_sources);
    return std::array{rows, rows};
  }();
  Instruction renumbered = instruction;
  std::iota(renumbered.destinations.begin(), renumbered.destinations.end(), 0);
  std::iota(renumbered.sources.begin(), renumbered.sources.end(), most_destinations);
  for (const bool set : {false, true}) {
    Context trial = context;
    trial.registers = &results[set];
    trial.lanes = lanes;
    for (unsigned i = 0; i < instruction.source_count; ++i) {
      for (const unsigned lane : LanesOf{lanes}) {
        const Word value = context.row(instruction.sources[i])[lane];
        const Word bits = context.registers->taint(instruction.sources[i], lane).bits;
        trial.row(renumbered.sources[i])[lane] = set ? value | bits : value & ~bits;
      }
    }
    instruction.run(trial, renumbered);
  }
  return results;
}

}  // namespace

Taint read_taint(const Context& context, Row row, unsigned lane) {
  Taint taint = context.registers->taint(row, lane);
  taint.bits &= low_bits(context.frame.body->row_bits[row]);
  if (taint.origin == no_site) taint.origin = context.site();
  return taint;
}

void write_taint(const Context& context, Row row, unsigned lane, Taint taint) {
  taint.bits &= low_bits(context.frame.body->row_bits[row]);
  context.registers->set_taint(row, lane, taint);
}

void report_undefined(const Context& context, unsigned lane, const Taint& taint, std::string_view use) {
  const Event event = context.event(lane);
  const Event read{taint.origin == no_site ? event.site : taint.origin, event.thread};
  context.launch.findings.report(Finding::Kind::uninitialised_read, event, read,
                                 [&] { return "An uninitialised value " + std::string(use) + "."; });
}

void report_undefined(const Context& context, Row row, std::string_view use) {
  for (const unsigned lane : LanesOf{context.registers->undefined(row) & context.lanes}) {
    report_undefined(context, lane, read_taint(context, row, lane), use);
  }
}

void spread_undefined(const Context& context, const Instruction& instruction, Lanes undefined) {
  if (instruction.spread == Spread::copies) {
    for (const unsigned lane : LanesOf{undefined}) {
      write_taint(context, instruction.destinations[0], lane, context.registers->taint(instruction.sources[0], lane));
    }
    return;
  }
  auto* const extremes =
      instruction.spread == Spread::selects ? &run_on_extremes(context, instruction, undefined) : nullptr;
  for (const unsigned lane : LanesOf{undefined}) {
    Taint taint;
    bool spoilt = instruction.spread == Spread::computes;
    for (unsigned i = 0; i < instruction.source_count; ++i) {
      const Taint source = read_taint(context, instruction.sources[i], lane);
      taint.add(source);
      spoilt |= source && has_lane(instruction.controls, i);
    }
    if (spoilt) taint = {~Word{0}, taint.origin, true};
    for (unsigned i = 0; i < instruction.destination_count; ++i) {
      if (extremes != nullptr && !spoilt) taint.bits = (*extremes)[0][i][lane] ^ (*extremes)[1][i][lane];
      write_taint(context, instruction.destinations[i], lane, taint);
    }
  }
}

}  // namespace cushrink::emulator
