#include "oracle/diagnosis/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "oracle/diagnosis/findings.h"
#include "oracle/diagnosis/hypotheses.h"
#include "source/symbol_name.h"

namespace cushrink::cause {
namespace {

// The kernel's name without namespaces, template arguments and parameters.
std::string bare_name(const std::string& mangled) {
  const std::string name = readable_name(mangled).substr(0, readable_name(mangled).find_first_of("<("));
  return name.substr(name.rfind(':') + 1);
}

// The uses of the name in statements in which `mark` comes before the next parenthesis.
std::vector<const Token*> uses_before(const Lab& lab, std::string_view name, std::string_view mark) {
  std::vector<const Token*> uses;
  const Token* use = nullptr;
  for (const Token& token : lab.tokens) {
    if (use && token.text == mark) uses.push_back(use);
    if (token.text == mark || token.text == "(" || token.text == ";") use = nullptr;
    if (token.text == name) use = &token;
  }
  return uses;
}

// Of several launches of the kernel, the first that fails.
const Token* failing_launch(Lab& lab, const std::vector<const Token*>& launches) {
  if (launches.size() == 1) return launches.front();
  Remedy remedy;
  for (const Token* launch : launches) {
    const Token* start = launch;
    while (start[-1].text == "::") start -= 2;
    remedy.sites.push_back({launch->range.begin, Edit::insert(start->range.begin, "true ? void() : ")});
  }
  return launches[find_needed_site(lab, remedy, false).value_or(0)];
}

std::vector<Attempt> bound_launch(const Lab& lab, std::string_view kernel) {
  Edit edit;
  const Token* global = nullptr;
  for (const Token& token : lab.tokens) {
    if (token.text == "__global__") global = &token;
    if (token.text == "__launch_bounds__" || token.text == "{" || token.text == ";") global = nullptr;
    if (global && token.text == kernel) edit += Edit::insert(token.range.begin, "__launch_bounds__(1024) ");
  }
  return {{"Let ptxas know the largest block with __launch_bounds__", edit}};
}

Edit raise_stack(const Lab& lab, int kilobytes) {
  const std::vector<const Token*> mains = uses_before(lab, "main", "(");
  if (mains.empty()) return {};
  const Token* end = lab.tokens.data() + lab.tokens.size();
  const Token* brace = std::ranges::find(mains.back(), end, "{", &Token::text);
  if (brace == end) return {};
  return Edit::insert(brace->range.end,
                      fmt::format("\n  cudaDeviceSetLimit(cudaLimitStackSize, {} * 1024);", kilobytes));
}

bool reaches(const Node& from, const Node& function, std::set<const Node*>& seen) {
  if (&from == &function) return true;
  return seen.insert(&from).second && std::ranges::any_of(from.subtree(), [&](const Node& node) {
           return node.is(Kind::call) && node.target && reaches(*node.target, function, seen);
         });
}

std::optional<Origin> recursive_call(Lab& lab) {
  if (!lab.syntax()) return {};
  for (const Node* call : lab.syntax()->all(Kind::call)) {
    std::set<const Node*> seen;
    const Node* caller = call->enclosing_function();
    if (call->flags.on_device && call->target && caller && reaches(*call->target, *caller, seen)) {
      return lab.origin_at(call->range.begin);
    }
  }
  return {};
}

}  // namespace

Cause refused_launch(Lab& lab) {
  const Divergence& divergence = lab.examination.divergence;
  const std::string kernel = bare_name(divergence.kernel);
  Cause cause{.kind = "launch-resources",
              .explanation =
                  fmt::format("In the {} build, {} needs more registers or memory for a block of this size than the "
                              "device has. The launch fails with error {}, and the kernel never runs.",
                              divergence.failing == Side::debug ? "debug" : "release", kernel, divergence.cuda_error),
              .next_step =
                  "Give the kernel __launch_bounds__, or launch smaller blocks. Call cudaGetLastError after a launch."};
  std::vector<const Token*> uses = uses_before(lab, kernel, "<<<");
  if (!uses.empty()) {
    cause.where = lab.origin_at(failing_launch(lab, uses)->range.begin);
  } else if (uses = uses_before(lab, kernel, ","); !uses.empty()) {
    cause.where = lab.origin_at(uses.front()->range.begin);  // An argument of cudaLaunchKernel.
  }
  if (lab.depth != Depth::advice) return cause;
  // No block is too large for 64 registers a thread.
  Probe capped = with_flags("-maxrregcount=64");
  if (divergence.failing == Side::debug) std::swap(capped.experiment.debug_flags, capped.experiment.release_flags);
  if (agree(lab.run({&capped, 1}).front())) cause.cures.emplace_back("-maxrregcount=64");
  cause.fixes = try_fixes(lab, bound_launch(lab, kernel), nullptr);
  return cause;
}

std::vector<Attempt> larger_stacks(const Lab& lab) {
  std::vector<Attempt> attempts;
  // The driver reserves this for every thread that the GPU can hold: 32 KB come to 8 GB on a large one.
  for (const int kilobytes : {8, 32}) attempts.push_back({"Raise the stack limit", raise_stack(lab, kilobytes)});
  return attempts;
}

std::optional<Hypothesis> small_stack(Lab& lab) {
  const Divergence& divergence = lab.examination.divergence;
  if (divergence.kind != Divergence::Kind::fault || !lab.settings.on_gpu()) return {};
  const Edit edit = larger_stacks(lab).back().edit;
  if (edit.replacements.empty()) return {};
  Cause cause = advice_for(emulator::Finding::Kind::stack_overflow);
  cause.explanation = "A thread overflows its stack. " + cause.explanation;
  return Hypothesis{cause, {"With a larger stack", lab.with_edit(edit)}, [&lab](Cause& found) {
                      found.where = recursive_call(lab);
                      if (lab.depth == Depth::advice) found.fixes = try_fixes(lab, larger_stacks(lab), nullptr);
                    }};
}

}  // namespace cushrink::cause
