#pragma once

#include <memory>
#include <string>

#include "oracle/capture/capture.h"
#include "oracle/capture/nvrtc_origins.h"
#include "oracle/capture/provenance.h"
#include "oracle/run/sandbox.h"
#include "support/memo.h"

namespace cushrink::capture {

// Makes each kernel's text: its slice of its own translation unit, or else its PTX. Thread-safe.
class KernelTexts {
 public:
  // The sandbox is that of the project's build, if there was one.
  KernelTexts(Settings settings, std::shared_ptr<const Sandbox> sandbox);

  const KernelText& of(const std::string& kernel, const Provenance& from);

  // As opposed to a framework's own.
  bool is_users(const Provenance& from);

 private:
  const Originals& own_files();
  std::optional<KernelText> from_nvcc(const std::string& kernel, const NvccUnit& unit) const;
  std::optional<KernelText> from_nvrtc(const std::string& kernel, const NvrtcRun& run);
  KernelText from_ptx(const std::string& kernel, const Provenance& from) const;

  Settings settings_;
  std::shared_ptr<const Sandbox> sandbox_;
  Memo<std::pair<std::string, const Provenance*>, KernelText> texts_;
  Memo<int, Originals> own_files_;
};

}  // namespace cushrink::capture
