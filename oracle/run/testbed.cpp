#include "oracle/run/testbed.h"

#include <fmt/ranges.h>

#include "oracle/toolchain/nvcc_options.h"
#include "source/tokens.h"

namespace cushrink {

std::string Way::build_key() const {
  return fmt::format("{} {:x} {} {} {}", side_name(side), source ? stable_hash(source->text()) : 0, flags,
                     removed_flags, by_clang);
}

std::string Way::run_key() const {
  return fmt::format(
      "{} {}", build_key(),
      std::vector<int>{on_gpu, serialised, roomy, checked, reversed, apart, patient, unlimited, skimmed, hasty});
}

Settings settings_for(const Way& way, Settings settings) {
  if (way.flags.empty() && way.removed_flags.empty()) return settings;
  // Added flags must come last to count.
  std::vector<std::string>& flags = (way.side == Side::debug ? settings.debug : settings.release).flags;
  flags.insert(flags.end(), settings.common_flags.begin(), settings.common_flags.end());
  settings.common_flags.clear();
  flags = without_flags(flags, way.removed_flags);
  flags.insert(flags.end(), way.flags.begin(), way.flags.end());
  return settings;
}

}  // namespace cushrink
