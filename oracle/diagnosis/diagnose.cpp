#include "oracle/diagnosis/diagnose.h"

#include <fmt/format.h>

#include "oracle/diagnosis/experiments.h"
#include "oracle/fault/changes.h"
#include "source/transfer.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

using namespace diagnosis;

// What it says of a program that this cures it.
struct Meaning {
  Cure cure;
  CauseKind kind;
  const char* flags = nullptr;        // That the user could add.
  const char* explanation = nullptr;  // In place of the kind's.
  const char* next_step = nullptr;
};

constexpr const char* correct_the_host =
    "Correct the host code. -Xcompiler -fsanitize=address,undefined helps to find it.";

constexpr Meaning meanings[] = {
    {Cure::same_macros, CauseKind::conditional_code},
    {Cure::large_stack, CauseKind::stack_overflow},
    {Cure::launch_bounds, CauseKind::launch_resources},
    {Cure::no_contraction, CauseKind::fp_contraction, "-fmad=false"},
    {Cure::no_fast_math, CauseKind::fast_math},
    {Cure::declared_asm, CauseKind::inline_asm},
    {Cure::no_assumption, CauseKind::false_assumption},
    {Cure::no_restrict, CauseKind::restrict_aliasing},
    {Cure::writable_symbol, CauseKind::undefined_behaviour, nullptr,
     "The host writes to a symbol that is declared const, and the optimiser uses its initial value.",
     "Remove const from its declaration."},
    {Cure::same_flags, CauseKind::conditional_code, nullptr,
     "The two builds' flags differ in more than optimisation, and the result depends on that.",
     "Give both builds the same language, header and host compiler flags."},
    {Cure::serialised, CauseKind::stream_race, nullptr,
     "The builds agree once the host waits for each launch and copy, so some of that work is not ordered."},
    {Cure::plain_host, CauseKind::unknown, nullptr,
     "The builds differ in their host code, not on the device. Undefined behaviour there is far more likely than a "
     "fault of the host compiler.",
     correct_the_host},
    {Cure::host_wraps, CauseKind::signed_overflow, "-Xcompiler -fwrapv",
     "A signed integer overflows in host code, and the optimiser assumes that none does.", correct_the_host},
    {Cure::host_initialises, CauseKind::uninitialised_read, "-Xcompiler -ftrivial-auto-var-init=zero",
     "Host code reads a local variable that was never set.", correct_the_host},
    {Cure::host_aliases, CauseKind::strict_aliasing, "-Xcompiler -fno-strict-aliasing",
     "Host code reads an object through a pointer to another type."},
    {Cure::host_no_contraction, CauseKind::fp_contraction, "-Xcompiler -ffp-contract=off",
     "Host code fuses a multiplication and an addition, which is legal.", "Allow for rounding here."},
    {Cure::host_no_fast_math, CauseKind::fast_math, "-Xcompiler -fno-fast-math",
     "Host code is built with -ffast-math, and the result depends on it."},
};

Cause cause_of(Cure cure) {
  const Meaning& meaning = *std::ranges::find(meanings, cure, &Meaning::cure);
  Cause cause = cause_of(meaning.kind);
  if (meaning.explanation) cause.explanation = meaning.explanation;
  if (meaning.next_step) cause.next_step = meaning.next_step;
  if (is_for_host(cure)) {
    cause.stage = "host";
    cause.cures = {"-O0"};
  }
  if (meaning.flags) cause.cures.emplace_back(meaning.flags);
  return cause;
}

Cause refused_launch(const Divergence& divergence) {
  Cause cause = cause_of(CauseKind::launch_resources);
  cause.explanation = fmt::format(
      "In the {} build, {} needs more registers or memory for a block of this size than the device has. The launch "
      "fails with error {}, and the kernel never runs.",
      side_name(other(divergence.sound_side())), changes::bare_name(divergence.kernel), divergence.cuda_error);
  return cause;
}

