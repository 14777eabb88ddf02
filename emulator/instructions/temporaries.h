#pragma once

#include "emulator/instructions/transfer.h"
#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// Lets an instruction that works out its own addresses make plain loads and stores, with all of their checks.
// Its decoder must call Scopes::reserve_temporaries().
class Temporaries {
 public:
  Temporaries(const Context& context, Space space) : context_(context), space_(space) {
    context.registers->define(rows().address, all_lanes);
  }

  Word& address(unsigned lane) const { return context_.row(rows().address)[lane]; }
  Row value(unsigned element) const { return rows().values[element]; }

  // These move up to four elements between the lanes' addresses and their values.
  void load(Lanes lanes, Type type, unsigned elements) const {
    Instruction part = access(emulator::load, type, elements);
    std::copy_n(rows().values.begin(), elements, part.destinations.begin());
    part.destination_count = elements;
    run(lanes, part);
  }
  void store(Lanes lanes, Type type, unsigned elements) const {
    Instruction part = access(emulator::store, type, elements);
    std::copy_n(rows().values.begin(), elements, part.sources.begin() + 1);
    part.source_count += elements;
    part.writes = true;
    part.part_of_aggregate = elements > 1;
    run(lanes, part);
  }

 private:
  const Body::Temporaries& rows() const { return context_.frame.body->temporaries; }

  Instruction access(Handler handler, Type type, std::uint8_t elements) const {
    return {.run = handler,
            .source_count = 1,
            .sources = {rows().address},
            .mode = {.type = type},
            .space = space_,
            .elements = elements};
  }

  void run(Lanes lanes, const Instruction& part) const {
    Context context = context_;
    context.lanes = lanes;
    if (lanes != 0) part.run(context, part);
  }

  Context context_;
  Space space_;
};

}  // namespace cushrink::emulator
