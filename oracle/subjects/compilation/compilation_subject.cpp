#include "oracle/subjects/compilation/compilation_subject.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>
#include <nlohmann/json.hpp>

#include "oracle/project/project_flags.h"
#include "oracle/subjects/compilation/kernel_slices.h"
#include "oracle/subjects/compilation/shortcuts.h"
#include "oracle/toolchain/nvcc_options.h"
#include "support/errors.h"

namespace cushrink {
namespace {

using namespace compilation;

// Judges by the cheapest way that reached the failure for the last guarded program, and guards by the real one.
class CompilationSubject final : public CudaSubject {
 public:
  CompilationSubject(const Settings& settings, Identity identity)
      : settings_(settings),
        identity_(std::move(identity)),
        shortcuts_(shortcuts(settings, identity_)),
        real_way_(real_way(settings, identity_)),
        way_(real_way_),
        shortcuts_to_try_(shortcuts_.size()) {
    if (identity_.other_side_builds) {
      const Side other = identity_.side == Side::debug ? Side::release : Side::debug;
      other_side_ = plan_for(settings, other, identity_.extent, identity_.file_name);
    }
  }

  std::string name() const override { return "compilation"; }

  Verdict judge(const Source& candidate) override {
    const Verdict verdict = verdict_on(way()(candidate.text()));
    // Any broken program is refused. The fault is that only one build refuses it.
    const bool is_refusal = identity_.failure.kind == CompilerFailure::Kind::refusal;
    return verdict.interesting() && is_refusal ? check_other_side(candidate) : verdict;
  }

  Verdict guard(const Source& candidate) override {
    Verdict verdict = verdict_on(real_way_(candidate.text()));
    if (verdict.interesting()) verdict = check_other_side(candidate);
    if (verdict.interesting()) choose_way(candidate);
    return verdict;
  }

  std::vector<std::string> guards() const override {
    std::vector<std::string> phrases{
        fmt::format("{} fails in the same way ({})", identity_.failure.stage, identity_.failure.signature)};
    if (identity_.other_side_builds) phrases.emplace_back("the other build still compiles");
    return phrases;
  }

  nlohmann::json identity() const override {
    return {{"subject", name()}, {"links", identity_.extent == Extent::program}, {"fault", identity_}};
  }

  // The reproducer needs no main unless the failure comes with linking.
  Settings settings_for(const Source& reproducer) const override {
    if (!identity_.file_name.ends_with(".cu") || identity_.extent == Extent::program) return settings_;
    Settings settings = without_needless_flags(settings_, reproducer);
    if (!has_flag(settings.common_flags, {"--compile"})) settings.common_flags.emplace_back("-c");
    return settings;
  }

  Verification verify(const Reproducer& reproducer) override {
    const Settings settings = settings_for(reproducer.source);
    const auto guarded = start([&] { return guard(reproducer.source); });
    const Both<Executable> built = for_both(
        [&](Side side) { return build_executable(reproducer.source, settings, side, Seconds(identity_.time_limit)); });
    if (built[identity_.side].compiled()) return {"it compiles"};
    if (!guarded.get().interesting()) return {guarded.get().reason};
    return {.builds = {behaviour_of(built.debug, reproducer.source, nullptr),
                       behaviour_of(built.release, reproducer.source, nullptr)}};
  }

  // A new subject has forgotten the shortcuts that only worked with the headers' names.
  std::optional<Start> next(const Source& best) override {
    std::optional<Source> inlined = inline_headers(best, settings_, identity_);
    if (!inlined) return {};
    return Start{std::make_shared<CompilationSubject>(settings_, identity_),
                 std::move(*inlined),
                 {"The failure needs a header, so its text is reduced too."},
                 true};
  }

  void choose_way(const Source& accepted) {
    for (std::size_t i = 0; i < shortcuts_to_try_; ++i) {
      Route way = shortcuts_[i](accepted.text());
      if (way(accepted.text()) != identity_.failure) continue;
      const std::lock_guard lock(mutex_);
      way_ = std::move(way);
      shortcuts_to_try_ = i + 1;
    }
  }

 private:
  Route way() {
    const std::lock_guard lock(mutex_);
    return way_;
  }

  Verdict verdict_on(const std::optional<CompilerFailure>& failure) const {
    if (!failure) return {Verdict::Kind::no_fault};
    if (failure == identity_.failure) return {Verdict::Kind::same_fault};
    const bool refused = failure->kind == CompilerFailure::Kind::refusal;
    return {refused ? Verdict::Kind::not_built : Verdict::Kind::other_fault,
            failure->stage + ": " + failure->signature};
  }

  Verdict check_other_side(const Source& candidate) const {
    const auto failure =
        other_side_ ? follow(*other_side_, candidate.text(), Seconds(identity_.time_limit)).failure : std::nullopt;
    if (!failure) return {Verdict::Kind::same_fault};
    return {Verdict::Kind::other_fault, "the other build fails too: " + failure->signature};
  }

  Settings settings_;
  Identity identity_;
  std::vector<Shortcut> shortcuts_;
  Route real_way_;
  std::mutex mutex_;
  Route way_;
  std::atomic<std::size_t> shortcuts_to_try_;  // The later ones are dearer than the way in use.
  std::optional<Plan> other_side_;             // If it has to build.
};

}  // namespace

Start start_with_compilation(const Examination& examination, const std::optional<Identity>& identity) {
  if (!identity) {
    throw EnvironmentError(
        "nvcc failed, but its stages succeed when they are run one by one. Reduce it with a test of your own: cushrink "
        "TEST FILE");
  }
  auto subject = std::make_shared<CompilationSubject>(examination.settings, *identity);
  Source source = examination.source;
  subject->choose_way(source);
  const std::string& stage = identity->failure.stage;
  if (identity->file_name.ends_with(".cu") && (stage == "nvvm" || stage == "ptxas")) {
    offer_kernel_slices(examination, [&](const Source& slice) {
      const bool fails = subject->judge(slice).interesting() && subject->guard(slice).interesting();
      if (fails) source = slice;
      return fails;
    });
  }
  return {std::move(subject), source};
}

std::shared_ptr<CudaSubject> restore_compilation_subject(const Settings& settings, const nlohmann::json& identity) {
  return std::make_shared<CompilationSubject>(settings, identity.at("fault").get<Identity>());
}

}  // namespace cushrink
