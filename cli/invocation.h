#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reducer/batch/corpus.h"
#include "reducer/job/job.h"

namespace cushrink {

// What the command line asks for.
struct Invocation {
  enum class Verb { reduce, check, resume, status, minimize, replay, doctor, script, list_passes, task, capture };

  Verb verb = Verb::reduce;
  JobOptions job;  // Every verb but `script` takes its paths and settings from here.
  ScriptOptions script;
  CorpusOptions corpus;
  std::filesystem::path junit;
  std::filesystem::path task;
  std::optional<Slurm> slurm;
  std::optional<Seconds> time_limit;
  bool json = false;
  bool quiet = false;
};

// Takes the words after the program's name. Prints the help or the version, if asked, and then returns nothing.
// Throws UsageError.
std::optional<Invocation> parse_arguments(std::vector<std::string> words);

// "90", "90s", "1.5m", "1h30m", "2d". Nothing unless the text is one of that form, and more than zero.
std::optional<Seconds> parse_duration(const std::string& text);

}  // namespace cushrink
