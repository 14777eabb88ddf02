#include "oracle/run/ranking.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "oracle/toolchain/cuda_errors.h"
#include "source/symbol_name.h"
#include "support/order.h"

namespace cushrink {
namespace {

using Kind = emulator::Finding::Kind;
using Detail = emulator::Finding::Detail;

bool causes_error(Kind kind, int code) {
  if (kind == Kind::misaligned) return code == cuda_error::misaligned_address;
  return (kind == Kind::stack_overflow && cuda_error::is_wild_access(code)) ||
         (kind == Kind::out_of_bounds && code == cuda_error::illegal_address);
}

// Causes come before what they lead to: a missing barrier makes races, and a race reads what is not yet written.
std::ptrdiff_t precedence(Kind kind) {
  static constexpr Kind kinds_in_order[] = {Kind::barrier_divergence, Kind::out_of_bounds,     Kind::async_race,
                                            Kind::shared_race,        Kind::global_race,       Kind::stream_race,
                                            Kind::uninitialised_read, Kind::shift_out_of_range};
  return std::ranges::find(kinds_in_order, kind) - std::begin(kinds_in_order);
}

// Many a program works though it relies on the lanes of a warp keeping step, on a flag that has no fence, or lets it be
// chance whose store comes last.
int gravity(const Finding& finding) {
  if (!is_race(finding.kind) || !finding.other) return 1;
  // An atomic update reads what a plain store should have put there.
  const bool has_read =
      finding.access.writes != finding.other->writes || finding.access.atomic != finding.other->atomic;
  const bool has_no_order =
      finding.relation > emulator::Finding::Relation::lanes && finding.detail != Detail::missing_fence;
  return (has_no_order ? 1 : 0) + (has_read ? 1 : 0);
}

// Such a finding is not the cause of a grave race.
bool mostly_works(const Finding& finding) {
  return is_race(finding.kind) ? gravity(finding) < 2 : finding.detail == Detail::lane_outside_mask;
}

}  // namespace

bool is_grave(const Finding& finding) { return !finding.is_harmless() && gravity(finding) == 2; }

void rank_findings(Examination& examination, const std::vector<std::uint64_t>& differing) {
  std::vector<std::string> kernels;
  kernels.reserve(differing.size());
  for (const std::uint64_t launch : differing) kernels.push_back(readable_name(examination.trace().kernel_of(launch)));
  std::map<std::string, int> gravest;
  for (const Finding& finding : examination.findings) {
    int& of_kernel = gravest[readable_name(finding.kernel)];
    if (!finding.is_harmless()) of_kernel = std::max(of_kernel, gravity(finding));
  }
  sort_by(examination.findings, [&](const Finding& finding) {
    const std::string kernel = readable_name(finding.kernel);
    return std::tuple(finding.is_harmless(), !causes_error(finding.kind, examination.divergence.cuda_error),
                      std::ranges::count(kernels, kernel) == 0, -gravest[kernel],
                      std::ranges::find(kernels, kernel) - kernels.begin(),
                      gravest[kernel] == 2 && mostly_works(finding), finding.launch.value_or(UINT64_MAX),
                      precedence(finding.kind), -gravity(finding));
  });
}

}  // namespace cushrink
