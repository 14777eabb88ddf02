#pragma once

#include "helpers/paths.h"
#include "oracle/toolchain/settings.h"
#include "source/source.h"

namespace cushrink::testing {

inline Settings on_emulator() { return resolve({.device = DeviceChoice::emulator}); }

// A file of the checkout, whose origins carry its bare name.
inline Source sample(const std::filesystem::path& relative) {
  return Source::load(project_file(relative), relative.filename());
}

}  // namespace cushrink::testing
