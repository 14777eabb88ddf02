#pragma once

#include "emulator/checker/findings.h"

namespace cushrink::emulator {

std::string race_message(Finding::Kind kind, const AccessRecord& access, const AccessRecord& other, bool in_shared,
                         Findings::Traits traits);

}  // namespace cushrink::emulator
