#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <thread>

#include "helpers/waiting.h"
#include "reducer/toy.h"
#include "support/flaky.h"

namespace cushrink::testing {
namespace {

bool has_three_lines(const std::string& text) { return has(text, "w7;") && has(text, "w120;") && has(text, "w121;"); }
const std::string three_lines = "w7;\nw120;\nw121;\n";

// Ends at times that depend on the text, so that attempts overtake each other.
TextTest slowly(const TextTest& test) {
  return [test](const std::string& text) {
    std::this_thread::sleep_for(std::chrono::microseconds(stable_hash(text) % 2000));
    return test(text);
  };
}

class Search : public ::testing::TestWithParam<unsigned> {
 protected:
  void TearDown() override { request_stop(StopReason::none); }

  SearchOptions options_ = options_with({"remove-lines"}, GetParam());
};

INSTANTIATE_TEST_SUITE_P(Jobs, Search, ::testing::Values(1, 2, 16), ::testing::PrintToStringParamName());

TEST_P(Search, FindsAFewLinesAmongManyWithFewCallsAndNoRepeat) {
  ToySubject subject(slowly(has_three_lines));
  EXPECT_EQ(reduced(numbered_lines(4000), subject, options_), three_lines);
  EXPECT_LT(subject.calls, 150 + 40 * GetParam());
  EXPECT_EQ(subject.repeats, 0);
  EXPECT_LE(subject.most_at_once, GetParam());
}

TEST_P(Search, ReportsABestThatWithstandsManyCandidatesOnce) {
  const std::string needed = numbered_lines(400);
  ToySubject subject(slowly([&](const std::string& text) { return text.starts_with(needed); }));
  std::vector<std::string> stalled;
  SearchState state{Source(needed)};
  search(subject, state, options_, {.stalled = [&](const Version& best) { stalled.push_back(best.source.text()); }});
  EXPECT_EQ(stalled, std::vector{needed});
}

TEST_P(Search, NeverAcceptsAMergeOfSuccessesThatExcludeEachOther) {
  const auto one_of_each_pair = [](const std::string& text) {
    for (int i = 0; i < 20; ++i) {
      if (!has(text, "w" + std::to_string(i) + ";") && !has(text, "w" + std::to_string(39 - i) + ";")) return false;
    }
    return true;
  };
  ToySubject subject(slowly(one_of_each_pair));
  const std::string result = reduced(numbered_lines(40), subject, options_);
  EXPECT_TRUE(one_of_each_pair(result));
  EXPECT_EQ(measure(result).lines, 20);
}

TEST_P(Search, TriesAFailedEditAgainOnceTheProgramHasChanged) {
  // A line can go only after the one before it.
  ToySubject subject([](const std::string& text) { return !text.empty() && numbered_lines(12).ends_with(text); });
  EXPECT_EQ(reduced(numbered_lines(12), subject, options_), "w11;\n");
}

TEST_P(Search, CountsASimplerTokenAsSmallerAndNeverGoesInCircles) {
  const Rewrite to_constant("x", "1000"), halve("1000", "500"), lower("500", "400"), back("400", "x");
  options_.passes = {&to_constant, &halve, &lower, &back};
  ToySubject subject([](const std::string&) { return true; });
  EXPECT_EQ(reduced("x;", subject, options_), "400;");
}

TEST_P(Search, KeepsAGrowingStepOnlyIfTheCleanUpEndsSmaller) {
  const Rewrite pays("call", "junk junk", {.grows = true}), does_not("stays", "one more", {.grows = true}),
      clean_up("junk", "");
  options_.passes = {&pays, &does_not, &clean_up};
  ToySubject subject([](const std::string&) { return true; });
  EXPECT_EQ(token_hash(reduced("stays call; call;", subject, options_)), token_hash("stays;;"));
}

// `prop` can go only after two sideways steps, and the steps go round in a circle.
class Walk : public Search {
 protected:
  void SetUp() override {
    options_.passes = {&ab_, &bc_, &ca_, &drop_};
    options_.is_worth_a_walk = [](const Version&) { return true; };
  }

