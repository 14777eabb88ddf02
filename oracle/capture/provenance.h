#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracle/capture/protocol.h"
#include "oracle/toolchain/settings.h"
#include "support/files.h"

namespace cushrink::capture {

// One file that nvcc compiled.
struct NvccUnit {
  fs::path folder;
  std::vector<std::string> words;  // Without nvcc itself, and with options files read.
  fs::path file;
};

// Where a module's code came from. It has a unit, an NVRTC program, or only PTX.
struct Provenance {
  std::optional<NvccUnit> unit;
  std::optional<NvrtcRun> nvrtc;
  std::string ptx;  // Empty for a unit that was built before it was watched.
  fs::path ptxas;   // Empty unless the application ran it.
  std::vector<std::string> ptxas_words;
  std::set<std::string> symbols;  // Its kernels and variables are among them.
};

// Collects what compilers are seen to do, and says where a kernel came from. References stay valid.
class Provenances {
 public:
  explicit Provenances(Settings settings) : settings_(std::move(settings)) {}

  void add(const ToolRun& run);
  void add(NvrtcRun run);

  // Null if the kernel has neither source nor PTX that we can reach.
  const Provenance* find(const Sighting& sighting);

  // Of each file that nvcc was seen to compile.
  std::vector<const Provenance*> built_units() const;

 private:
  const Provenance& keep(Provenance provenance);
  void add_ptxas(const ToolRun& run);
  const Provenance* find_by_name(const std::string& kernel) const;
  void learn_of(const fs::path& binary);
  void read_embedded_ptx(const fs::path& binary);

  Settings settings_;
  std::deque<Provenance> all_;
  std::map<std::uint64_t, const Provenance*> by_image_;
  std::vector<const Provenance*> by_name_;  // Linked into a binary, so that only a symbol leads to them.
  std::map<int, ToolRun> nvcc_runs_;
  std::set<fs::path> searched_;
};

// Whether the path belongs to a package or to the system, and not to the user's own work.
bool is_installed(const fs::path& path);

}  // namespace cushrink::capture
