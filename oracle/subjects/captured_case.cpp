#include "oracle/subjects/captured_case.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <deque>
#include <set>

#include "oracle/capture/recording.h"
#include "oracle/launch/sampling.h"
#include "oracle/subjects/confirmation.h"
#include "oracle/toolchain/nvcc_options.h"
#include "source/symbol_name.h"
#include "support/errors.h"
#include "support/memo.h"
#include "support/order.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

using capture::CapturedKernel;
using capture::KernelText;
using Workers = std::shared_ptr<launch::LaunchWorkers>;

constexpr unsigned jobs_for_a_kernel = 4;
constexpr int most_confirmations = 3;
constexpr std::size_t most_glances = 16;
constexpr std::uint64_t budget_of_a_glance = 300'000;

// What one kernel's launches show.
struct Screened {
  std::optional<CapturedCase> found;
  std::size_t launches = 0;
  std::set<std::string> doubts;
};

Settings settings_for(const KernelText& text, Settings settings) {
  const bool is_for_one_model = !text.architecture.empty() && std::isdigit(text.architecture.back()) == 0;
  const bool is_for_this_gpu = text.architecture.starts_with(settings.architecture);
  if (is_for_one_model && !is_for_this_gpu) settings.device = DeviceChoice::emulator;
  if (!settings.on_gpu() || is_for_this_gpu) settings.architecture = text.architecture;
  // The reproducer is a program of its own.
  settings.run_command = settings.target = settings.debug.command = settings.release.command = "";
  settings.failure_pattern = settings.kernel_pattern = "";
  settings.arguments = settings.compared_files = {};
  settings.standard_input.reset();
  for (const std::string& flag : text.is_ptx ? std::vector<std::string>{} : text.flags) {
    const bool is_of_optimiser = has_flag({flag}, {"--ptxas-options", "--dopt", "--Ofast-compile"});
    (is_of_optimiser ? settings.release.flags : settings.common_flags).push_back(flag);
  }
  return settings;
}

CapturedCase case_of(ptx::PtxLaunch examined, const KernelText& text) {
  const ptx::PtxFault& fault = examined.fault;
  Case found{{.settings = examined.workers->settings(), .source = examined.source, .divergence = fault.symptom}};
  found.examination.findings = fault.findings;
  found.examination.checked = fault.checked;
  found.examination.divergence.summary =
      fault.symptom.exists()
          ? "Run alone on the GPU, the launch gives different results under ptxas -O0 and as shipped."
          : "The checker has a finding in the launch's PTX.";
  if (!text.ptxas_version.empty() && examined.assembler.version != text.ptxas_version) {
    found.examination.notes.push_back(fmt::format("The application used ptxas {}, and the one here is {}.",
                                                  text.ptxas_version, examined.assembler.version));
  }
  return {std::move(found), std::make_shared<const ptx::PtxLaunch>(std::move(examined))};
}

// Many a launch has such a fault and does no harm.
bool is_slight(const CapturedCase& captured) {
  if (captured.ptx) return captured.ptx->fault.by_fusing && !captured.ptx->fault.finding;
  const Fault& fault = captured.found.fault;
  if (fault.finding) return fault.finding->is_harmless();
  return fault.cure == Cure::no_contraction || fault.cure == Cure::no_fast_math;
}

class Screening {
 public:
  explicit Screening(const Settings& settings) : settings_(settings) {}

  void stop() { is_over_ = true; }

  Screened screen(const CapturedKernel& kernel) {
    Screened screened;
    const KernelText text = kernel.text();
    if (text.source.text().empty()) return {.doubts = {"it does not compile apart from its application"}};
    for (const capture::LaunchRecord& record : kernel.launches) {
      if (is_over_) break;
      std::optional<CapturedCase> found = try_launch(text, record.load(), screened.doubts);
      screened.launches++;
      // What was left out looks like memory that is not there.
      if (found && record.clipped && overruns(found->found)) {
        screened.doubts.emplace("it uses more memory than was recorded");
      } else if (found && (!screened.found || !is_slight(*found))) {
        std::vector<std::string>& notes = found->found.examination.notes;
        notes.insert(notes.begin(),
                     fmt::format("The fault is in launch {} of {}{}.", record.number, shown_name(kernel),
                                 record.process > 0 ? fmt::format(", in process {}", record.process) : ""));
        if (!text.note.empty()) notes.push_back(text.note);
        screened.found = std::move(found);
        if (!is_slight(*screened.found)) break;
      }
    }
    return screened;
  }

