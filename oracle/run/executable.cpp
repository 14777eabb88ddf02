#include "oracle/run/executable.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <regex>
#include <utility>

#include "emulator/runtime/protocol.h"
#include "oracle/run/user_names.h"
#include "oracle/toolchain/both.h"
#include "oracle/toolchain/gpu_stand_in.h"
#include "oracle/toolchain/nvcc_options.h"
#include "oracle/toolchain/toolkit.h"
#include "source/clang_builds.h"
#include "support/errors.h"
#include "support/janitor.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;

// Ours are added in its place.
void drop_runtime_choice(Words& flags) {
  flags = without_flags(flags, {"--cudart", "--library=cudart_static"});
  std::erase_if(flags, [](const std::string& flag) { return flag.ends_with("/libcudart_static.a"); });
}

fs::path kept_ptx(const fs::path& folder, const std::string& architecture) {
  fs::path best;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() != ".ptx") continue;
    if (entry.path().stem().string().ends_with(architecture.substr(2))) return entry.path();
    best = std::max(best, entry.path());
  }
  return best;
}

bool says_any(const ProcessResult& compiler, std::initializer_list<std::string_view> phrases) {
  const std::string text = compiler.err + compiler.out;
  return std::ranges::any_of(own_words(text), [&](std::string_view line) { return contains_any(line, phrases); });
}

// Nothing else is used again, and a search builds thousands.
void remove_intermediates(const Executable& built) {
  for (const auto& entry : fs::directory_iterator(built.folder->path())) {
    if (entry.path() != built.program && entry.path() != built.ptx) fs::remove_all(entry.path());
  }
}

// Whether any code but the source's own and the runtime goes into the program.
bool links_more(const Words& flags) {
  const auto brings_code = [](const NvccFlag& flag) {
    return flag.is("--library") || flag.is("--linker-options") || flag.is("--relocatable-device-code") ||
           flag.is("--dlink-time-opt") || !flag.option;
  };
  return std::ranges::any_of(parse_flags(flags), brings_code) ||
         std::ranges::any_of(flags, [](const std::string& flag) { return contains_any(flag, {"lto_"}); });
}

void take_program(Executable& built) {
  using namespace std::string_view_literals;
  built.program = *built.folder / "program";
  built.prints_on_device = !built.ptx.empty() && contains_any(read_file(built.ptx), {"vprintf"});
  built.reads_clock = contains_any(read_file(built.program), {"_clock3nowEv", "clock_gettime", "gettimeofday", "clock@",
                                                              "cudaEventElapsedTime", "_wtime", "Wtime", "\0time@"sv});
}

}  // namespace

std::vector<std::string_view> own_words(std::string_view compiler_output) {
  static const std::regex diagnostic(R"([:;] (fatal error|error|warning|note|remark)( #[-0-9D]+)? *: (?!Internal))");
  std::vector<std::string_view> lines;
  for (std::string_view line : lines_of(compiler_output)) {
    if (line.starts_with(' ') || line.starts_with("ptxas info")) continue;  // Echoed source, and functions' names.
    line = line.substr(0, 1000);
    if (std::cmatch label; std::regex_search(line.begin(), line.end(), label, diagnostic))
      line = line.substr(0, label.position());
    lines.push_back(line.starts_with("nvcc") ? line : line.substr(0, line.find_first_of("\"'`")));
  }
  return lines;
}

void refuse_broken_machine(const ProcessResult& compiler) {
  if (compiler.succeeded() || compiler.end == ProcessResult::End::time_limit) return;
  // Some stages say nothing of a full disk, or crash on it.
  constexpr std::uintmax_t least_room = 1 << 20;
  if (std::error_code ignored; fs::space(janitor().scratch_root, ignored).available < least_room) {
    throw EnvironmentError(fmt::format("nvcc has no space left in {}. Free some, or set TMPDIR to another folder.",
                                       janitor().scratch_root.parent_path().string()));
  }
  const bool killed = compiler.end == ProcessResult::End::signalled && compiler.code == SIGKILL;
  if (killed || says_any(compiler, {"No space left on device", "Disk quota exceeded", "Killed", "signal 9 ",
                                    "Cannot allocate memory", "Failed to preprocess host compiler properties"})) {
    throw EnvironmentError("nvcc could not work on this machine. Check its memory, $TMPDIR and the host compiler.\n" +
                           compiler.err);
  }
}

std::string file_name_for(const Source& source) {
  const std::vector<Origin> origins = source.origins({0, static_cast<std::uint32_t>(source.text().size())});
  const fs::path suffix = origins.empty() ? fs::path() : fs::path(origins.front().file).extension();
  if (suffix == ".ptx") return "program.ptx";
  return suffix == ".cup" || suffix == ".ii" || suffix == ".i" ? "program.cup" : "program.cu";
}

