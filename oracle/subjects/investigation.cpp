#include "oracle/subjects/investigation.h"

#include <fmt/ranges.h>

#include "oracle/capture/recording.h"
#include "oracle/launch/sampling.h"
#include "oracle/run/ranking.h"
#include "oracle/run/stepping.h"
#include "oracle/subjects/compilation/compilation_subject.h"
#include "oracle/subjects/host_difference.h"
#include "oracle/subjects/launch_subject.h"
#include "oracle/subjects/program_subject.h"
#include "oracle/subjects/ptx/ptx_subject.h"
#include "source/transfer.h"
#include "support/errors.h"
#include "support/order.h"

namespace cushrink {
namespace {

constexpr std::size_t most_suspects = 6;
constexpr std::size_t most_findings_followed = 3;

bool touches(const Finding& finding, const Origin& line) {
  const auto is_there = [&](const Origin& origin) {
    return origin.line == line.line && ("/" + origin.file).ends_with("/" + line.file);
  };
  const auto is_touched = [&](const Access& access) { return is_there(access.origin) || is_there(access.shown()); };
  return is_touched(finding.access) || (finding.other && is_touched(*finding.other));
}

Learnt learn_program(const Examination& examination, Testbed& program, const Lead& lead) {
  return learn(
      program,
      {examination.findings, examination.ending, examination.refused, examination.checked, examination.sanitized},
      lead);
}

void take_launch(Case& made, launch::Isolated isolated, const launch::Unshrunk& learnt) {
  Examination& examination = made.examination;
  made.fault = learnt.fault;
  made.launch = std::move(isolated);
  if (learnt.repair) {
    if (const std::optional<Edit> edit = transfer(learnt.repair->edit, learnt.source, examination.source))
      made.repair = {learnt.repair->summary, *edit, learnt.repair->core};
  }
  // The checker may have seen more of this launch than of the program.
  std::vector<Finding> found = made.fault.findings;
  for (Finding& finding : found) finding.launch.reset();
  if (!examination.checked) merge_findings(examination.findings, std::move(found));
}

class Investigation {
 public:
  Investigation(Examination examination, const OnStep& on_step, std::shared_ptr<launch::LaunchWorkers> workers,
                std::map<std::uint64_t, Launch> scouted)
      : case_{std::move(examination)},
        program_(testbed_of(examination_)),
        on_step_(on_step),
        workers_(std::move(workers)),
        sampled_(std::move(scouted)) {}

  Case run(const std::optional<Origin>& wanted) {
    refuse_empty_selection();
    set_aside_other_kernels();
    for (const Finding& finding : examination_.findings) {
      if (!examination_.scouted) emulated_.insert(finding.launch.value_or(0));
    }
    const bool is_settled = std::ranges::any_of(examination_.findings, settles(examination_.settings, wanted));
    if (examination_.settings.on_gpu() && !examination_.checked && !is_settled) check_the_rest();
    if (examination_.has_fault() && !dismissed(is_timing(examination_, *program_))) {
      rank(wanted);
      const bool is_on_device = has_real_finding() || !examination_.divergence.is_of_values() ||
                                !examination_.divergence.same_data || !examination_.divergence.exists();
      if (!is_on_device || !isolate()) learn_on_program();
    } else if (wanted) {
      throw UsageError("--finding names a line, but the checker has no finding in this program");
    }
    put_chosen_first();
    return std::move(case_);
  }

 private:
  void step(const std::string& text) const {
    if (on_step_) on_step_(text);
  }

  const std::shared_ptr<launch::LaunchWorkers>& workers() {
    if (!workers_) workers_ = std::make_shared<launch::LaunchWorkers>(examination_.settings);
    return workers_;
  }

  bool is_selected(const std::string& kernel) const { return capture::is_selected(kernel, selection_); }

  void refuse_empty_selection() const {
    const std::vector<std::string>& kernels = examination_.trace().kernels;
    if (examination_.settings.kernel_pattern.empty() || examination_.cut_short) return;
    if (std::ranges::none_of(kernels, [&](const std::string& kernel) { return is_selected(kernel); }))
      throw UsageError("the program launches no kernel that matches --kernel");
  }

