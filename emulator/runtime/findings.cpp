#include "emulator/runtime/findings.h"

#include <set>
#include <tuple>
#include <utility>

#include "emulator/runtime/protocol.h"
#include "emulator/runtime/traced_finding.h"

namespace cushrink::runtime {

void report(const emulator::Finding& finding, std::uint64_t launch) {
  using Lines = std::pair<std::vector<emulator::Location>, std::vector<emulator::Location>>;
  // A later launch may show the same lines in a worse light: a race between lanes in a block of one warp is one between
  // warps in a larger block.
  const std::tuple traits(finding.kind, finding.relation, finding.same_value, finding.warning);
  static auto& seen = *new std::set<std::pair<std::remove_const_t<decltype(traits)>, std::set<Lines>>>;
  std::set<Lines> sides{{finding.site.stack, finding.site.host_stack}};
  if (finding.other) sides.emplace(finding.other->stack, finding.other->host_stack);
  if (seen.emplace(traits, std::move(sides)).second)
    protocol::trace("finding", launch, protocol::finding_field(finding));
}

emulator::Site host_site(const HostStack& caller, bool writes) {
  const std::vector<emulator::Location> lines = caller.lines();
  return {.stack = lines, .block = {0, 0, 0}, .thread = {0, 0, 0}, .writes = writes, .host_stack = lines};
}

}  // namespace cushrink::runtime