std::vector<std::string> evidence_of(const Case& investigated) {
  const Examination& examination = investigated.examination;
  std::vector<std::string> evidence;
  for (const Finding& finding : examination.findings) {
    const std::string fact = fmt::format("The checker reports {}.", describe(finding));
    if (std::ranges::count(evidence, fact) == 0) evidence.push_back(fact);
  }
  if (examination.findings.empty() && (examination.checked || investigated.fault.checked))
    evidence.push_back(
        fmt::format("The checker saw the whole {} and reports nothing.", examination.checked ? "run" : "launch"));
  if (investigated.launch && investigated.fault.is_between_builds())
    evidence.emplace_back(
        "One launch, run alone on its recorded inputs, gives different results under the two builds.");
  for (const auto& [cure, result] : investigated.fault.trials) evidence.push_back(sentence(label(cure), result));
  return evidence;
}

// Finds the line at which the cure is needed, and offers that change.
void follow_cure(const Case& investigated, Testbed& testbed, ProgramTestbed* program, Cause& cause) {
  const Fault& fault = investigated.fault;
  const Builds builds = fault.builds(testbed);
  Remedy remedy = change_for(fault.cure, builds).value_or(Change{}).remedy;
  if (const std::optional<Syntax> syntax = fault.cure == Cure::no_contraction ? syntax_of(testbed) : std::nullopt)
    remedy = changes::round_products(*syntax, testbed.settings());
  std::optional<Edit> edit = locate(remedy, label(fault.cure), builds, cause);
  if (edit && investigated.launch) edit = transfer(*edit, testbed.source(), investigated.examination.source);
  if (edit) offer_fix(investigated, program, remedy.fix, *edit, cause);
  if (fault.cure == Cure::large_stack) cause.where = line_of_recursion(testbed);
  if (program && is_for_host(fault.cure)) ask_host_sanitizer(*program, cause);
}

void try_flags(const std::vector<std::string>& choices, Side side, const Builds& builds, Cause& cause) {
  const auto results = start_each(choices, [&](const std::string& flags) {
    Change change;
    change.flags[side] = shell_split(flags);
    return try_change(change, builds);
  });
  for (std::size_t i = 0; i < choices.size(); i++) {
    cause.evidence.push_back(sentence("with " + choices[i], results[i].get()));
    if (results[i].get() == CureResult::cures) cause.cures.push_back(choices[i]);
  }
}

// What is left when the checker finds nothing and no cure names a fault of the program's.
void weigh_compiler(const Case& investigated, Testbed& testbed, ProgramTestbed* program, Cause& cause) {
  const Examination& examination = investigated.examination;
  Cause verdict = judge_compiler(investigated.fault, testbed, examination.divergence);
  verdict.evidence.insert(verdict.evidence.begin(), cause.evidence.begin(), cause.evidence.end());
  cause = std::move(verdict);
  Cause located;
  const auto locating = start([&] {
    if (cause.kind == CauseKind::miscompile) find_miscompiled_line(investigated.fault, testbed, located);
  });
  Cause tried;
  std::optional<CureResult> serialised;
  if (program && investigated.launch) {
    const Builds builds = builds_of(examination, *program);
    const auto serialising = start([&]() -> std::optional<CureResult> {
      const std::optional<Change> change = change_for(Cure::serialised, builds);
      return change ? std::optional(try_change(*change, builds)) : std::nullopt;
    });
    if (cause.kind == CauseKind::miscompile) try_flags(flags_to_try(cause.stage), Side::release, builds, tried);
    serialised = serialising.get();
  }
  locating.get();
  if (serialised) cause.evidence.push_back(sentence(label(Cure::serialised), *serialised));
  if (serialised && serialised != CureResult::does_not_cure) {
    const std::vector<std::string> evidence = std::move(cause.evidence);
    cause = serialised == CureResult::cures ? cause_of(Cure::serialised)
                                            : Cause{.explanation = "A race between launches could not be ruled out.",
                                                    .next_step = "Run it with CUDA_LAUNCH_BLOCKING=1."};
    cause.evidence = evidence;
    return;
  }
  cause.where = located.where;
  cause.cures = tried.cures;
  if (cause.cures.empty() && investigated.fault.cure == Cure::plain_ptxas) cause.cures = {"-Xptxas -O0"};
  for (const Cause* more : {&tried, &located}) {
    for (const std::string& fact : more->evidence)
      if (std::ranges::count(cause.evidence, fact) == 0) cause.evidence.push_back(fact);
  }
}

}  // namespace