  void set_aside_other_kernels() {
    std::erase_if(examination_.findings, [&](const Finding& finding) {
      if (is_selected(finding.kernel)) return false;
      set_aside_.push_back(finding);
      examination_.notes.push_back(fmt::format("--kernel leaves out the {}.", describe(finding)));
      return true;
    });
  }

  bool has_real_finding() const { return !std::ranges::all_of(examination_.findings, &Finding::is_harmless); }

  bool dismissed(const std::optional<std::string>& reason) {
    if (reason) leave_to_the_host(examination_, *reason);
    return reason && !examination_.has_fault();
  }

  void check_the_rest() {
    step("checking a launch of each kernel");
    launch::Samples samples = launch::check_samples(examination_, *workers());
    merge_findings(examination_.findings, samples.findings);
    set_aside_other_kernels();
    sampled_.merge(samples.launches);
    std::vector<std::string>& notes = examination_.notes;
    if (samples.checked > 0) {
      notes.push_back(fmt::format("The checker also saw some blocks of a recorded launch of {} kernel{}.",
                                  samples.checked, samples.checked == 1 ? "" : "s"));
    }
    notes.insert(notes.end(), samples.missed.begin(), samples.missed.end());
    if (samples.missed.empty() || has_real_finding() || examination_.runs->debug.hangs()) return;
    step("running compute-sanitizer");
    const std::optional<std::vector<Finding>> findings = program_->sanitize();
    if (!findings) return;
    merge_findings(examination_.findings, *findings);
    set_aside_other_kernels();
    notes.emplace_back(
        "compute-sanitizer checked the debug build. It does not see races in global memory, uninitialised variables or "
        "overflow.");
  }

  const std::vector<std::uint64_t>& differing() {
    if (!differing_) step("finding the first launch that differs");
    if (!differing_) differing_ = differing_launches(examination_);
    return *differing_;
  }

  void rank(const std::optional<Origin>& wanted) {
    std::vector<Finding>& findings = examination_.findings;
    std::set<std::string> kernels;
    for (const Finding& finding : findings) {
      if (!finding.is_harmless()) kernels.insert(finding.kernel);
    }
    // Worth two more runs only if there is a choice to make.
    const bool has_choice = kernels.size() > 1 && examination_.divergence.exists() && !wanted;
    rank_findings(examination_, has_choice ? differing() : std::vector<std::uint64_t>());
    const auto is_wanted = [&](const Finding& finding) { return touches(finding, *wanted); };
    if (wanted) put_first(findings, is_wanted);
    if (wanted && std::ranges::none_of(findings, is_wanted)) {
      std::set<std::string> listed;
      for (const Finding& finding : findings) listed.insert(describe(finding));
      throw UsageError(fmt::format("--finding {} names no finding. The checker reports: {}", describe(*wanted),
                                   fmt::join(listed, ", ")));
    }
    lead_ = {findings, wanted.has_value(), examination_.divergence};
  }

  // The launches of the findings, then those that differ, each worked out only when it is wanted.
  bool isolate() {
    const Trace& trace = examination_.trace();
    const Divergence& divergence = examination_.divergence;
    std::size_t followed = 0;
    for (const Finding& finding : lead_.findings) {
      if (finding.is_harmless() && divergence.exists() && !lead_.insists) continue;
      // It lies between launches.
      if (finding.kind == emulator::Finding::Kind::stream_race) return false;
      if (finding.launch && try_launch(*finding.launch, true)) return true;
      if (lead_.insists || ++followed == most_findings_followed) break;
    }
    if (!divergence.exists() || lead_.insists) return false;
    const bool is_alone = trace.launches.size() == 1;
    std::vector<std::uint64_t> launches = is_alone ? std::vector<std::uint64_t>{0} : differing();
    std::erase_if(launches, [&](std::uint64_t launch) { return launch >= trace.launches.size(); });
    put_first(launches, [&](std::uint64_t launch) { return trace.kernel_of(launch) == divergence.kernel; });
    // A flaky fault may not have shown this time.
    std::set<std::uint32_t> kernels;
    for (std::uint64_t launch = 0; launch < trace.launches.size() && divergence.rate < 1; ++launch) {
      if (kernels.insert(trace.launches[launch]).second) launches.push_back(launch);
    }
    return std::ranges::any_of(launches, [&](std::uint64_t launch) { return try_launch(launch, has_real_finding()); });
  }