  const Rewrite ab_{"a", "b", {.sideways = true}}, bc_{"b", "c", {.sideways = true}}, ca_{"c", "a", {.sideways = true}};
  const Rewrite drop_{"prop", ""};
  ToySubject subject_{slowly([](const std::string& text) { return has(text, "prop") || has(text, "c"); })};
};

INSTANTIATE_TEST_SUITE_P(Jobs, Walk, ::testing::Values(1, 16), ::testing::PrintToStringParamName());

TEST_P(Walk, LeavesAFixedPointSidewaysAndEnds) {
  EXPECT_EQ(token_hash(reduced("a prop;", subject_, options_)), token_hash("c;"));
}

TEST_P(Walk, ChangesNothingUnlessItGains) {
  subject_.passes_guard = [](const std::string& text) { return has(text, "prop"); };
  EXPECT_EQ(reduced("a prop;", subject_, options_), "a prop;");
}

TEST_P(Walk, IsTakenOnlyWhereItIsWanted) {
  options_.is_worth_a_walk = [](const Version&) { return false; };
  EXPECT_EQ(reduced("a prop;", subject_, options_), "a prop;");
  EXPECT_EQ(subject_.calls, 1);
}

TEST(VerdictCache, TellsEqualTextsFromDifferentLinesApart) {
  const Source both("x;\nx;\n", "a.cu");
  const Version first(both.apply(Edit::remove({3, 6}))), second(both.apply(Edit::remove({0, 3})));
  VerdictCache cache;
  cache.reject(first, Verdict::Kind::other_fault);
  EXPECT_EQ(cache.claim(first), VerdictCache::Known::rejected);
  EXPECT_EQ(cache.claim(second), VerdictCache::Known::nothing);
  cache.reject(first, Verdict::Kind::not_built);
  EXPECT_EQ(cache.claim(second), VerdictCache::Known::rejected);
}

TEST_P(Search, SavesOnlyWhatTheSlowGuardPassed) {
  const auto is_sound = [](const std::string& text) { return has(text, "w50;") && has(text, "w199;"); };
  ToySubject subject(slowly(has_three_lines));
  subject.passes_guard = slowly(slowly(is_sound));
  SearchState state{Source(numbered_lines(200))};
  SearchObserver observer;
  observer.save = [&](const SearchState& saved, const auto&) { EXPECT_TRUE(is_sound(saved.best->source.text())); };
  search(subject, state, options_, observer);
  EXPECT_EQ(state.best->source.text(), "w7;\nw50;\nw120;\nw121;\nw199;\n");
}

TEST_P(Search, NeverTouchesAKeptRegion) {
  const std::string region = "// cushrink: keep\nint  a;  // why\n// cushrink: end";
  ToySubject subject([](const std::string&) { return true; });
  options_ = options_with({"remove-lines", "remove-comments", "remove-items", "remove-tokens"}, GetParam());
  EXPECT_EQ(reduced("int b;\n" + region + "\nint c;\n", subject, options_), region + "\n");
}

TEST_P(Search, ReducesAFaultThatShowsInThreeRunsOfTen) {
  // Without w3 the fault shows a hundredth as often.
  std::mutex mutex;
  std::mt19937 random(1);
  const auto run = [&](const std::string& text) {
    const std::lock_guard lock(mutex);
    return has(text, "w20;") && std::bernoulli_distribution(has(text, "w3;") ? 0.3 : 0.003)(random);
  };
  std::atomic<bool> lucky = true;  // One candidate gets by that should not.
  ToySubject subject([&](const std::string& text) {
    if (has(text, "w20;") && !has(text, "w3;") && text.size() < 100 && lucky.exchange(false)) return true;
    return shows_fault(0.3, [&] { return run(text); });
  });
  options_.flaky = true;
  const std::string result = reduced(numbered_lines(64), subject, options_);
  EXPECT_TRUE(has(result, "w3;") && has(result, "w20;")) << result;
  EXPECT_LE(measure(result).lines, 8) << result;
}

TEST_P(Search, RetriesAnErrorOfTheMachineAndDoesNotCacheIt) {
  std::mutex mutex;
  std::set<std::string> failed_once;
  ToySubject subject([&](const std::string& text) {
    const std::lock_guard lock(mutex);
    if (failed_once.insert(text).second) throw EnvironmentError("out of memory");
    return has_three_lines(text);
  });
  EXPECT_EQ(reduced(numbered_lines(200), subject, options_), three_lines);
}

TEST_P(Search, PassesOverACandidateThatAlwaysBreaksTheMachine) {
  ToySubject subject([](const std::string& text) {
    return has(text, "w7;") ? has_three_lines(text) : throw EnvironmentError("out of memory");
  });
  EXPECT_EQ(reduced(numbered_lines(200), subject, options_), three_lines);
}

TEST_P(Search, ReportsAMachineThatStaysBrokenAndCanGoOnAfterwards) {
  std::atomic<int> calls_left = 10;
  ToySubject subject([&](const std::string& text) {
    return --calls_left > 0 ? has_three_lines(text) : throw EnvironmentError("the GPU is lost");
  });
  SearchState state{Source(numbered_lines(200))};
  EXPECT_THROW(search(subject, state, options_), EnvironmentError);
  calls_left = 1'000'000;
  search(subject, state, options_);
  EXPECT_EQ(state.best->source.text(), three_lines);
}

TEST_P(Search, GoesOnFromItsSavedStateAfterEachStop) {
  std::atomic<int> calls = 0;
  ToySubject subject([&](const std::string& text) {
    if (++calls % 5 == 0) request_stop(StopReason::interrupt);
    return has_three_lines(text);
  });
  nlohmann::json saved = SearchState(Source(numbered_lines(500)));
  SearchObserver observer;
  observer.save = [&](const SearchState& state, const auto&) { saved = state; };
  int stops = 0;
  for (bool finished = false; !finished; request_stop(StopReason::none)) {
    SearchState state = saved;
    try {
      finished = search(subject, state, options_, observer) == SearchEnd::fixed_point;
    } catch (const Stopped&) {
      ++stops;
    }
  }
  EXPECT_GT(stops, 1);
  EXPECT_EQ(saved.get<SearchState>().best->source.text(), three_lines);
  EXPECT_EQ(subject.repeats, 0);
}

TEST_P(Search, PausesAtItsGoal) {
  ToySubject subject(slowly(has_three_lines));
  SearchState state{Source(numbered_lines(4000))};
  options_.goal = 7000;
  EXPECT_EQ(search(subject, state, options_), SearchEnd::goal);
  EXPECT_LT(state.best->weight.tokens, 7000);
}

TEST_P(Search, PausesInTimeForWhatFollowsIt) {
  ToySubject subject(has_three_lines);
  SearchState state{Source(numbered_lines(200))};
  stop_after(Seconds(1000));
  options_.reserve = Seconds(2000);
  EXPECT_EQ(search(subject, state, options_), SearchEnd::out_of_time);
}

TEST(SearchOnManyCores, KeepsThemAllBusy) {
  constexpr int jobs = 8;
  std::atomic<int> calls = 0;
  std::atomic<int>* most_at_once = nullptr;
  ToySubject subject([&](const std::string&) {
    // The first two rounds of splitting have fewer chunks than there are cores.
    if (++calls > 5) eventually([&] { return *most_at_once == jobs; });
    return false;
  });
  most_at_once = &subject.most_at_once;
  reduced(numbered_lines(64), subject, options_with({"remove-lines"}, jobs));
  EXPECT_EQ(subject.most_at_once, jobs);
}

std::string rebased(const std::string& text, const Edit& first, const Edit& second) {
  const Version start{Source(text)};
  const Version next(start, splice(text, std::span(&first, 1)));
  const std::optional<Edit> moved = rebase(second, start, next);
  return moved ? next.source.apply(*moved).text() : "gone";
}

TEST(Rebase, FollowsTextThatWasShiftedMovedOrChangedInside) {
  EXPECT_EQ(rebased("a; b; c;", Edit::remove({0, 3}), Edit::remove({6, 8})), "b; ");
  EXPECT_EQ(rebased("f(a + b)", Edit::replace({0, 8}, Range{2, 7}), Edit::replace({2, 7}, Range{6, 7})), "b");
  EXPECT_EQ(rebased("if (x) { a; b; }", Edit::remove({9, 12}), Edit::replace({0, 16}, Range{7, 16})), "{ b; }");
}

TEST(Rebase, DropsAnEditWhosePlaceIsGoneOrCut) {
  EXPECT_EQ(rebased("a; b; c;", Edit::remove({0, 6}), Edit::remove({3, 5})), "gone");
  EXPECT_EQ(rebased("a + b + c", Edit::remove({0, 4}), Edit::replace({0, 5}, "0")), "gone");
}

TEST(Rebase, KeepsAnEditThatHasOnlyLostAUse) {
  EXPECT_EQ(rebased("int a; a; a;", Edit::remove({7, 9}),
                    Edit::remove({0, 6}) + Edit::replace({7, 8}, "0") + Edit::replace({10, 11}, "0")),
            "  0;");
}

}  // namespace
}  // namespace cushrink::testing
