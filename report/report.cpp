#include "report/report.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include "oracle/toolchain/toolkit.h"
#include "support/files.h"

namespace cushrink {
namespace {

std::string system_name() {
  utsname system{};
  ::uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

Report::Machine machine_of(const Settings& settings) {
  const Gpu gpu = settings.on_gpu() ? gpus().front() : Gpu{};
  return {.device = settings.on_gpu() ? "gpu" : "emulator",
          .architecture = settings.architecture,
          .gpu = gpu.name,
          .driver = gpu.driver,
          .debug_nvcc = toolkit(settings.debug.nvcc).version,
          .release_nvcc = toolkit(settings.release.nvcc).version,
          .system = system_name()};
}

std::vector<std::string> compiler_and_flags(const Settings& settings, Side side) {
  std::vector<std::string> words = nvcc_flags(settings, side);
  const fs::path& compiler = settings.build(side).nvcc;
  const bool is_plain =
      settings.debug.nvcc == settings.release.nvcc && !compiler.filename().string().starts_with("ptxas");
  words.insert(words.begin(), is_plain ? "nvcc" : compiler);
  return words;
}

std::string run_arguments(const Settings& settings) {
  std::string text = shell_join(settings.arguments);
  if (settings.standard_input) text += (text.empty() ? "< " : " < ") + shell_join({*settings.standard_input});
  return text;
}

void take_all_but_command(Behaviour& behaviour, Behaviour from) {
  from.command = std::move(behaviour.command);
  behaviour = std::move(from);
}

}  // namespace

Report report_on(const Examination& examination) {
  const Settings& settings = examination.settings;
  const Size size = measure(examination.source.text());
  Report report{.machine = machine_of(settings),
                .divergence = examination.divergence,
                .debug = examination.debug,
                .release = examination.release,
                .notes = examination.notes,
                .before = size,
                .run_arguments = run_arguments(settings),
                .findings = examination.findings,
                .after = size};
  set_reproducer_commands(report, settings);
  return report;
}

void set_reproducer_commands(Report& report, const Settings& settings) {
  report.reproducer_debug.command = compiler_and_flags(settings, Side::debug);
  report.reproducer_release.command = compiler_and_flags(settings, Side::release);
}

void describe_reproducer(Report& report, const Both<Behaviour>& builds) {
  take_all_but_command(report.reproducer_debug, builds.debug);
  take_all_but_command(report.reproducer_release, builds.release);
}

void write_reproducer_files(const Report& report, const fs::path& folder) {
  for (const auto& [name, bytes] : report.files) replace_file(folder / name, bytes);
  if (!report.files.contains("repro.data")) fs::remove(folder / "repro.data");
  if (report.twin) {
    replace_file(folder / twin_name, report.twin->text());
  } else {
    fs::remove(folder / twin_name);
  }
  replace_file(folder / report.reproducer_name, reproducer_file(report));
}

void write_reports(const Report& report, const fs::path& folder) {
  if (report.reproducer) write_reproducer_files(report, folder);
  if (report.cause.fixes.empty()) {
    fs::remove(folder / "fix.patch");
  } else {
    replace_file(folder / "fix.patch", report.cause.fixes.front().patch);
  }
  replace_file(folder / "report.md", markdown_report(report));
  replace_file(folder / "report.html", html_report(report));
  replace_file(folder / "report.json", json_report(report));
}

}  // namespace cushrink