  bool is_the_users(const Fault& found, bool needs_finding) {
    if (examination_.checked) {
      std::vector<Finding> own = found.findings;
      std::erase_if(own, [](const Finding& finding) { return is_race(finding.kind) || finding.view == View::clang; });
      if (found.finding) own.push_back(*found.finding);
      if (new_finding(own, examination_.findings)) return false;
    }
    if (found.finding) return true;
    if (!found.exists() || !examination_.divergence.exists()) return false;
    if (found.is_unexplained()) return !needs_finding;
    // Many a launch differs by rounding and does no harm.
    const Builds builds = builds_of(examination_, *program_);
    const std::optional<Change> change = change_for(found.cure, builds);
    const bool has_race = std::ranges::any_of(lead_.findings, [](const Finding& finding) {
      return is_race(finding.kind) && !finding.is_harmless() && finding.view == View::debug;
    });
    return !has_race && change && try_change(*change, builds) == CureResult::cures;
  }

  bool try_launch(std::uint64_t number, bool needs_finding) {
    const Trace& trace = examination_.trace();
    if (number < trace.launches.size() && !is_selected(trace.kernel_of(number))) return false;
    if (tried_.size() == most_suspects || !tried_.insert(number).second) return false;
    step(fmt::format("recording launch {}", number + 1));
    if (!has_real_finding()) workers()->start_gpu();
    const auto record = [&](Memory memory) {
      return record_launch(examination_, number, memory, emulated_.contains(number));
    };
    std::optional<Launch> recorded = sampled_.contains(number) ? sampled_.at(number) : record(Memory::windows);
    const bool is_cut = recorded && recorded->cut_from != 0;
    return try_recording(number, std::move(recorded), needs_finding) ||
           (is_cut && try_recording(number, record(Memory::whole), needs_finding));
  }

  bool try_recording(std::uint64_t number, std::optional<Launch> recorded, bool needs_finding) {
    if (!recorded) {
      failures_.push_back(fmt::format("Launch {} could not be recorded.", number + 1));
      return false;
    }
    step(fmt::format("trying launch {} on its own", number + 1));
    launch::Isolation isolation =
        launch::isolate(workers(), examination_.source, std::move(*recorded), lead_,
                        [&](const Fault& found) { return is_the_users(found, needs_finding); });
    if (isolation.isolated) {
      take_launch(case_, std::move(*isolation.isolated), isolation.learnt);
    } else if (std::ranges::count(failures_, isolation.failure) == 0) {
      failures_.push_back(isolation.failure);
    }
    return case_.launch.has_value();
  }

  void learn_on_program() {
    if (!has_real_finding() && dismissed(varies_on_the_host(examination_, *program_))) return;
    step("trying cures on the whole program");
    lead_.divergence = examination_.divergence;
    Learnt learnt = learn_program(examination_, *program_, lead_);
    const bool is_open = learnt.fault.is_unexplained() && examination_.divergence.is_of_values();
    if (is_open && dismissed(spares_the_device(examination_, [&] { return differing().empty(); }))) return;
    if (is_open && !examination_.divergence.exists()) learnt = learn_program(examination_, *program_, {lead_.findings});
    case_.fault = std::move(learnt.fault);
    merge_findings(case_.fault.findings, set_aside_);
    merge_findings(case_.fault.twin_findings, set_aside_);
    case_.repair = std::move(learnt.repair);
    examination_.notes.insert(examination_.notes.end(), failures_.begin(), failures_.end());
  }

  void put_chosen_first() {
    const std::optional<Finding>& chosen = case_.fault.finding;
    if (!chosen) return;
    std::vector<Finding>& findings = examination_.findings;
    for (const auto matches : {descends_from, is_same_finding})
      put_first(findings, [&](const Finding& finding) { return matches(*chosen, finding); });
    if (findings.empty() || !descends_from(*chosen, findings.front())) findings.insert(findings.begin(), *chosen);
  }

