#include "cli/options.h"

#include <CLI/CLI.hpp>

#include "passes/pass.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Verb = Invocation::Verb;
using Words = std::vector<std::string>;

CLI::Option* value(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                   const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(type)->take_last();
}

template <typename Text>
CLI::Option* text(CLI::App& app, const std::string& name, const std::string& type, const std::string& help, Text& to) {
  return value(app, name, type, help, [&to](const std::string& given) { to = given; });
}

// One value each time that the option is given.
CLI::Option* repeatable(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                        const std::function<void(const std::string&)>& take) {
  const auto take_each = [take](const Words& all) {
    std::ranges::for_each(all, take);
    return true;
  };
  return app.add_option(name, take_each, help + " (repeatable)")->type_name(type)->take_all();
}

auto append_to(Words& words) {
  return [&words](const std::string& word) { words.push_back(word); };
}

template <typename Time>
void duration(CLI::App& app, const std::string& name, const std::string& help, Time& to) {
  value(app, name, "DURATION", help, [name, &to](const std::string& given) {
    const std::optional<Seconds> time = parse_duration(given);
    if (!time) throw CLI::ValidationError(name, "'" + given + "' is not a duration such as 90s, 20m or 8h");
    to = *time;
  });
}

void paths(CLI::App& app, const std::string& name, const std::string& help, std::vector<std::filesystem::path>& to) {
  const auto take = [&to](const Words& all) { to.assign(all.begin(), all.end()); };
  app.add_option_function<Words>(name, take, help)->type_name("");
}

