#include "oracle/subjects/ptx/ptx_subject.h"

#include <mutex>

#include "oracle/capture/launch_file.h"
#include "oracle/run/run.h"
#include "oracle/subjects/ptx/ptx_data.h"
#include "oracle/subjects/ptx/ptx_host.h"
#include "oracle/subjects/ptx/ptx_source.h"
#include "oracle/toolchain/gpu_stand_in.h"
#include "source/tokens.h"
#include "support/stored.h"

namespace cushrink::ptx {

CUSHRINK_STORED(Assembler, ptxas, version, architecture, flags)

namespace {

using launch::Difference;

constexpr const char* host_name = "repro.cu";
constexpr std::size_t most_tokens_without_pause = 600;
constexpr Seconds host_time_limit{120};

std::shared_ptr<CudaSubject> make_subject(PtxLaunch examined, bool is_last);

class PtxSubject final : public CudaSubject {
 public:
  PtxSubject(PtxLaunch examined, bool is_last) : it_(std::move(examined)), is_last_(is_last) {}

  std::string name() const override { return "ptx"; }

  Verdict judge(const Source& candidate) override {
    const std::optional<NamedLaunch> named = fitted_to(candidate, it_.named);
    if (!named) return {Verdict::Kind::not_built, "it has another kernel or other parameters"};
    PtxKernel kernel = kernel_of(candidate);
    return ptx::judge(it_.fault, kernel, named->launch);
  }

  Verdict guard(const Source& candidate) override {
    const Launch launch = fitted_to(candidate, it_.named).value().launch;
    PtxKernel kernel = kernel_of(candidate);
    Verdict verdict = ptx::guard(it_.fault, kernel, launch);
    if (verdict.interesting()) difference_of(candidate, launch);
    return verdict;
  }

  std::vector<std::string> guards() const override {
    const PtxFault& fault = it_.fault;
    if (fault.finding)
      return {"the checker has the same finding", "the checker has no new finding", "ptxas accepts it"};
    std::vector<std::string> phrases{"the builds differ in the same way, every time",
                                     fault.by_fusing ? "they agree if no product is fused" : "no product is fused"};
    if (fault.checked) phrases.emplace_back("the checker finds nothing");
    if (fault.witnessed)
      phrases.push_back(fmt::format("the emulator's result is the {} build's", side_name(*fault.witnessed)));
    return phrases;
  }

  nlohmann::json identity() const override {
    return {{"subject", name()},
            {"assembler", it_.assembler},
            {"launch", capture::stored_launch(it_.named.launch)},
            {"only_blocks", it_.named.launch.only_blocks},
            {"names", it_.named.names},
            {"fault", it_.fault},
            {"is_last", is_last_}};
  }

  Reproducer reproducer_of(const Source& candidate) override {
    const Launch launch = fitted_to(candidate, it_.named).value().launch;
    HostProgram host = write_host_program(launch, difference_of(candidate, launch));
    Reproducer reproducer{.source = candidate, .files = {{host_name, std::move(host.text)}}};
    if (!host.data.empty()) reproducer.files[host_data_name] = std::move(host.data);
    return reproducer;
  }

  // Each build's compiler is ptxas.
  Settings settings_for(const Source& reproducer) const override {
    Settings settings = it_.workers->settings();
    settings.common_flags.clear();
    for (const Side side : both_sides) {
      const std::vector<std::string> words = command_for(reproducer, side);
      (side == Side::debug ? settings.debug : settings.release) = {words.front(), {words.begin() + 1, words.end()}};
    }
    return settings;
  }

  Verification verify(const Reproducer& reproducer) override {
    Verification verification;
    Verdict verdict = judge(reproducer.source);
    if (verdict.interesting()) verdict = guard(reproducer.source);
    if (!verdict.interesting()) return {.objection = "it lost the fault. " + verdict.reason};
    const ScratchFolder folder;
    for (const auto& [file, bytes] : reproducer.files) write_file(folder / file, bytes);
    write_file(folder / "repro.ptx", reproducer.source.text());
    const auto run_here = [&](std::vector<std::string> words) {
      return Run{.process =
                     run({.arguments = std::move(words), .folder = folder.path(), .time_limit = host_time_limit})};
    };
    const Settings& settings = it_.workers->settings();
    if (const Run built = run_here({settings.release.nvcc, host_name, "-lcuda", "-o", "repro"});
        !built.process.succeeded())
      return {.objection = "its host program does not build: " + built.process.err};
    if (!settings.on_gpu() || has_gpu_stand_in()) {
      verification.notes.emplace_back("The host program needs a GPU, so it was built and not run.");
      return verification;
    }
    for (const Side side : both_sides) {
      std::vector<std::string> words = command_for(reproducer.source, side);
      words.insert(words.end(), {"repro.ptx", "-o", "repro.cubin"});
      run_here(words);
      const Run ran = run_here({folder / "repro", "repro.cubin"});
      verification.builds[side] = {.output = ran.process.out, .ending = ran.ending(), .ptx = reproducer.source.text()};
    }
    const auto& [debug, release] = verification.builds;
    if (!it_.fault.finding && debug.output == release.output && debug.ending == release.ending)
      verification.objection = "its host program prints the same for both builds";
    return verification;
  }

