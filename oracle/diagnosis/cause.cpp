#include "oracle/diagnosis/cause.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/stored.h"

namespace cushrink {
namespace {

using enum CauseKind;
using Detail = emulator::Finding::Detail;

struct Advice {
  const char* explanation;
  const char* next_step;
};

struct Entry {
  CauseKind kind;
  std::string_view name;
  std::string_view title;
  Blame blame;
  Advice advice;
};

constexpr Advice undefined{"That is undefined, and the optimiser assumes that it never happens.",
                           "Keep the program from getting there with such a value."};
constexpr const char* send_report = "Send NVIDIA the report of the reduced program.";

constexpr Entry table[] = {
    {unknown, "unknown", "an unknown cause", Blame::unknown, {"", ""}},
    {shared_race,
     "shared-race",
     "a race in shared memory",
     Blame::program,
     {"The result depends on the order of the threads and on what the optimiser keeps in registers.",
      "Put __syncthreads() between the two accesses, or __syncwarp() if both are in one warp."}},
    {global_race,
     "global-race",
     "a race in global memory",
     Blame::program,
     {"The result depends on the order of the threads and on what the optimiser keeps in registers.",
      "Use an atomic, or order the accesses with a barrier or by a second kernel."}},
    {async_race,
     "async-race",
     "an asynchronous operation that is not waited for",
     Blame::program,
     {"It may complete at any time until the program waits for it.",
      "Wait for it before its memory is read or reused."}},
    {stream_race,
     "stream-race",
     "work on the same memory that nothing orders",
     Blame::program,
     {"Work in different streams, and the host beside them, may run in any order.",
      "Order it with an event or a wait, or give each stream its own memory."}},
    {barrier_divergence,
     "barrier-divergence",
     "a barrier that not every thread reaches",
     Blame::program,
     {"That is undefined: the block may hang, or run on before its data is there.",
      "Move the barrier to where every thread of the block reaches it equally often."}},
    {uninitialised_read,
     "uninitialised-read",
     "a read of an uninitialised value",
     Blame::program,
     {"A debug build sees whatever was there, while the optimiser may assume any value.",
      "Set it on every path before it is read."}},
    {out_of_bounds,
     "out-of-bounds",
     "an access out of bounds",
     Blame::program,
     {"What lies there differs between builds, and the optimiser assumes that it is never reached.",
      "Correct the index or the size."}},
    {misaligned,
     "misaligned",
     "a misaligned access",
     Blame::program,
     {"Whether it faults depends on where a build puts the object, and on whether it keeps it in registers.",
      "Give the object the alignment of the type that it is accessed as, or access it by its own type."}},
    {signed_overflow,
     "signed-overflow",
     "a signed overflow",
     Blame::program,
     {"A debug build wraps around, while the optimiser assumes that no signed integer overflows.",
      "Use an unsigned or a wider type, or test before the operation."}},
    {shift_out_of_range,
     "shift-out-of-range",
     "a shift out of range",
     Blame::program,
     {"The hardware clamps the amount, while the optimiser may assume any result.",
      "Shift a wider type, or treat this amount separately."}},
    {stack_overflow,
     "stack-overflow",
     "a stack overflow",
     Blame::program,
     {"A debug build has larger frames, and turns no recursion into a loop.",
      "Raise the limit with cudaDeviceSetLimit(cudaLimitStackSize, ...), or use a loop."}},
    {division_by_zero, "division-by-zero", "a division by zero", Blame::program, undefined},
    {undefined_behaviour, "undefined-behaviour", "undefined behaviour", Blame::program, undefined},
    {launch_resources,
     "launch-resources",
     "a launch that asks for more than the device has",
     Blame::program,
     {"The launch fails, and the kernel never runs.",
      "Give the kernel __launch_bounds__, or launch smaller blocks. Call cudaGetLastError after a launch."}},
    {inline_asm,
     "inline-asm",
     "inline PTX that relies on what it does not declare",
     Blame::program,
     {"An asm statement relies on something that it does not declare: a carry, memory, its place in the order, or an "
      "operand's old value. The compiler sees only the operands, and may delete, move or merge the statement.",
      R"(Keep a carry chain in one asm statement. Otherwise add volatile, a "memory" clobber, or "+" for an operand )"
      "that is both read and written."}},
    {restrict_aliasing,
     "restrict-aliasing",
     "a __restrict__ pointer that has an alias",
     Blame::program,
     {"The result depends on __restrict__ or -restrict, which promises that no other pointer reaches the same memory. "
      "The optimiser relies on that to keep and reorder loads.",
      "See whether these pointers overlap, and if so take the promise back."}},
    {strict_aliasing,
     "strict-aliasing",
     "an object that is read as another type",
     Blame::program,
     {"The optimiser assumes that pointers to different types do not meet.", "Copy the bytes with memcpy."}},
    {false_assumption,
     "false-assumption",
     "an assumption that does not hold",
     Blame::program,
     {"The result depends on a __builtin_assume. Where its condition is false, the optimiser may do anything.",
      "Make it an assert, and run the debug build to see where it fails."}},
    {conditional_code,
     "conditional-code",
     "code that only one build compiles",
     Blame::program,
     {"The two builds do not compile the same code: an assert or a macro such as NDEBUG differs between them, and the "
      "result depends on it.",
      "If it is an assert, see whether it fails, and move any side effect out of it."}},
    {fp_contraction,
     "fp-contraction",
     "floating-point contraction",
     Blame::nobody,
     {"The optimised build fuses a multiplication and an addition into one operation, which rounds once and not twice. "
      "That is legal: neither build is wrong, and the program is sensitive to rounding.",
      "Allow for rounding here, round the product with __fmul_rn, or build with -fmad=false. --tolerance looks past "
      "rounding for another difference."}},
    {fast_math,
     "fast-math",
     "approximate floating-point arithmetic",
     Blame::nobody,
     {"A flag such as --use_fast_math or -ftz lets the compiler flush tiny values to zero, or approximate divisions, "
      "roots and other functions. That is legal, and the result depends on it.",
      "Build without it, and use fast intrinsics only where they are safe."}},
    {build_error,
     "build-error",
     "an error in one build only",
     Blame::unknown,
     {"An optimised build can drop code or a symbol that the other needs, and each has limits of its own.",
      "Read the message: it usually names a mistake or a limit of the program's."}},
    {miscompile,
     "miscompile",
     "a miscompile",
     Blame::compiler,
     {"The checker finds no race and no undefined behaviour.", send_report}},
    {compiler_crash,
     "compiler-crash",
     "a failure",
     Blame::compiler,
     {"No program should make it do that.", send_report}},
};

// Where the kind alone would mislead.
constexpr std::pair<Detail, Advice> details[] = {
    {Detail::dangling,
     {"The memory has been freed, or its function has returned.", "Keep the object alive for as long as it is used."}},
    {Detail::host_address,
     {"The device cannot reach the host's ordinary memory.",
      "Copy the data to the device, or allocate it as managed memory."}},
    {Detail::host_object,
     {"An object that was built on the host points to the host's virtual functions.",
      "Construct the object on the device, or call the function without virtual dispatch."}},
    {Detail::null_pointer,
     {"The optimiser assumes that a pointer which is used is not null.", "Set the pointer, or test it first."}},
    {Detail::non_coherent_load,
     {"That cache is for data which nothing writes while the kernel runs.",
      "Load it with __ldcg or plainly, and do not promise with __restrict__ that it is read-only."}},
    {Detail::narrow_scope,
     {"Its scope does not reach the other thread.", "Use the atomic or the fence of the whole device."}},
    {Detail::missing_fence,
     {"The flag can arrive before the data that it announces.",
      "Put __threadfence() before the flag is set, and after it is seen."}},
    {Detail::lane_outside_mask,
     {"What a lane outside the mask gives or gets is undefined.",
      "Name every lane that takes part in the mask, and read only from those."}},
    {Detail::missing_copy_wait,
     {"A barrier does not wait for an asynchronous copy.",
      "Wait with cp.async.wait_group or cp.async.wait_all before the barrier."}},
    {Detail::missing_barrier_wait,
     {"The copy is complete only once its mbarrier says so.", "Wait on the mbarrier before the data is used."}},
    {Detail::missing_bulk_wait,
     {"The copy may still be reading or writing.", "Commit it, and wait with cp.async.bulk.wait_group."}},
    {Detail::missing_wgmma_wait,
     {"The product may still be using its registers and its tiles.", "Wait with wgmma.wait_group first."}},
    {Detail::barrier_not_set_up,
     {"Nothing makes the other threads wait for its initialisation.",
      "Put __syncthreads() between the initialisation and the first use."}},
    {Detail::wrong_phase,
     {"The wait then ends too early or never.", "Flip the phase once for each time that the barrier completes."}},
    {Detail::missing_proxy_fence,
     {"A bulk copy does not see ordinary stores by itself.", "Put fence.proxy.async after the stores."}},
};

const Entry& entry_of(CauseKind kind) { return *std::ranges::find(table, kind, &Entry::kind); }

CauseKind kind_named(std::string_view name) {
  const auto* entry = std::ranges::find(table, name, &Entry::name);
  return entry == std::end(table) ? unknown : entry->kind;
}

std::string describe(emulator::Dim3 index) {
  return index.y + index.z == 0 ? std::to_string(index.x) : fmt::format("({},{},{})", index.x, index.y, index.z);
}

std::string thread_of(const Access& access) {
  return fmt::format("thread {} of block {}", describe(access.thread), describe(access.block));
}

std::string both_sides_of(const Finding& finding) {
  if (!finding.other) return {};
  const Access& one = finding.access;
  const Access& other = *finding.other;
  const std::string here = describe(one.shown());
  const std::string there = describe(other.shown());
  const auto verb = [](const Access& access) { return access.writes ? "writes" : "reads"; };
  switch (kind_named(name(finding.kind))) {
    case shared_race:
    case global_race:
      return fmt::format(" At {} {} {} it, and at {} {} {} it.", there, thread_of(other), verb(other), here,
                         thread_of(one), verb(one));
    case async_race:
    case stream_race:
      return fmt::format(" The one is at {}, and the other at {}.", there, here);
    case uninitialised_read:
      return here == there ? "" : fmt::format(" It is read at {} and used at {}.", here, there);
    default:
      if (finding.relation == emulator::Finding::Relation::host) return fmt::format(" Its life ends at {}.", there);
      return here == there
                 ? ""
                 : fmt::format(" At {} is {}, and at {} is {}.", here, thread_of(one), there, thread_of(other));
  }
}

std::string text_in(const nlohmann::json& json, const char* member) {
  return json.contains(member) && json[member].is_string() ? json[member] : "";
}

}  // namespace

std::string_view name(CauseKind kind) { return entry_of(kind).name; }
std::string_view title(CauseKind kind) { return entry_of(kind).title; }
Blame blame(CauseKind kind) { return entry_of(kind).blame; }

Cause cause_of(CauseKind kind) {
  const Advice& advice = entry_of(kind).advice;
  return {.kind = kind, .explanation = advice.explanation, .next_step = advice.next_step};
}

Cause cause_of(const Finding& finding) {
  const CauseKind kind = kind_named(name(finding.kind));
  const auto* detail = std::ranges::find(details, finding.detail, &std::pair<Detail, Advice>::first);
  Advice advice = detail != std::end(details) ? detail->second : entry_of(kind).advice;
  if (finding.same_value) advice.explanation = "Both store the same value, so it is unlikely to change a result.";
  if (finding.warning) advice.explanation = "That is undefined, but it is common and mostly works.";
  const char* full_stop = finding.message.ends_with('.') ? "" : ".";
  Cause cause{.kind = kind,
              .explanation = finding.message + full_stop + both_sides_of(finding) + " " + advice.explanation,
              .next_step = advice.next_step,
              .finding = finding};
  cause.explanation.front() = static_cast<char>(std::toupper(cause.explanation.front()));
  if (finding.access.origin.line > 0) cause.where = finding.access.shown();
  return cause;
}

CUSHRINK_STORED(Fix, summary, patch, removes_fault, folder)

void to_json(nlohmann::json& json, const Cause& cause) {
  json = {{"kind", name(cause.kind)},
          {"file", cause.where ? nlohmann::json(cause.where->file) : nullptr},
          {"line", cause.where ? nlohmann::json(cause.where->line) : nullptr},
          {"stage", cause.stage},
          {"explanation", cause.explanation},
          {"next_step", cause.next_step},
          {"finding", cause.finding},
          {"cures", cause.cures},
          {"evidence", cause.evidence},
          {"fixes", cause.fixes},
          {"failure", cause.failure},
          {"signature", cause.signature}};
}

void from_json(const nlohmann::json& json, Cause& cause) {
  cause = {.kind = kind_named(text_in(json, "kind")),
           .stage = text_in(json, "stage"),
           .explanation = json.at("explanation"),
           .next_step = json.at("next_step"),
           .failure = text_in(json, "failure"),
           .signature = text_in(json, "signature")};
  if (!json.at("file").is_null()) cause.where = Origin{json.at("file"), json.at("line")};
  json.at("finding").get_to(cause.finding);
  json.at("cures").get_to(cause.cures);
  json.at("evidence").get_to(cause.evidence);
  json.at("fixes").get_to(cause.fixes);
}

}  // namespace cushrink
