#include "oracle/run/ranking.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "oracle/run/builds.h"
#include "oracle/run/stepping.h"
#include "source/symbol_name.h"

namespace cushrink {
namespace {

using Kind = emulator::Finding::Kind;

bool causes_error(Kind kind, int cuda_error) {
  if (kind == Kind::misaligned) return cuda_error == 716;
  return (kind == Kind::stack_overflow && (cuda_error == 714 || cuda_error == 719)) ||
         ((kind == Kind::stack_overflow || kind == Kind::out_of_bounds) && cuda_error == 700);
}

// Causes come before what they lead to: a missing barrier makes races, and a race reads what is not yet written.
std::ptrdiff_t precedence(Kind kind) {
  static constexpr Kind kinds_in_order[] = {Kind::barrier_divergence, Kind::out_of_bounds,
                                            Kind::shared_race,        Kind::global_race,
                                            Kind::uninitialised_read, Kind::shift_out_of_range};
  return std::ranges::find(kinds_in_order, kind) - std::begin(kinds_in_order);
}

// The kernels after which the builds differ, in order. Worth two more runs only if there is a choice to make.
std::vector<std::string> differing_kernels(const Examination& examination, const std::vector<Finding>& findings) {
  std::set<std::string> with_findings;
  for (const Finding& finding : findings) with_findings.insert(readable_name(finding.kernel));
  if (with_findings.size() < 2 || examination.divergence.kind == Divergence::Kind::none) return {};
  const Trace& trace = examination.builds->runs[sound_side(examination.divergence)].trace;
  std::vector<std::string> kernels;
  for (const std::uint64_t launch : differing_launches(examination))
    kernels.push_back(readable_name(trace.kernel_of(launch)));
  return kernels;
}

}  // namespace

void rank_findings(Examination& examination, Check check) {
  const std::vector<std::string> kernels = differing_kernels(examination, check.findings);
  std::vector<std::size_t> order(check.findings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    const Finding& finding = check.findings[i];
    return std::tuple(std::ranges::find(kernels, readable_name(finding.kernel)) - kernels.begin(),
                      !causes_error(finding.kind, examination.divergence.cuda_error), check.launches[i],
                      precedence(finding.kind), i);
  });
  for (const std::size_t i : order) examination.findings.push_back(std::move(check.findings[i]));
  if (!order.empty() && check.launches[order.front()] != UINT64_MAX)
    examination.builds->finding_launch = check.launches[order.front()];
}

}  // namespace cushrink
