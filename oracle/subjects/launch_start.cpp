#include "oracle/fault/guards.h"
#include "oracle/launch/isolate/implied_includes.h"
#include "oracle/launch/isolate/thread_window.h"
#include "oracle/launch/isolate/write_candidate.h"
#include "oracle/subjects/launch_subject.h"
#include "oracle/toolchain/toolkit.h"
#include "source/flatten.h"
#include "source/tokens.h"
#include "support/text.h"

namespace cushrink::launch {
namespace {

// Up to this size a kernel is reduced in the user's own words.
constexpr std::size_t most_tokens_as_written = 5000;
constexpr unsigned cores_to_build_ahead = 4;

void shrink(Isolated& isolated, const Fault& fault) {
  const Guards guards(fault);
  const unsigned jobs = isolated.workers->settings().jobs;
  std::map<std::string, std::shared_ptr<KernelCode>> codes;
  std::vector<Task<void>> builds;
  KernelCode* latest = isolated.built.get();
  const TestOfKernel test_of = [&](const Slice& slice) -> Shrinker::Test {
    std::shared_ptr<KernelCode>& code = codes[slice.source.text()];
    if (!code) code = isolated.code_of(slice);
    if (code.get() != latest && jobs >= cores_to_build_ahead)
      builds = code->build_like(*std::exchange(latest, code.get()));
    return [&, code](const TypedLaunch& launch) {
      LaunchTestbed testbed(code, launch, isolated.limits);
      return guards.on_data(testbed).interesting();
    };
  };
  Slice& slice = isolated.slice;
  Shrinker(test_of(slice), isolated.launch, jobs).shrink_work(slice);
  const bool has_race = fault.finding && is_race(fault.finding->kind);
  const bool narrowed = narrow_to_faulty_threads(test_of, jobs, has_race, slice, isolated.launch);
  Shrinker shrinker(test_of(slice), isolated.launch, jobs);
  if (narrowed) shrinker.shrink_work(slice);
  // Only the checker notices a buffer that has become too short, and it could not tell that from the user's overrun.
  const bool overruns = std::ranges::count(fault.findings, emulator::Finding::Kind::out_of_bounds, &Finding::kind) > 0;
  shrinker.shrink_memory(slice, fault.checked && !overruns);
  // The smaller launch has tighter limits, so that a candidate that spins is stopped sooner.
  if (!fault.checked || fault.symptom.kind == Divergence::Kind::hang || fault.ending != RunEnd::finished) return;
  LaunchTestbed smaller(codes.at(slice.source.text()), isolated.launch, isolated.limits);
  smaller.calibrate(fault.symptom.sound_side(), false);
  isolated.limits = smaller.limits();
}

std::size_t code_tokens(const Source& source) {
  return std::ranges::count_if(tokenize(source.text()), [](const Token& token) {
    return !token.in_directive && token.kind != Token::Kind::comment;
  });
}

// The passes take a library's templates apart one slow build at a time. Clang has already instantiated them all.
Isolation flattened(const Isolated& isolated, const Fault& fault) {
  const Source source = isolated.slice.source.undo();
  const bool builds_slowly = isolated.compiler == Compiler::nvcc ||
                             contains_any(source.text(), {"<cub/", "<cooperative_groups", "<thrust/", "<cuda/"});
  if ((!builds_slowly && code_tokens(source) <= most_tokens_as_written) || !fault.is_seen_in(View::debug)) return {};
  const Settings& settings = isolated.workers->settings();
  const Source used[] = {source, Source(with_use_of(isolated.slice.name, ""))};
  const std::optional<FlatKernel> flat = flatten_kernel(Source::join(used), dialect_of(settings, Side::debug));
  if (!flat || (!builds_slowly && code_tokens(flat->source) > code_tokens(source))) return {};
  const Source parts[] = {Source(implied_includes(flat->source.text(), toolkit(settings.release.nvcc).include_folder)),
                          flat->source};
  Launch launch = isolated.launch.launch;
  launch.kernel = flat->name;
  Isolation again = isolate_same_finding(isolated.workers, Source::join(parts), std::move(launch), fault);
  if (again.isolated) again.isolated->note = isolated.note + " Its templates were written out as plain functions.";
  return again;
}

Start start_as_it_is(Isolated isolated, const Fault& fault, const Source& program) {
  shrink(isolated, fault);
  const Launch& launch = isolated.launch.launch;
  Surroundings surroundings{
      .stack_limit = launch.stack_limit, .cluster = launch.cluster, .cooperative = launch.cooperative};
  for (const Buffer& buffer : launch.buffers) surroundings.most_bytes += buffer.bytes.size();
  const std::optional<Source> candidate = write_candidate(isolated.slice, launch, program, surroundings.files);
  const std::string failure = "The isolated launch could not be written as a program: ";
  if (!candidate) return {.notes = {failure + "its data holds too many pointers."}};
  const auto subject = make_launch_subject(isolated.workers, {fault, isolated.compiler, isolated.limits, surroundings});
  const Verdict verdict = subject->guard(*candidate);
  if (!verdict.interesting()) return {.notes = {failure + verdict.reason.substr(0, verdict.reason.find('\n')) + "."}};
  subject->settle_on(*candidate);
  return {subject, *candidate, {isolated.note}};
}

}  // namespace

Start start_with_launch(Isolated isolated, const Fault& fault, const Source& program) {
  if (Isolation flat = flattened(isolated, fault); flat.isolated) {
    Start start = start_as_it_is(std::move(*flat.isolated), flat.learnt.fault, program);
    if (start.subject) return start;
  }
  return start_as_it_is(std::move(isolated), fault, program);
}

}  // namespace cushrink::launch
