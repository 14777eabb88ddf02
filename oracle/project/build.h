#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oracle/run/sandbox.h"
#include "oracle/toolchain/both.h"

namespace cushrink {

// One source file, and what its compile command says that matters once all files are one.
struct Unit {
  fs::path file;
  std::vector<fs::path> include_folders;
  std::vector<fs::path> first_includes;    // From -include.
  std::vector<std::string> definitions;    // "NAME" or "NAME=VALUE".
  std::vector<std::string> flags;          // For nvcc, one word each: "-std=c++17", "-Xptxas=-O1".
  std::vector<fs::path> system_folders;    // From -isystem.
  std::vector<std::string> architectures;  // "sm_90a", "compute_80".
};

// How one configuration of a project makes its executable.
struct Build {
  std::vector<Unit> units;
  std::vector<std::string> libraries;      // As nvcc's flags.
  fs::path executable;                     // Known only of a build that was run.
  std::shared_ptr<const Sandbox> sandbox;  // Where it was run or configured, so that generated files are still there.
};

// A command of nvcc or of a host compiler.
struct CompileCommand {
  Unit unit;  // Without a file.
  std::vector<fs::path> inputs;
  std::vector<std::string> libraries;
  fs::path output;
  bool links = true;
  fs::path output_folder;  // Of what it makes without naming it.
};

// `words` leave out the compiler, and relative paths start at `folder`. Options that do not change the program, such
// as warnings, are dropped. Throws UsageError if an options file is missing.
CompileCommand parse_compile_command(std::vector<std::string> words, const fs::path& folder, bool for_nvcc);

bool is_source_file(const fs::path& path);
bool is_nvcc(const std::string& compiler);

// Tools such as `find` look past the recorder, so the folder is copied ahead. What is left out comes when it is opened.
void copy_ahead(const fs::path& folder, const Sandbox& sandbox);

// These throw UsageError.
Both<Build> read_cmake_project(const fs::path& folder, const Settings& settings);
Build read_compilation_database(const fs::path& file, const Settings& settings);
Both<Build> watch_build_commands(const fs::path& folder, const Settings& settings);

}  // namespace cushrink