Executable build_executable(const Source& source, const Settings& settings, Side side, Seconds time_limit,
                            const std::function<bool(Seconds so_far)>& is_overdue) {
  Executable built{std::make_shared<const ScratchFolder>()};
  const ScratchFolder& folder = *built.folder;
  const fs::path name = file_name_for(source);
  write_file(folder / name, source.text());

  Words flags = nvcc_flags(settings, side);
  bool links = without_role(flags, NvccOption::Role::phase) == flags;
  if (name.extension() != ".cu" && std::exchange(links, false)) flags.emplace_back("-cubin");
  const fs::path& nvcc = settings.build(side).nvcc;
  built.command = {settings.debug.nvcc == settings.release.nvcc ? "nvcc" : nvcc.string()};
  built.command.insert(built.command.end(), flags.begin(), flags.end());
  built.command.insert(built.command.end(), {"repro" + name.extension().string(), "-o", std::string(side_name(side))});

  drop_runtime_choice(flags);
  Words arguments{nvcc, name, "-o", "program", "--keep", "-cudart=shared", "-Xptxas=-v", "-Xcompiler=-Wuninitialized"};
  if (!has_flag(flags, {"--device-debug", "--generate-line-info"})) arguments.emplace_back("-lineinfo");
  // A stream race and a refusal name the host's lines.
  if (!has_flag(flags, {"--debug"})) arguments.emplace_back("-Xcompiler=-g1");
  // It would only add an empty cubin, which doubles the time to disassemble.
  if (links && !links_more(flags)) arguments.emplace_back("--no-device-link");
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  built.compiler = run({.arguments = arguments,
                        .folder = folder.path(),
                        .environment = {{"LC_ALL", "C"}, {"SOURCE_DATE_EPOCH", std::to_string(protocol::pinned_time)}},
                        .time_limit = time_limit,
                        .is_overdue = is_overdue,
                        .output_limit = 256 << 20});
  refuse_broken_machine(built.compiler);

  built.ptx = kept_ptx(folder.path(), settings.architecture);
  if (built.compiled() && links) take_program(built);
  built.has_one_stream = !built.program.empty() && !links_more(flags) && !contains_any(source.text(), {"PerThread"}) &&
                         !contains_any(read_file(built.program), {"StreamCreate", "_ptsz", "cudaGraph", "dlopen"});
  remove_intermediates(built);
  if (has_gpu_stand_in() && !built.ptx.empty()) {
    built.stand_in_ptx = folder / "stand-in.ptx";
    write_file(built.stand_in_ptx, assembled_by_stand_in(read_file(built.ptx), flags));
  }
  built.ptxas_log = folder / "ptxas.log";
  write_file(built.ptxas_log, built.compiler.err + built.compiler.out);
  return built;
}

Executable build_likeness(const Source& source, const Settings& settings, Side side, Seconds time_limit) {
  Executable built{std::make_shared<const ScratchFolder>()};
  const ScratchFolder& folder = *built.folder;
  const std::string name = file_name_for(source);
  const Dialect dialect = dialect_of(settings, side);
  const auto object = compile_host_code(source.text(), name, dialect, side == Side::release);
  const auto ptx = object ? compile_device_code(source.text(), name, dialect) : std::nullopt;
  if (!ptx) return {.compiler = {.code = 1, .err = "Clang refuses it"}};
  write_file(folder / "program.o", *object);
  write_file(built.ptx = folder / "program.ptx", *ptx);
  write_file(built.ptxas_log = folder / "ptxas.log", "");
  built.command = nvcc_flags(settings, side);
  drop_runtime_choice(built.command);
  built.command.insert(built.command.begin(),
                       {settings.build(side).nvcc, "program.o", "-o", "program", "-cudart=shared", "--no-device-link"});
  built.compiler = run({.arguments = built.command, .folder = folder.path(), .time_limit = time_limit});
  refuse_broken_machine(built.compiler);
  if (built.compiled()) take_program(built);
  return built;
}

bool compiler_crashed(const ProcessResult& compiler) {
  if (compiler.succeeded()) return false;
  return compiler.end != ProcessResult::End::exited || compiler.code == 128 + SIGSEGV ||
         compiler.code == 128 + SIGABRT ||
         says_any(compiler, {"Segmentation fault", "died due to signal", "Aborted", "nternal error", "LLVM ERROR",
                             "nternal compiler error", "Internal Compiler Error", "Floating point exception"});
}

std::string compiler_message(const Executable& executable, const Source& source) {
  const std::string said = executable.compiler.err + executable.compiler.out;
  const std::string name = file_name_for(source);
  std::string message;
  for (const std::string_view line : lines_of(said)) {
    if (line.starts_with("ptxas info") || contains_any(line, {"bytes stack frame"})) continue;
    message.append(line) += '\n';
  }
  return with_user_names(message, name, source);
}

std::set<std::string> alarming_warnings(std::string_view compiler_output) {
  std::set<std::string> warnings;
  for (const std::string_view line : lines_of(compiler_output)) {
    const std::size_t start = line.find("warning");
    if (start == std::string_view::npos || line.starts_with(' ')) continue;
    if (contains_any(line, {"#940-D", "#117-D", "-Wreturn-type"})) warnings.emplace("a missing return");
    if (!contains_any(line, {"#549-D", "uninitialized"})) continue;
    const std::size_t quote = line.find_first_of("\"'", start) + 1;
    warnings.insert(fmt::format("an uninitialised {}", line.substr(quote, line.find_first_of("\"'", quote) - quote)));
  }
  return warnings;
}

std::string disassemble(const Executable& executable, const Settings& settings, Side side) {
  const auto cuobjdump = toolkit(settings.build(side).nvcc).tool("cuobjdump");
  if (!cuobjdump || executable.program.empty()) return {};
  const ProcessResult listing = run({.arguments = {*cuobjdump, "-sass", executable.program}, .time_limit = Seconds(5)});
  return listing.succeeded() ? listing.out : std::string();
}

}  // namespace cushrink
