#include "support/worker.h"

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "helpers/waiting.h"
#include "support/errors.h"
#include "support/installation.h"
#include "support/stop.h"

namespace cushrink {
namespace {

using End = WorkerPool::Reply::End;

constexpr Seconds ample{60};

Command worker() { return {.arguments = {this_program().parent_path() / "obedient_worker"}}; }

int who(WorkerPool& pool) { return std::stoi(pool.ask("who", ample).bytes); }

TEST(WorkerPool, CarriesEmptyAndLargeMessages) {
  WorkerPool pool(worker(), 1);
  EXPECT_EQ(pool.ask("", ample).bytes, "");
  const std::string large(5 << 20, '\0');
  EXPECT_TRUE(pool.ask(large, ample).bytes == large);
}

TEST(WorkerPool, AWorkerOutlivesItsFirstThreadButNotThePool) {
  int first = 0;
  {
    WorkerPool pool(worker(), 2, 1);
    std::thread([&] { first = who(pool); }).join();
    EXPECT_EQ(who(pool), first);
  }
  EXPECT_FALSE(testing::is_alive(first));
}

TEST(WorkerPool, ACrashAHangAndARetirementEachCostOneWorker) {
  WorkerPool pool(worker(), 1, 1);
  const auto crash = pool.ask("crash", ample);
  EXPECT_EQ(crash.end, End::crashed);
  EXPECT_EQ(crash.bytes, "last words");
  EXPECT_EQ(pool.ask("hang", Seconds(0.05)).end, End::time_limit);
  const int retired = std::stoi(pool.ask("retire", ample).bytes);
  EXPECT_NE(who(pool), retired);
  EXPECT_EQ(pool.lost(), 3);
}

TEST(WorkerPool, ARequestIsNotBlamedForAWorkerKilledFromOutside) {
  WorkerPool pool(worker(), 1);
  ::kill(who(pool), SIGKILL);
  EXPECT_EQ(pool.ask("echo", ample).bytes, "echo");
}

TEST(WorkerPool, MoreThreadsThanWorkersEachGetTheirOwnAnswer) {
  WorkerPool pool(worker(), 2);
  std::vector<std::jthread> threads(6);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&pool, request = std::to_string(i)] {
      for (int repeat = 0; repeat < 50; ++repeat) EXPECT_EQ(pool.ask(request, ample).bytes, request);
    });
  }
}

TEST(WorkerPool, AWorkerThatCannotStartIsAnError) {
  WorkerPool pool({.arguments = {"sh", "-c", "echo no driver >&2"}}, 1);
  EXPECT_THAT([&] { pool.ask("", ample); },
              ::testing::ThrowsMessage<EnvironmentError>(::testing::HasSubstr("no driver")));
}

TEST(WorkerPool, EndsOnAStop) {
  WorkerPool pool(worker(), 1);
  stop_after(Seconds(0.1));
  EXPECT_THROW(pool.ask("hang", ample), Stopped);
  request_stop(StopReason::none);
  EXPECT_EQ(pool.ask("echo", ample).bytes, "echo");
}

}  // namespace
}  // namespace cushrink
