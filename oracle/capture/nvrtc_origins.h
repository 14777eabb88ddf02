#pragma once

#include <string>
#include <utility>
#include <vector>

#include "source/source.h"
#include "support/files.h"

namespace cushrink::capture {

using Originals = std::vector<std::pair<std::string, Source>>;

// The sources and scripts in a folder, nearest first, by their paths from it. Environments and builds are left out.
Originals read_own_files(const fs::path& folder);

// NVRTC is given a text and no file. This gives the text the origins of the longest run of its lines that one of the
// files holds, as a file of its own or as a string, and returns that file. Null if none holds its kernel.
const Originals::value_type* trace_to_file(Source& text, const Originals& files);

}  // namespace cushrink::capture
