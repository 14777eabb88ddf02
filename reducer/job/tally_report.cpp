#include "reducer/job/tally_report.h"

#include <algorithm>
#include <cmath>

namespace cushrink {

void report_tally(Report& report, const Tally& tally) {
  report.candidates = {tally.proposed, tally.judged, tally.built, tally.accepted};
  report.passes.clear();
  for (const auto& [name, pass] : tally.passes) {
    if (pass.tries > 0)
      report.passes.push_back({name, pass.tries, pass.successes, std::lround(pass.tokens_gained), pass.seconds});
  }
  std::ranges::sort(report.passes, std::greater{}, &Report::PassRecord::tokens_gained);
}

void report_step(Report& report, double seconds, std::size_t tokens) {
  constexpr std::size_t most_points = 1000;
  std::vector<Report::Step>& curve = report.history;
  if (curve.size() >= most_points) {
    for (std::size_t i = 0; i < most_points / 2; ++i) curve[i] = curve[2 * i];
    curve.resize(most_points / 2);
  }
  curve.push_back({seconds, tokens});
}

}  // namespace cushrink