  Case case_;
  Examination& examination_ = case_.examination;
  std::unique_ptr<ProgramTestbed> program_;
  const OnStep& on_step_;
  std::shared_ptr<launch::LaunchWorkers> workers_;
  std::regex selection_ = capture::pattern_of("--kernel", examination_.settings.kernel_pattern);
  std::vector<Finding> set_aside_;  // In kernels that --kernel does not select.
  Lead lead_;
  std::optional<std::vector<std::uint64_t>> differing_;
  std::set<std::uint64_t> emulated_;  // Launches that the emulator is known to reach.
  std::map<std::uint64_t, Launch> sampled_;
  std::set<std::uint64_t> tried_;
  std::vector<std::string> failures_;
};

}  // namespace

std::function<bool(const Finding&)> settles(const Settings& settings, const std::optional<Origin>& wanted) {
  return [selection = capture::pattern_of("--kernel", settings.kernel_pattern), wanted](const Finding& finding) {
    return is_grave(finding) && capture::is_selected(finding.kernel, selection) &&
           (!wanted || touches(finding, *wanted));
  };
}

Builds builds_of(const Examination& examination, Testbed& program) {
  const Settings& settings = examination.settings;
  return {program, {plain_way(settings, Side::debug), plain_way(settings, Side::release)}, examination.divergence};
}

Case investigate(Examination examination, const std::optional<Origin>& wanted, const OnStep& on_step,
                 std::shared_ptr<launch::LaunchWorkers> workers, std::map<std::uint64_t, Launch> scouted) {
  if (examination.runs)
    return Investigation(std::move(examination), on_step, std::move(workers), std::move(scouted)).run(wanted);
  Case made{std::move(examination)};
  if (made.has_fault()) made.failed_build = compilation::identify(made.examination);
  return made;
}

LaunchCase investigate_launch(const Source& unit, const Settings& settings, Launch recorded,
                              const std::shared_ptr<launch::LaunchWorkers>& workers) {
  launch::Isolation isolation = launch::isolate(workers, unit, std::move(recorded), {}, &Fault::exists);
  if (!isolation.isolated) return {.doubt = isolation.doubt};
  Case made{{.settings = settings, .source = unit}};
  take_launch(made, std::move(*isolation.isolated), isolation.learnt);
  Examination& examination = made.examination;
  if (made.fault.finding) {
    put_first(examination.findings,
              [&](const Finding& finding) { return is_same_finding(finding, *made.fault.finding); });
  }
  if (made.fault.is_between_builds()) examination.divergence = made.fault.symptom;
  examination.divergence.summary = made.fault.is_between_builds()
                                       ? "On the recorded launch, the kernel's two builds give different results."
                                       : "The checker ran the recorded launch.";
  examination.checked = made.fault.checked;
  return {std::move(made)};
}

Start start_of(const Case& investigated) {
  const Examination& examination = investigated.examination;
  if (examination.divergence.kind == Divergence::Kind::compiler_crash)
    return start_with_compilation(examination, investigated.failed_build);
  std::vector<std::string> notes;
  if (investigated.launch) {
    Start start = launch::start_with_launch(*investigated.launch, investigated.fault, examination.source);
    if (start.subject) return start;
    if (!examination.runs) throw EnvironmentError(start.notes.front());
    notes = std::move(start.notes);
  }
  const Learnt learnt = investigated.launch ? learn_program(examination, *testbed_of(examination),
                                                            {examination.findings, false, examination.divergence})
                                            : Learnt{investigated.fault, investigated.repair};
  notes.emplace_back("Reducing the whole program, which is slower than one launch.");
  const Source first = learnt.fault.carries_repair ? repaired(examination.source, *learnt.repair) : examination.source;
  return {make_program_subject(examination.settings, learnt.fault, examination.baseline, first), first, notes};
}

std::shared_ptr<CudaSubject> restore_subject(const Settings& settings, const nlohmann::json& identity) {
  using Restore = std::shared_ptr<CudaSubject> (*)(const Settings&, const nlohmann::json&);
  static const std::map<std::string, Restore> subjects{{"launch", launch::restore_launch_subject},
                                                       {"program", restore_program_subject},
                                                       {"ptx", ptx::restore_ptx_subject},
                                                       {"compilation", restore_compilation_subject}};
  const std::string name = identity.at("subject");
  if (!subjects.contains(name))
    throw UsageError(fmt::format("the checkpoint is of a '{}' job, which this version cannot resume", name));
  return subjects.at(name)(settings, identity);
}

}  // namespace cushrink
