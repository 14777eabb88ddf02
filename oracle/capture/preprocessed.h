#pragma once

#include <map>
#include <optional>
#include <string>

#include "oracle/capture/cut_out.h"

namespace cushrink::capture {

// A unit as nvcc's preprocessor sees it for the device, with its macros left as they are written. Each header is there
// once, in the branches that count, but for those of the toolkit and the system, which stay as #include lines.
struct Preprocessed {
  Source source;
  std::map<std::string, fs::path> files;  // By the names that origins use.
};

// Nothing if the preprocessor fails.
std::optional<Preprocessed> preprocess(const TranslationUnit& from, const Settings& settings);

}  // namespace cushrink::capture
