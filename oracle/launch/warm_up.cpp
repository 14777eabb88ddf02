#include "oracle/launch/warm_up.h"

#include "oracle/launch/messages.h"
#include "source/clang_builds.h"
#include "source/slice.h"
#include "source/syntax.h"

namespace cushrink::launch {

std::vector<Task<void>> warm_up(const Source& program, LaunchWorkers& workers) {
  const Settings& settings = workers.settings();
  // The examination's two builds and its sanitizer.
  constexpr unsigned busy_cores = 3;
  const Dialect dialect = dialect_of(settings);
  const std::string kernel = "__global__ void kernel() {}\n";
  std::vector<Task<void>> requests;
  for (unsigned i = 0; busy_cores + i < settings.jobs && i < 2 * busy_cores + 1; i++) {
    requests.push_back(start([=] {
      if (i == 0) slice_kernel(program, dialect_of(settings, Side::debug), "");
      if (i % 2 == 1) compile_sanitized(kernel, candidate_file_name, dialect_of(settings, Side::debug));
      if (i > 0 && i % 2 == 0) parse(Source(kernel), dialect);
    }));
  }
  // Last, as they are short.
  for (unsigned i = 0; 3 * busy_cores + i < settings.jobs && workers.has_nvrtc(); i++)
    requests.push_back(
        start([=, &workers] { workers.compile(Compiler::minimal_nvrtc, kernel, "", {Side::release, true}); }));
  return requests;
}

}  // namespace cushrink::launch