Cause first_verdict(const Case& investigated) {
  const Examination& examination = investigated.examination;
  const Fault& fault = investigated.fault;
  if (examination.divergence.kind == Divergence::Kind::compiler_crash) return failed_build(investigated);
  Cause cause;
  if (fault.finding) {
    cause = cause_of(examination.findings.front());
  } else if (fault.symptom.kind == Divergence::Kind::launch &&
             (fault.cure == Cure::launch_bounds || fault.is_unexplained())) {
    cause = refused_launch(examination.divergence);
  } else if (!fault.is_unexplained()) {
    cause = cause_of(fault.cure);
  }
  if (!fault.finding && !examination.findings.empty() && cause.kind != CauseKind::unknown)
    cause.explanation += fmt::format(" The checker also reports {}.", describe(examination.findings.front()));
  if (investigated.has_fault()) cause.evidence = evidence_of(investigated);
  return cause;
}

Cause diagnose(const Case& investigated) {
  const Examination& examination = investigated.examination;
  Cause cause = first_verdict(investigated);
  if (!investigated.has_fault()) return cause;
  if (examination.divergence.kind == Divergence::Kind::compiler_crash) {
    find_flags_that_compile(investigated, cause);
    return cause;
  }
  const std::shared_ptr<ProgramTestbed> program = examination.runs ? testbed_of(examination) : nullptr;
  std::shared_ptr<Testbed> testbed = program;
  if (investigated.launch) testbed = investigated.launch->testbed();

  if (cause.finding) {
    offer_repairs(investigated, program.get(), cause);
  } else if (!investigated.fault.is_unexplained()) {
    follow_cure(investigated, *testbed, program.get(), cause);
  } else if (cause.kind == CauseKind::unknown) {
    weigh_compiler(investigated, *testbed, program.get(), cause);
  }
  if (cause.kind == CauseKind::launch_resources && program) {
    const Builds builds = builds_of(examination, *program);
    cause.where = line_of_refused_launch(builds);
    // No block is too large for 64 registers a thread.
    try_flags({"-maxrregcount=64"}, other(examination.divergence.sound_side()), builds, cause);
  }
  return cause;
}

bool is_worth_reconsidering(const Cause& cause) {
  return (cause.kind == CauseKind::unknown && cause.stage.empty()) ||
         (cause.kind == CauseKind::miscompile && !cause.where);
}

void reconsider(Cause& cause, const Divergence& original, Testbed& launch) {
  const bool is_open = cause.kind == CauseKind::unknown;
  const Fault fault = learn(launch, check_every_view(launch), {.divergence = original}).fault;
  if (!fault.is_unexplained() || !fault.exists()) return;
  Cause later = is_open ? judge_compiler(fault, launch, original) : Cause{.kind = cause.kind};
  if (later.kind != CauseKind::miscompile) return;
  find_miscompiled_line(fault, launch, later);
  for (const std::string& fact : later.evidence) cause.evidence.push_back("On the reduced launch: " + fact);
  cause.where = later.where;
  if (!is_open) return;
  later.evidence = std::move(cause.evidence);
  if (fault.cure == Cure::plain_ptxas) later.cures = {"-Xptxas -O0"};
  cause = std::move(later);
}

}  // namespace cushrink
