#include "passes/pass.h"

namespace cushrink {

// Each is defined by the file of its name, and returns that file's one pass.

const std::vector<const Pass*>& all_passes() {
  static const std::vector<const Pass*> passes = {};
  return passes;
}

}  // namespace cushrink
