#include "reducer/job/intake.h"

#include <algorithm>

#include "oracle/capture/capture_folder.h"
#include "oracle/capture/ptx_text.h"
#include "oracle/diagnosis/diagnose.h"
#include "oracle/diagnosis/ptx_cause.h"
#include "oracle/project/build.h"
#include "oracle/project/cannot_join.h"
#include "oracle/project/definitions.h"
#include "reducer/job/capture_job.h"
#include "support/errors.h"
#include "support/parallel.h"
#include "support/text.h"

namespace cushrink {
namespace {

// Each candidate of a larger program would take nvcc minutes.
constexpr std::size_t most_joined_lines = 20'000;

void refuse_script(const fs::path& input) {
  if (input.extension() != ".py" && input.extension() != ".ipynb") return;
  const std::string command = shell_join({input.extension() == ".py" ? "python" : "ipython", input});
  throw UsageError(fmt::format("{} is Python. Let cushrink watch it run: {}", input.string(),
                               shell_join({"cushrink", "reduce", "--run", command})));
}

bool has_own_build(const JobOptions& options) {
  if (options.inputs.size() > 1) return false;
  if (options.inputs.empty()) return !options.settings.release.command.empty();
  const fs::path input = options.settings.working_folder / options.inputs.front();
  return input.filename() == "CMakeLists.txt" || fs::exists(input / "CMakeLists.txt") ||
         (fs::is_directory(input) && !options.settings.release.command.empty());
}

bool is_better_watched(const Input& joined) {
  const auto is_foreign = [](const auto& file) { return file.first.ends_with(".c") || file.first.starts_with("../"); };
  return std::ranges::any_of(joined.originals, is_foreign) || lines_of(joined.source.text()).size() > most_joined_lines;
}

// As a project whose build gives nvcc the files one by one. Nothing unless the inputs are several sources.
std::optional<JobOptions> built_apart(JobOptions options, const Settings& joined) {
  std::vector<std::string> words = nvcc_flags(joined, Side::release);
  std::size_t sources = 0;
  for (const fs::path& input : options.inputs) {
    const fs::path file = fs::weakly_canonical(joined.working_folder / input);
    if (!is_source_file(file)) continue;
    words.push_back("." / file.lexically_relative(joined.project_folder));
    ++sources;
  }
  if (sources < 2) return {};
  options.inputs = {joined.project_folder};
  options.settings.release.command = "nvcc -o cushrink-program " + shell_join(words);
  return options;
}

// The file takes the place of each kernel that it defines, and the others are left out.
void use_ptx(capture::Capture& captured, const fs::path& file, const Settings& settings) {
  const Source source = Source::load(settings.working_folder / file, file);
  std::erase_if(captured.kernels, [&](capture::CapturedKernel& kernel) {
    const capture::KernelText recorded = kernel.text();
    if (!capture::defines_kernel(source.text(), recorded.entry)) return true;
    capture::KernelText text = capture::ptx_text(source.text(), recorded.entry, settings.working_folder, file);
    text.originals.insert(text.originals.end(), recorded.originals.begin(), recorded.originals.end());
    if (recorded.is_ptx) std::tie(text.flags, text.ptxas) = std::tie(recorded.flags, recorded.ptxas);
    text.ptxas_version = recorded.ptxas_version;
    kernel.text = [text] { return text; };
    return false;
  });
  if (captured.kernels.empty())
    throw UsageError(fmt::format("{} defines no kernel of the capture. Its capture.json lists them.", file.string()));
}

Intake::Result with_cause(CapturedCase investigated, ProgressReporter& reporter) {
  const Examination& examination = investigated.found.examination;
  reporter.set_size_before(measure(examination.source.text()));
  for (const std::string& note : examination.notes) reporter.note(note);
  if (!examination.has_fault()) return {std::move(investigated), Cause{}};
  reporter.begin("diagnosing");
  Cause cause =
      start([&] { return investigated.ptx ? diagnose(*investigated.ptx) : diagnose(investigated.found); }).get();
  cause.evidence.insert(cause.evidence.end(), investigated.evidence.begin(), investigated.evidence.end());
  return {std::move(investigated), std::move(cause)};
}

OnStep steps_to(ProgressReporter& reporter) {
  return [&reporter](const std::string& step) { reporter.begin("isolating", step); };
}

}  // namespace

Intake::Intake(const JobOptions& options) : options_(options) {
  const Settings& settings = options.settings;
  std::ranges::for_each(options.inputs, refuse_script);
  const auto is_capture = [&](const fs::path& input) {
    return capture::is_capture_folder(settings.working_folder / input);
  };
  if (const auto folder = std::ranges::find_if(options.inputs, is_capture); folder != options.inputs.end()) {
    capture_ = capture::read_capture(settings.working_folder / *folder);
    if (options.inputs.size() == 1) return;
    const fs::path& other = options.inputs[folder == options.inputs.begin() ? 1 : 0];
    if (options.inputs.size() > 2 || other.extension() != ".ptx")
      throw UsageError("a capture goes alone, or with one .ptx file");
    use_ptx(*capture_, other, settings);
    return;
  }
  const bool has_one_build =
      !settings.release.command.empty() || (options.inputs.empty() && !settings.run_command.empty());
  if (has_one_build && settings.debug.command.empty()) {
    capture::require_device(settings, project_to_build(options).has_value());
    return;
  }
  try {
    joined_ = load_input(options.inputs, settings);
  } catch (const CannotJoin&) {
    if (!has_own_build(options)) throw;
  }
}

Intake::Result Intake::watch(ProgressReporter& reporter) const {
  Settings settings = options_.settings;
  const std::optional<fs::path> project = project_to_build(options_);
  settings.project_folder = project.value_or(settings.working_folder);
  if (project) reporter.begin("examining", "waiting for the project's own build");
  capture::Application application(settings, project);
  reporter.begin("examining", "watching the command");
  reporter.note(settings.on_gpu() ? "Running on the GPU." : "Running on the emulator.");
  return with_cause(investigate_capture(application.record(), settings, &application, steps_to(reporter)), reporter);
}

// A header may mean one thing in one file and another in the next.
std::optional<Intake::Result> Intake::watch_apart(ProgressReporter& reporter) const {
  const std::optional<JobOptions> apart = options_.finding ? std::nullopt : built_apart(options_, joined_->settings);
  if (!apart) return {};
  try {
    Result result = Intake(*apart).watch(reporter);
    const std::string note =
        "The files do not compile as one, so the release build was made from them apart, and watched.";
    reporter.note(result.investigated.found.examination.notes.emplace_back(note));
    return result;
  } catch (const UsageError&) {
    return {};
  }
}

Intake::Result Intake::from_capture(ProgressReporter& reporter) const {
  // A patch is made against files on disk, and the application may be far away.
  const ScratchFolder sources;
  for (const capture::CapturedKernel& kernel : capture_->kernels) {
    for (const auto& [name, source] : kernel.text().originals) {
      const fs::path file = fs::path(name).lexically_normal();
      if (file.is_absolute() || !file.has_filename() || *file.begin() == "..") continue;
      fs::create_directories((sources / file).parent_path());
      write_file(sources / file, source.text());
    }
  }
  Settings settings = options_.settings;
  settings.project_folder = sources.path();
  reporter.note(settings.on_gpu() ? "Running on the GPU." : "Running on the emulator.");
  Result result = with_cause(investigate_capture(*capture_, settings, nullptr, steps_to(reporter)), reporter);
  for (Fix& fix : result.cause->fixes) fix.folder.clear();
  return result;
}

Intake::Result Intake::investigate(ProgressReporter& reporter,
                                   const std::function<Case(const Input&)>& investigate_joined) {
  if (capture_) return from_capture(reporter);
  if (!joined_) return watch(reporter);
  std::optional<Result> watched;
  const bool watches_first = has_own_build(options_) && is_better_watched(*joined_);
  try {
    if (watches_first) watched = watch(reporter);
    if (watched && watched->investigated.found.has_fault()) return std::move(*watched);
  } catch (const UsageError& error) {
    // The compiler may have crashed, or the fault may lie in a program with no kernel.
    reporter.note(
        fmt::format("The project could not be watched, so its sources are joined: {}", lines_of(error.what()).front()));
  }
  try {
    return {{.found = investigate_joined(*joined_), .originals = joined_->originals}};
  } catch (const UsageError& error) {
    if (watched) return std::move(*watched);
    if (has_own_build(options_) && !watches_first && !options_.finding) return watch(reporter);
    if (std::optional<Result> apart =
            dynamic_cast<const NeitherBuildCompiles*>(&error) != nullptr ? watch_apart(reporter) : std::nullopt)
      return std::move(*apart);
    if (defines_main(joined_->source.text()) || !contains_any(error.what(), {"`main'", "symbol: main"})) throw;
  }
  throw UsageError(
      "the program has no main, so nothing launches its kernels. Add the file that has main, or let cushrink watch the "
      "command that launches them: cushrink reduce --run COMMAND");
}

}  // namespace cushrink
