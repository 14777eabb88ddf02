#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "oracle/diagnosis/cause.h"
#include "oracle/run/examination.h"
#include "source/source.h"
#include "source/tokens.h"

namespace cushrink {

inline constexpr const char* twin_name = "fixed.cu";

// What a job found and did.
struct Report {
  struct Machine {
    std::string device;  // "gpu" or "emulator". Empty in the C-Reduce form.
    std::string architecture;
    std::string gpu;
    std::string driver;
    std::string debug_nvcc;  // Versions.
    std::string release_nvcc;
    std::string system;
  };
  struct Candidates {
    std::size_t proposed = 0;
    std::size_t built = 0;
    std::size_t run = 0;
    std::size_t accepted = 0;
  };
  struct PassRecord {
    std::string name;
    std::size_t tries = 0;
    std::size_t successes = 0;
    long tokens_gained = 0;
    double seconds = 0;
  };
  struct Step {
    double seconds = 0;
    std::size_t tokens = 0;
  };

  // From report_on().
  Machine machine;
  Divergence divergence;
  Behaviour debug;  // Of the original.
  Behaviour release;
  std::vector<std::string> notes;
  Size before;
  std::string run_arguments;  // For a shell, with the redirection of standard input.

  std::vector<std::string> inputs;
  std::vector<std::pair<std::string, Source>> originals;  // As in oracle/project/input.h.
  Cause cause;
  std::vector<Finding> findings;  // All that the checker found, the cause's first.
  Size after;
  double seconds = 0;
  bool finished = false;

  // Of a reduction only.
  std::optional<Source> reproducer;          // Without the header comment.
  std::optional<Source> twin;                // The same with the fault cured.
  std::map<std::string, std::string> files;  // That lie beside it, by name.
  bool reproducer_takes_input = false;
  Behaviour reproducer_debug;  // report_on() gives the compiler and its flags, describe_reproducer() the rest.
  Behaviour reproducer_release;
  std::string contrast;  // How a race shows, where these two may agree.
  bool verified = false;
  std::string subject;
  std::vector<std::string> guards;
  Candidates candidates;
  std::vector<PassRecord> passes;
  std::vector<Step> history;

  bool has_fault() const { return divergence.kind != Divergence::Kind::none || cause.finding.has_value(); }
  // "repro.cu", or "repro.ptx" and the like for such an input.
  std::string reproducer_name = "repro.cu";
};

// Starts a report: the machine, the divergence, both builds' behaviour, the notes, and the size before and after.
Report report_on(const Examination& examination);
void set_reproducer_commands(Report& report, const Settings& settings);

// Takes the reproducer's outputs and code from its verification. `verified` is the caller's to set.
void describe_reproducer(Report& report, const Both<Behaviour>& builds);

// The reproducer under a comment with the verdict, its two build commands and, once described, both outputs.
std::string reproducer_file(const Report& report);

// Replaces the reproducer, fixed.cu and the files beside them, each atomically.
void write_reproducer_files(const Report& report, const std::filesystem::path& folder);

// Replaces report.json, report.md, report.html, the reproducer and fix.patch (the first fix), each atomically.
void write_reports(const Report& report, const std::filesystem::path& folder);

// The text of report.json.
std::string json_report(const Report& report);
std::string markdown_report(const Report& report);
std::string html_report(const Report& report);
// The terminal's last lines. `folder` is empty if nothing was written.
std::string terminal_summary(const Report& report, const std::filesystem::path& folder);

// All of a report, for a checkpoint. Text need not be UTF-8, so store it in a binary form such as CBOR.
void to_json(nlohmann::json& json, const Report& report);
void from_json(const nlohmann::json& json, Report& report);

}  // namespace cushrink
