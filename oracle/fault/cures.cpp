#include "oracle/fault/cures.h"

#include "oracle/fault/changes.h"
#include "support/flaky.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;

// Where a cure can act.
enum class Scope {
  anywhere,
  device,    // Only if the device's results differ.
  launches,  // The same, and only between the launches of a program.
  host,
  host_detail,  // Only worth a try once plain_host has cured.
};

struct Entry {
  Cure cure;
  const char* label;
  Scope scope;
  std::optional<Change> (*make)(const Builds&);
};

std::optional<Change> when(bool applies, Change change) {
  return applies ? std::optional(std::move(change)) : std::nullopt;
}

std::optional<Change> host_flag(const char* flag) {
  return Change{.flags = {Words{"-Xcompiler", flag}, Words{"-Xcompiler", flag}}};
}

constexpr Entry table[] = {
    {Cure::same_macros, "with the release build's macros in both builds", Scope::anywhere, changes::same_macros},
    {Cure::large_stack, "with a larger stack", Scope::device,
     [](const Builds& builds) { return when(builds.symptom.kind == Divergence::Kind::fault, {.roomy = true}); }},
    {Cure::launch_bounds, "with __launch_bounds__", Scope::device, changes::launch_bounds},
    {Cure::no_contraction, "with -fmad=false", Scope::device, changes::no_contraction},
    {Cure::no_fast_math, "without approximate arithmetic", Scope::device, changes::no_fast_math},
    {Cure::declared_asm, "with the asm statements declaring all that they use", Scope::device, changes::declared_asm},
    {Cure::no_assumption, "without __builtin_assume", Scope::device, changes::no_assumption},
    {Cure::no_restrict, "without __restrict__", Scope::device, changes::no_restrict},
    {Cure::writable_symbol, "without const on the symbols that the host writes", Scope::launches,
     changes::writable_symbol},
    {Cure::same_flags, "with the same flags in both builds, optimisation aside", Scope::anywhere, changes::same_flags},
    {Cure::serialised, "with the host waiting for each launch and copy", Scope::launches,
     [](const Builds& builds) { return when(builds.ways.release.on_gpu, {.serialised = true}); }},
    {Cure::plain_host, "with the host code unoptimised", Scope::host,
     [](const Builds& builds) {
       return when(!builds.testbed.settings().emulator_is_reference,
                   {.flags = {Words{}, Words{"-O0", "-Xcompiler", "-O0"}}});
     }},
    {Cure::host_wraps, "with -Xcompiler -fwrapv", Scope::host_detail,
     [](const Builds&) { return host_flag("-fwrapv"); }},
    {Cure::host_initialises, "with -Xcompiler -ftrivial-auto-var-init=zero", Scope::host_detail,
     [](const Builds&) { return host_flag("-ftrivial-auto-var-init=zero"); }},
    {Cure::host_aliases, "with -Xcompiler -fno-strict-aliasing", Scope::host_detail,
     [](const Builds&) { return host_flag("-fno-strict-aliasing"); }},
    {Cure::host_no_contraction, "with -Xcompiler -ffp-contract=off", Scope::host_detail,
     [](const Builds&) { return host_flag("-ffp-contract=off"); }},
    {Cure::host_no_fast_math, "with -Xcompiler -fno-fast-math", Scope::host_detail,
     [](const Builds&) { return host_flag("-fno-fast-math"); }},
    {Cure::plain_ptxas, "with -Xptxas -O0", Scope::device,
     [](const Builds& builds) {
       return when(builds.ways.release.on_gpu, {.flags = {Words{}, Words{"-Xptxas", "-O0"}}});
     }},
};

const Entry& entry_of(Cure cure) { return *std::ranges::find(table, cure, &Entry::cure); }

std::vector<Cure> cures_where(bool (*wanted)(Scope)) {
  std::vector<Cure> cures;
  for (const Entry& entry : table) {
    if (wanted(entry.scope)) cures.push_back(entry.cure);
  }
  return cures;
}

Way changed(Way way, const Change& change, const Source& source) {
  const Side side = way.side;
  if (!change.remedy.sites.empty() && (!change.remedy.release_only || side == Side::release))
    way.source = source.apply(change.remedy.edit());
  if (change.release_flags_in_both) way.side = Side::release;
  way.flags = change.flags[side];
  way.removed_flags = change.removed_flags;
  way.roomy = change.roomy;
  way.serialised = change.serialised;
  return way;
}

}  // namespace

std::string_view label(Cure cure) { return entry_of(cure).label; }

bool is_for_host(Cure cure) { return cure != Cure::none && entry_of(cure).scope >= Scope::host; }

std::vector<Cure> cures_in_order() {
  return cures_where([](Scope scope) { return scope != Scope::host_detail; });
}

std::optional<Change> change_for(Cure cure, const Builds& builds) {
  const Entry& entry = entry_of(cure);
  if (entry.scope >= Scope::launches && !builds.testbed.is_whole_program()) return {};
  const bool needs_device = entry.scope == Scope::device || entry.scope == Scope::launches;
  if (needs_device && builds.symptom.is_of_values() && builds.symptom.same_data) return {};
  return entry.make(builds);
}

std::optional<Divergence> divergence_under(const Change& change, const Builds& builds) {
  const Way reference = changed(builds.ways.debug, change, builds.testbed.source());
  const Way other = changed(builds.ways.release, change, builds.testbed.source());
  std::optional<Divergence> seen;
  shows_fault(builds.symptom.rate, [&] {
    seen = builds.testbed.compare(reference, other);
    return !seen || seen->exists() || seen->both_fail;
  });
  return seen && !seen->exists() && seen->both_fail ? std::nullopt : seen;
}

CureResult try_change(const Change& change, const Builds& builds) {
  const std::optional<Divergence> seen = divergence_under(change, builds);
  if (!seen) return CureResult::inconclusive;
  return seen->exists() ? CureResult::does_not_cure : CureResult::cures;
}

void build_for(Cure cure, const Builds& builds) {
  const std::optional<Change> change = cure == Cure::none ? std::nullopt : change_for(cure, builds);
  if (change) builds.testbed.built(changed(builds.ways.release, *change, builds.testbed.source()));
}

std::vector<CureTrial> try_cures(std::span<const Cure> cures, const Builds& builds) {
  const auto results = start_each(cures, [&](Cure cure) -> std::optional<CureResult> {
    const std::optional<Change> change = change_for(cure, builds);
    return change ? std::optional(try_change(*change, builds)) : std::nullopt;
  });
  std::vector<CureTrial> trials;
  for (std::size_t i = 0; i < cures.size(); i++) {
    if (!results[i].get()) continue;
    trials.push_back({cures[i], *results[i].get()});
    if (trials.back().result != CureResult::cures) continue;
    if (cures[i] != Cure::plain_host) break;
    const auto details = try_cures(cures_where([](Scope scope) { return scope == Scope::host_detail; }), builds);
    const bool is_named = details.back().result == CureResult::cures;
    trials.insert(is_named ? trials.end() : trials.end() - 1, details.begin(), details.end());
    break;
  }
  return trials;
}

}  // namespace cushrink
