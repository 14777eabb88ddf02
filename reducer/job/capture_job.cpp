#include "reducer/job/capture_job.h"

#include "oracle/capture/application.h"
#include "oracle/capture/capture_folder.h"
#include "reducer/job/progress_reporter.h"
#include "support/errors.h"

namespace cushrink {

std::optional<fs::path> project_to_build(const JobOptions& options) {
  const Settings& settings = options.settings;
  const bool has_command = !settings.release.command.empty();
  if (options.inputs.empty()) {
    if (has_command) return settings.working_folder;
    if (settings.run_command.empty()) throw UsageError("give the command to watch with --run, or a project's folder");
    return {};
  }
  fs::path folder = fs::weakly_canonical(settings.working_folder / options.inputs.front());
  if (folder.filename() == "CMakeLists.txt") folder = folder.parent_path();
  if (options.inputs.size() == 1 && fs::is_directory(folder) && (has_command || fs::exists(folder / "CMakeLists.txt")))
    return folder;
  throw UsageError("only a CMake project's folder, or a folder with --build-release, can be built and watched");
}

capture::Capture capture_command(const JobOptions& given, const Listener& listener) {
  ProgressReporter reporter(listener);
  JobOptions options = given;
  options.settings = resolve(options.settings);
  const std::optional<fs::path> project = project_to_build(options);
  if (project) reporter.begin("building");
  capture::clear_capture_folder(options.folder, options.force);
  capture::Application application(options.settings, project);
  reporter.begin("watching");
  capture::Capture watched = application.record();
  reporter.begin("isolating");
  capture::write_capture(watched, options.folder);
  return capture::read_capture(options.folder);
}

}  // namespace cushrink
