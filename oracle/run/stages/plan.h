#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/process.h"

namespace cushrink::compilation {

struct Step {
  std::string stage;  // "preprocessor", "cudafe++", "nvvm", "ptxas", "host", or the tool's name.
  std::string line;   // For the shell, with files relative to the folder that it runs in.
};

// The commands that nvcc would run. Running them ourselves shows which one fails, and saves the others.
struct Plan {
  // Has no steps if nvcc refuses the flags.
  static Plan of(const std::filesystem::path& nvcc, const std::vector<std::string>& flags,
                 const std::string& file_name);

  // Throws EnvironmentError if the step fails for want of memory or disk space.
  ProcessResult run_step(const Step& step, const std::filesystem::path& folder, Seconds time_limit) const;

  std::string file_name;
  std::map<std::string, std::string> environment;
  std::vector<Step> steps;
};

}  // namespace cushrink::compilation
