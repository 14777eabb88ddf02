#pragma once

#include "oracle/capture/capture.h"

// A capture on disk: capture.json lists the kernels, and each kernel's text and each launch has a sealed file.
namespace cushrink::capture {

bool is_capture_folder(const fs::path& path);

// Makes the folder ready for a capture. Throws UsageError if it holds one already, unless `force` is set.
void clear_capture_folder(const fs::path& folder, bool force);

void write_capture(const Capture& capture, const fs::path& folder);

// Checks every file first. Throws UsageError if one is damaged, or if the folder is of another format.
Capture read_capture(const fs::path& folder);

}  // namespace cushrink::capture
