#include "oracle/run/divergence.h"

#include "support/stored.h"

namespace cushrink {

std::string_view name(Divergence::Kind kind) {
  static constexpr std::string_view names[] = {"none", "output", "exit", "fault", "hang", "launch", "compiler-crash"};
  return names[static_cast<int>(kind)];
}

CUSHRINK_STORED(Both<std::string>, debug, release)
CUSHRINK_STORED(Divergence, kind, failing, cuda_error, kernel, summary, rate, bad_endings, same_data, only_timings,
                only_rounding, both_fail)
CUSHRINK_STORED(Behaviour, command, output, ending, ptx, sass)

}  // namespace cushrink