  // A glance at a few blocks of the build that is shipped.
  bool seems_to_race(const CapturedKernel& kernel) {
    const KernelText text = kernel.text();
    launch::LaunchWorkers& workers = *workers_for(settings_for(text, settings_));
    launch::Code code{.built = true, .ptx = text.is_ptx ? text.source.text() : text.ptx};
    if (code.ptx.empty()) code = workers.compile(launch::Compiler::nvcc, text.source.text(), "", {Side::release});
    return code.built && std::ranges::any_of(kernel.launches, [&](const capture::LaunchRecord& record) {
             Launch launch = record.load();
             launch.kernel = text.entry;
             launch.only_blocks = launch::sample_of_blocks(launch);
             return std::ranges::any_of(workers.emulate(code, {std::move(launch)}, budget_of_a_glance, true).findings,
                                        [](const emulator::Finding& found) {
                                          return is_race(found.kind) && !found.same_value && !found.warning;
                                        });
           });
  }

  static std::string shown_name(const CapturedKernel& kernel) {
    const std::string name = name_without_parameters(kernel.name);
    return name.substr(0, name.find('<'));
  }

 private:
  static bool overruns(const Case& found) {
    return std::ranges::count(found.examination.findings, emulator::Finding::Kind::out_of_bounds, &Finding::kind) > 0;
  }

  const Workers& workers_for(const Settings& settings) {
    return workers_.get({nvcc_flags(settings, Side::release), settings.on_gpu()},
                        [&] { return std::make_shared<launch::LaunchWorkers>(settings); });
  }

  std::optional<CapturedCase> try_launch(const KernelText& text, Launch launch, std::set<std::string>& doubts) {
    const Settings settings = settings_for(text, settings_);
    const Workers& workers = workers_for(settings);
    launch.kernel = text.entry;
    if (!text.is_ptx) {
      auto [found, doubt] = investigate_launch(text.source, settings, std::move(launch), workers);
      if (!doubt.empty()) doubts.insert(doubt);
      return found ? std::optional(CapturedCase{std::move(*found)}) : std::nullopt;
    }
    ptx::PtxLaunch examined = ptx::examine_ptx(text, std::move(launch), workers);
    if (examined.fault.exists()) return case_of(std::move(examined), text);
    if (!examined.fault.doubt.empty()) doubts.insert(examined.fault.doubt);
    if (!settings.on_gpu()) doubts.emplace("only a GPU can compare the two builds of its PTX");
    return {};
  }

  const Settings& settings_;
  Memo<std::pair<std::vector<std::string>, bool>, Workers> workers_;
  std::atomic<bool> is_over_ = false;
};

// To clear a kernel takes far longer than to see its race, though a crash comes before either. Gives the number that
// race.
std::size_t put_racing_first(std::vector<const CapturedKernel*>& kernels, Screening& screening) {
  const auto has_crashed = [](const CapturedKernel* kernel) {
    return std::ranges::any_of(kernel->launches, [](const capture::LaunchRecord& record) { return record.error != 0; });
  };
  if (kernels.size() < 2 || std::ranges::any_of(kernels, has_crashed)) return 0;
  const std::span first(kernels.data(), std::min(kernels.size(), most_glances));
  const auto glances =
      start_each(first, [&](const CapturedKernel* kernel) { return screening.seems_to_race(*kernel); });
  std::set<const CapturedKernel*> racing;
  for (std::size_t i = 0; i < first.size(); i++) {
    if (glances[i].get()) racing.insert(first[i]);
  }
  put_first(kernels, [&](const CapturedKernel* kernel) { return racing.contains(kernel); });
  return racing.size();
}

