#pragma once

#include <string>

#include "report/report.h"

namespace cushrink::html {

// Numbered lines. Those that came from a faulty line are marked.
std::string reproducer_listing(const Report& report);

// Each original file with its surviving and faulty lines marked. In a long file only their surroundings are shown.
std::string original_listings(const Report& report);

// Tokens against time, as SVG. Nothing without a history.
std::string size_chart(const Report& report);

}  // namespace cushrink::html
