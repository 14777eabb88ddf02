#include "oracle/fault/guards.h"
#include "oracle/launch/isolate/thread_window.h"
#include "oracle/launch/isolate/write_candidate.h"
#include "oracle/subjects/launch_subject.h"

namespace cushrink::launch {
namespace {

void shrink(Isolated& isolated, const Fault& fault) {
  const Guards guards(fault);
  const unsigned jobs = isolated.workers->settings().jobs;
  std::map<std::string, std::shared_ptr<KernelCode>> codes;
  const TestOfKernel test_of = [&](const Slice& slice) -> Shrinker::Test {
    std::shared_ptr<KernelCode>& code = codes[slice.source.text()];
    if (!code) code = std::make_shared<KernelCode>(*isolated.workers, isolated.compiler, slice.source, slice.name);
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

}  // namespace

Start start_with_launch(Isolated isolated, const Fault& fault, const Source& program) {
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
  return {subject, *candidate, {isolated.note}};
}

}  // namespace cushrink::launch