std::string summary_without_fault(const capture::Capture& capture, std::size_t kernels, std::size_t launches,
                                  const Settings& settings, bool has_doubts) {
  std::string text = fmt::format(
      "In {} launch{} of {} kernel{}, the checker finds nothing and no difference between the builds shows.", launches,
      launches == 1 ? "" : "es", kernels, kernels == 1 ? "" : "s");
  if (has_doubts) return text + " The notes say what could not be looked at.";
  if (!settings.on_gpu())
    return text +
           " The emulator cannot see a fault of ptxas. Failing that, a wrong result probably comes from the program's "
           "logic.";
  return text + (capture.failed ? " So both builds fail alike" : " If its result is wrong, both builds fail alike") +
         ", and the fault is probably in the program's logic.";
}

}  // namespace

CapturedCase investigate_capture(const capture::Capture& capture, const Settings& settings,
                                 capture::Application* application, const OnStep& on_step) {
  const std::regex wanted = capture::pattern_of("--kernel", settings.kernel_pattern);
  std::vector<const CapturedKernel*> kernels;
  for (const CapturedKernel& kernel : capture.kernels) {
    if (capture::is_selected(kernel.name, wanted)) kernels.push_back(&kernel);
  }
  if (kernels.empty()) throw UsageError("no kernel of the capture matches --kernel. Its capture.json lists them.");

  Screening screening(settings);
  on_step("checking kernels");
  const std::size_t racing = put_racing_first(kernels, screening);
  std::deque<Task<Screened>> ahead;
  std::optional<CapturedCase> chosen;
  std::vector<std::string> doubts;
  std::size_t launches = 0;
  int confirmations = 0;
  for (std::size_t at = 0, started = 0; at < kernels.size(); at++, ahead.pop_front()) {
    on_step("checking kernels");
    for (; started < kernels.size() && started <= at + (at < racing ? 0 : settings.jobs / jobs_for_a_kernel); started++)
      ahead.push_back(start([&screening, kernel = kernels[started]] { return screening.screen(*kernel); }));
    const CapturedKernel& kernel = *kernels[at];
    const Screened& screened = ahead.front().get();
    launches += screened.launches;
    for (const std::string& doubt : screened.doubts)
      doubts.push_back(fmt::format("{} was not fully checked: {}.", Screening::shown_name(kernel), doubt));
    if (!screened.found) continue;
    CapturedCase candidate = *screened.found;
    candidate.originals = kernel.text().originals;
    bool is_convincing = !is_slight(candidate);
    if (application != nullptr && (is_convincing || capture.failed) && confirmations++ < most_confirmations) {
      on_step("confirming");
      const Confirmation confirmation = confirm(*application, capture, kernel, candidate);
      candidate.found.examination.debug = confirmation.behaviour;
      if (!confirmation.evidence.empty()) candidate.evidence.push_back(confirmation.evidence);
      is_convincing = confirmation.cures_command.value_or(is_convincing);
    }
    if (!chosen || is_convincing || (is_slight(*chosen) && !is_slight(candidate))) chosen = std::move(candidate);
    if (is_convincing) break;
  }
  screening.stop();

  if (!chosen) {
    Examination examination{.settings = settings, .notes = doubts};
    examination.divergence.summary =
        summary_without_fault(capture, kernels.size(), launches, settings, !doubts.empty());
    chosen = CapturedCase{{std::move(examination)}};
  }
  // A report takes a failure with no fault for one that both builds share.
  if (chosen->found.has_fault() || (doubts.empty() && (settings.on_gpu() || capture.gpu.empty())))
    chosen->found.examination.release = {shell_split(capture.command), capture.output, capture.ending};
  std::vector<std::string>& notes = chosen->found.examination.notes;
  notes.insert(notes.end(), chosen->evidence.begin(), chosen->evidence.end());
  notes.insert(notes.end(), capture.notes.begin(), capture.notes.end());
  return std::move(*chosen);
}

Start start_of(const CapturedCase& investigated) {
  return investigated.ptx ? ptx::start_with_ptx(*investigated.ptx) : start_of(investigated.found);
}

}  // namespace cushrink
