#pragma once

#include <filesystem>
#include <vector>

#include "support/descriptor.h"

namespace cushrink {

// Whether the kernel offers Landlock.
bool can_confine_writes();

// Rules that allow changes only under these folders and to devices. None without Landlock.
Descriptor write_rules(const std::vector<std::filesystem::path>& folders);

// Binds this thread and its descendants for good. Safe between vfork and exec.
bool obey_write_rules(int rules);

}  // namespace cushrink