  // Data goes cheaply once the code that reads it has gone.
  std::size_t goal(std::size_t tokens) const override { return tokens > most_tokens_without_pause ? tokens / 3 : 0; }

  std::optional<Start> next(const Source& best) override {
    if (is_last_) return {};
    PtxLaunch less = it_;
    less.source = best;
    less.named = fitted_to(best, it_.named).value();
    const bool has_moved =
        shrink_launch(less, shrink_shape) || token_hash(best.text()) != token_hash(it_.source.text());
    if (!has_moved) shrink_launch(less, shrink_contents);
    return Start{make_subject(std::move(less), !has_moved), best};
  }

  // Returns whether the launch changed. A smaller one may be within the emulator's reach for the first time.
  static bool shrink_launch(PtxLaunch& it, void (*shrink)(const LaunchTest&, Launch&, unsigned)) {
    PtxKernel kernel(*it.workers, it.assembler, it.source);
    Launch launch = it.named.launch;
    shrink([&](const Launch& less) { return ptx::judge(it.fault, kernel, less).interesting(); }, launch,
           it.workers->settings().jobs);
    if (!ptx::guard(it.fault, kernel, launch).interesting()) return false;
    const bool has_changed = capture::stored_launch(launch) != capture::stored_launch(it.named.launch);
    it.named.launch = launch;
    if (it.fault.finding || it.fault.by_fusing) return has_changed;
    if (PtxFault again = learn_fault(kernel, launch); again.is_miscompile() && launch.grid == it.named.launch.grid)
      it.fault = std::move(again);
    return has_changed;
  }

 private:
  PtxKernel kernel_of(const Source& candidate) const { return {*it_.workers, it_.assembler, candidate}; }

  std::vector<std::string> command_for(const Source& reproducer, Side side) const {
    return it_.assembler.command(side, !it_.fault.by_fusing && kernel_of(reproducer).has_fusible_product());
  }

  const std::optional<Difference>& difference_of(const Source& candidate, const Launch& launch) {
    return differences_.get(token_hash(candidate.text()), [&]() -> std::optional<Difference> {
      if (!it_.fault.symptom.is_of_values() || it_.fault.finding) return {};
      PtxKernel kernel = kernel_of(candidate);
      const Both<launch::Outcome> runs = run_builds(it_.fault, kernel, launch);
      if (runs.debug.buffers.size() != runs.release.buffers.size()) return {};
      return launch::first_difference(runs.debug, runs.release, in_words(launch), 0);
    });
  }

  PtxLaunch it_;
  bool is_last_;
  Memo<std::uint64_t, std::optional<Difference>> differences_;
};

std::shared_ptr<CudaSubject> make_subject(PtxLaunch examined, bool is_last) {
  return std::make_shared<PtxSubject>(std::move(examined), is_last);
}

}  // namespace

PtxLaunch examine_ptx(const capture::KernelText& text, Launch recorded,
                      std::shared_ptr<launch::LaunchWorkers> workers) {
  PtxLaunch it{.assembler = assembler_for(text, workers->settings()), .source = bare_kernel(text)};
  it.workers = std::move(workers);
  std::optional<NamedLaunch> named = name_arguments(it.source, std::move(recorded));
  if (!named) {
    it.fault.doubt = "its PTX does not take the recorded arguments";
    return it;
  }
  it.named = std::move(*named);
  PtxKernel kernel(*it.workers, it.assembler, it.source);
  it.fault = learn_fault(kernel, it.named.launch);
  return it;
}

Start start_with_ptx(PtxLaunch examined) {
  PtxSubject::shrink_launch(examined, shrink_shape);
  const Source source = examined.source;
  return {make_subject(std::move(examined), false), source};
}

std::shared_ptr<CudaSubject> restore_ptx_subject(const Settings& settings, const nlohmann::json& identity) {
  PtxLaunch it{.workers = std::make_shared<launch::LaunchWorkers>(settings),
               .assembler = identity.at("assembler"),
               .named = {capture::restored_launch(identity.at("launch")), identity.at("names")},
               .fault = identity.at("fault")};
  identity.at("only_blocks").get_to(it.named.launch.only_blocks);
  return make_subject(std::move(it), identity.at("is_last"));
}

}  // namespace cushrink::ptx
