#pragma once

#include <filesystem>
#include <string>

#include "reducer/batch/corpus.h"

namespace cushrink {

inline constexpr int corpus_format = 1;

// The texts of corpus.json and index.html.
std::string corpus_json(const Corpus& corpus);
std::string corpus_html(const Corpus& corpus);
// The terminal's last lines.
std::string corpus_summary(const Corpus& corpus, const std::filesystem::path& folder);

}  // namespace cushrink
