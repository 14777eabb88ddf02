#include "emulator/checker/race_messages.h"

#include <fmt/format.h>

namespace cushrink::emulator {
namespace {

std::string_view other_party(ThreadId a, ThreadId b) {
  return a == b               ? "the same thread"
         : in_one_warp(a, b)  ? "another lane of its warp"
         : in_one_block(a, b) ? "a thread of another warp"
                              : "a thread of another block";
}

std::string_view lack(Findings::Traits traits) {
  switch (traits.detail) {
    case Finding::Detail::narrow_scope:
      return "and the scope of the atomic operation or the fence between them does not hold both threads";
    case Finding::Detail::missing_fence:
      return traits.warning ? "and no fence follows the reading of the flag or the taking of the lock between them"
                            : "and no fence comes before the flag that passes between them";
    case Finding::Detail::missing_copy_wait:
      return "with no cp.async.wait_group or wait_all for it";
    case Finding::Detail::missing_barrier_wait:
      return "with no wait on an mbarrier between them";
    case Finding::Detail::wrong_phase:
      return "after waiting for a phase of its mbarrier that was already over";
    case Finding::Detail::missing_bulk_wait:
      return "with no cp.async.bulk.wait_group for it";
    case Finding::Detail::missing_wgmma_wait:
      return "with no wgmma.wait_group for it";
    case Finding::Detail::missing_proxy_fence:
      return "with no fence.proxy.async between them";
    default:
      return "with no synchronisation between them";
  }
}

}  // namespace

std::string race_message(Finding::Kind kind, const AccessRecord& access, const AccessRecord& other, bool in_shared,
                         Findings::Traits traits) {
  const std::string_view party = other_party(access.thread, other.thread);
  if (traits.detail == Finding::Detail::barrier_not_set_up)
    return fmt::format("A thread uses an mbarrier that {} sets up, {}.", party, lack(traits));
  if (traits.detail == Finding::Detail::non_coherent_load)
    return fmt::format("A thread reads through the read-only cache what {} wrote in the same launch.", party);
  const std::string start =
      fmt::format("A thread {} {} memory that", access.writes ? "writes" : "reads", in_shared ? "shared" : "global");
  if (kind != Finding::Kind::async_race)
    return fmt::format("{} {} {}, {}.", start, party, other.writes ? "wrote" : "read", lack(traits));
  return fmt::format("{} an asynchronous {} {}, {}.", start,
                     traits.detail == Finding::Detail::missing_wgmma_wait ? "matrix product" : "copy",
                     other.writes ? "writes" : "reads", lack(traits));
}

}  // namespace cushrink::emulator
