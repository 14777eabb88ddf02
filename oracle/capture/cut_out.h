#pragma once

#include <memory>
#include <optional>
#include <string>

#include "oracle/capture/capture.h"
#include "oracle/project/build.h"

namespace cushrink::capture {

struct TranslationUnit {
  Unit unit;
  std::optional<Source> text;  // The unit's file, with better origins.
  std::shared_ptr<const Sandbox> sandbox;
};

// The kernel and what it reaches, as a text that compiles with the toolkit alone. A library's headers are dropped if
// the kernel can do without them, and are inlined and sliced otherwise. Nothing if neither compiles.
std::optional<KernelText> cut_out(const std::string& kernel, const TranslationUnit& from, const Settings& settings);

}  // namespace cushrink::capture