void jobs_option(CLI::App& app, const std::string& name, unsigned& jobs) {
  app.add_option(name, jobs, "Parallel jobs (default: the cores that this process may use)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""))
      ->take_last();
}

void running_options(CLI::App& app, Invocation& to, const std::string& jobs_name = "-j,--jobs") {
  jobs_option(app, jobs_name, to.job.settings.jobs);
  duration(app, "--time-limit", "Stop then with the best result so far: 90s, 20m, 8h", to.time_limit);
  app.add_flag("--json", to.json, "Print the result as JSON on standard output");
  app.add_flag("-q,--quiet", to.quiet, "Show no progress");
}

void output_options(CLI::App& app, Invocation& to, const std::string& help) {
  text(app, "-o,--output", "DIR", help, to.job.folder);
  app.add_flag("--force", to.job.force, "Replace an earlier result there");
}

void pass_options(CLI::App& app, Invocation& to) {
  repeatable(app, "--remove-pass", "NAME", "Leave out a pass of --list-passes", [&to](const std::string& name) {
    if (std::ranges::none_of(all_passes(), [&](const Pass* pass) { return pass->name() == name; })) {
      throw CLI::ValidationError("--remove-pass", "no pass is named '" + name + "'. See cushrink --list-passes.");
    }
    to.job.removed_passes.push_back(name);
  })->delimiter(',');
}

void finding_option(CLI::App& app, Invocation& to) {
  value(app, "--finding", "FILE:LINE", "Keep this finding, of the several that were listed",
        [&to](const std::string& place) {
          const std::string file = place.substr(0, place.rfind(':'));
          const std::optional<int> line = line_named(place, file);
          if (!line) throw CLI::ValidationError("--finding", "'" + place + "' is not a place such as kernel.cu:36");
          to.job.finding = Origin{file, *line};
        });
}

void toolchain_options(CLI::App& app, Settings& to) {
  app.option_defaults()->group("Toolchain");
  value(app, "--device", "auto|gpu|emulator", "Where programs run (default: the GPU if there is one)",
        [&to](const std::string& name) {
          to.device = name == "gpu"    ? DeviceChoice::gpu
                      : name == "auto" ? DeviceChoice::automatic
                                       : DeviceChoice::emulator;
        })
      ->check(CLI::IsMember({"auto", "gpu", "emulator"}).description(""));
  text(app, "--arch", "sm_NN", "The architecture (default: the GPU's, or sm_90)", to.architecture);
  value(app, "--nvcc", "PATH", "The compiler (default: from PATH, $CUDA_HOME or /usr/local/cuda)",
        [&to](const std::string& path) { to.debug.nvcc = to.release.nvcc = path; });
  text(app, "--debug-nvcc", "PATH", "The compiler of the debug build alone", to.debug.nvcc);
  text(app, "--release-nvcc", "PATH", "The compiler of the release build alone", to.release.nvcc);
}

void watching_options(CLI::App& app, Settings& to) {
  app.option_defaults()->group("Projects and watched commands");
  text(app, "--run", "COMMAND", "The shell command that runs it. With no INPUT, its kernels are watched.",
       to.run_command);
  text(app, "--build-release", "COMMAND", "The shell command that makes the release build", to.release.command);
  text(app, "--target", "NAME", "The executable of a CMake project that has several", to.target);
  repeatable(app, "--cmake-arg", "ARG", "For configuring a CMake project", append_to(to.cmake_arguments));
  text(app, "--kernel", "REGEX", "Look only at these kernels", to.kernel_pattern);
  text(app, "--fails-with", "REGEX", "The failure is a line of output that matches", to.failure_pattern);
  repeatable(app, "--arg", "A", "An argument of the program", append_to(to.arguments));
  text(app, "--stdin", "FILE", "The program's standard input (default: empty)", to.standard_input)
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
}

void program_options(CLI::App& app, Settings& to) {
  toolchain_options(app, to);
  watching_options(app, to);
  app.option_defaults()->group("The two builds");
  value(app, "--debug-flags", "FLAGS", "nvcc's flags for the debug build (default: -g -G -O0)",
        [&to](const std::string& flags) { to.debug.flags = shell_split(flags); });
  value(app, "--release-flags", "FLAGS", "nvcc's flags for the release build (default: -O3)",
        [&to](const std::string& flags) { to.release.flags = shell_split(flags); });
  text(app, "--build-debug", "COMMAND", "The shell command that makes the debug build", to.debug.command);

  app.option_defaults()->group("Comparing");
  repeatable(app, "--compare-file", "FILE", "Also compare a file that it writes", append_to(to.compared_files));
  repeatable(app, "--ignore", "REGEX", "Leave matching lines out of the comparison", append_to(to.ignored_patterns));
  app.add_option("--tolerance", to.tolerance, "Numbers within this relative distance are equal (default: 0)")
      ->type_name("X")
      ->check(CLI::Range(0.0, 1e9).description(""));
  value(app, "--reference", "debug|emulator", "What the release build is compared with (default: debug)",
        [&to](const std::string& name) { to.emulator_is_reference = name == "emulator"; })
      ->check(CLI::IsMember({"debug", "emulator"}).description(""));
}

void slurm_options(CLI::App& app, Invocation& to) {
  app.option_defaults()->group("Slurm");
  CLI::Option* slurm = app.add_flag_callback("--slurm", [&to] { to.slurm.emplace(); }, "Run under Slurm, and wait");
  repeatable(app, "--sbatch", "OPTIONS", "Options for sbatch", [&to](const std::string& options) {
    if (to.slurm) std::ranges::for_each(shell_split(options), append_to(to.slurm->sbatch_options));
  })->needs(slurm);
}

CLI::App& verb(CLI::App& parent, Invocation& to, Verb which, const std::string& name, const std::string& help) {
  return *parent.add_subcommand(name, help)->footer("")->callback([&to, which] { to.verb = which; });
}

void job_verbs(CLI::App& app, Invocation& to) {
  const std::string input_help = "Source files, a CMake project's folder, a compile_commands.json, or a capture";
  CLI::App& reduce = verb(app, to, Verb::reduce, "reduce", "Shrink a program and name its fault (the default verb)");
  reduce.footer(
      "Words after -- go to nvcc in both builds.\n\nExample:\n  cushrink reduce app.cu --arg 512 -- -Iinclude");
  paths(reduce, "INPUT", input_help, to.job.inputs);
  output_options(reduce, to, "Where results go (default: cushrink-out)");
  running_options(reduce, to);
  pass_options(reduce, to);
  finding_option(reduce, to);
  program_options(reduce, to.job.settings);
  slurm_options(reduce, to);

  CLI::App& check = verb(app, to, Verb::check, "check", "Say whether the builds differ, and why");
  check.footer("Words after -- go to nvcc in both builds.\n\nExample:\n  cushrink check app.cu --tolerance 1e-6");
  paths(check, "INPUT", input_help, to.job.inputs);
  output_options(check, to, "Write the reports there (default: write nothing)");
  running_options(check, to);
  finding_option(check, to);
  program_options(check, to.job.settings);

  CLI::App& capture = verb(app, to, Verb::capture, "capture", "Record a command's kernels, to reduce them anywhere");
  capture.footer("Example:\n  cushrink capture --run 'python test.py' -o bug && cushrink reduce bug");
  paths(capture, "PROJECT", "A folder to build first, with CMake or --build-release", to.job.inputs);
  output_options(capture, to, "Where the capture goes (default: cushrink-capture)");
  running_options(capture, to);
  toolchain_options(capture, to.job.settings);
  watching_options(capture, to.job.settings);

  CLI::App& resume = verb(app, to, Verb::resume, "resume", "Continue a stopped reduction");
  text(resume, "DIR", "", "The reduction's folder (default: cushrink-out)", to.job.folder)->multi_option_policy();
  running_options(resume, to);

  CLI::App& status = verb(app, to, Verb::status, "status", "Show a running, stopped or finished reduction");
  text(status, "DIR", "", "The reduction's folder (default: cushrink-out)", to.job.folder)->multi_option_policy();
  status.add_flag("--json", to.json, "Print the state as JSON");
}

void corpus_verbs(CLI::App& app, Invocation& to) {
  CLI::App& corpus = *app.add_subcommand("corpus", "Work on a folder of programs: minimize, replay");
  corpus.footer("")->require_subcommand(1);

  CLI::App& minimize = verb(corpus, to, Verb::minimize, "minimize", "Keep one smallest reproducer for each bug");
  minimize.alias("minimise")->footer("Example:\n  cushrink corpus minimize failures -o bugs --slurm --sbatch=--gpus=1");
  text(minimize, "DIR", "", "Holds .cu files and CMake projects", to.corpus.input)->multi_option_policy()->required();
  output_options(minimize, to, "Where results go (default: cushrink-out)");
  running_options(minimize, to);
  duration(minimize, "--program-time-limit", "The most time for one program (default: 20m)",
           to.corpus.program_time_limit);
  minimize.add_flag("--cover", to.corpus.cover, "Keep instead a smallest subset that has every PTX feature");
  pass_options(minimize, to);
  program_options(minimize, to.job.settings);
  slurm_options(minimize, to);

  CLI::App& replay = verb(corpus, to, Verb::replay, "replay", "Say which of the bugs the present toolkit still has");
  text(replay, "OUT", "", "What minimize wrote (default: cushrink-out)", to.job.folder)->multi_option_policy();
  text(replay, "--junit", "FILE", "Where the JUnit XML goes (default: OUT/replay.xml)", to.junit);
  running_options(replay, to);
  toolchain_options(replay, to.job.settings);
}

void script_verb(CLI::App& app, Invocation& to) {
  CLI::App& script = verb(app, to, Verb::script, "script", "Reduce under your own test, as C-Reduce and C-Vise do");
  script.footer("The word 'script' may be left out.\n\nExample:\n  cushrink ./still-crashes.sh kernel.cu");
  paths(script, "FILE", "The test (unless -c gives it), then the files to reduce in place", to.script.files);
  text(script, "-c,--commands", "COMMANDS", "Shell commands in place of a test. Exit 0 is interesting.",
       to.script.command);
  running_options(script, to, "-j,-n,--n,--jobs");
  duration(script, "--timeout", "For each run of the test (default: from its first run)", to.script.timeout);
  script.add_flag("--tidy", to.script.tidy, "Keep no FILE.orig");
  script.add_flag("--not-c", to.script.not_c, "Use only the passes that read any text");
  script.add_flag("--save-temps", to.script.save_temps, "Keep each run's folder");
  script.add_flag("--print-diff", to.script.print_diff, "Show each accepted step");
  script.add_option("--also-interesting", to.script.also_interesting, "Keep the files of runs that exit with this")
      ->type_name("STATUS");
  pass_options(script, to);
}

}  // namespace

void declare_verbs(CLI::App& app, Invocation& to) {
  job_verbs(app, to);
  corpus_verbs(app, to);
  script_verb(app, to);
  CLI::App& doctor = verb(app, to, Verb::doctor, "doctor", "Say what is installed, what is missing and what to do");
  text(doctor, "--nvcc", "PATH", "The compiler to look at", to.job.settings.release.nvcc);

  // What `corpus minimize` and --slurm run for each program.
  CLI::App& task = *verb(app, to, Verb::task, "task", "").group("");
  text(task, "FILE", "", "", to.task)->required();
  jobs_option(task, "-j", to.job.settings.jobs);
}

}  // namespace cushrink
