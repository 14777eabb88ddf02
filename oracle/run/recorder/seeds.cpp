// The usual sources of seeds give every run the same values, so that both builds work on the same data.

#include "oracle/run/recorder/seeds.h"

#include <sys/time.h>
#include <sys/types.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <span>

#include "emulator/runtime/program.h"
#include "emulator/runtime/protocol.h"
#include "oracle/run/recorder/next.h"

namespace cushrink::recorder {
namespace {

using namespace std::string_view_literals;
using program::imports_any;
using program::is_users_code;
using Nanoseconds = std::int64_t;

constexpr Nanoseconds second = 1'000'000'000;
constexpr Nanoseconds epoch = protocol::pinned_time * second;

Nanoseconds since_first_reading() {
  const auto read = [] {
    static auto* const real = next<int(clockid_t, timespec*)>("clock_gettime");
    timespec now{};
    real(CLOCK_MONOTONIC, &now);
    return now.tv_sec * second + now.tv_nsec;
  };
  static const Nanoseconds first = read();
  return read() - first;
}

// A deadline means something to the kernel only if it comes from the real clock.
bool can_pin_clocks() {
  static const bool has_deadlines =
      imports_any({"timedwait", "clockwait", "timedlock", "clocklock", "timedrdlock", "timedwrlock", "clockrdlock",
                   "clockwrlock", "wait_until", "clock_nanosleep", "timer_settime", "timerfd_settime"});
  return !has_deadlines;
}

// The real id is needed to name the process to the kernel or to others, and to keep the files of two runs apart.
bool can_pin_process_id() {
  static const bool is_needed =
      imports_any({"kill", "fork", "sigqueue", "sched_", "priority", "prlimit", "ptrace", "pgid", "syscall", "shm_open",
                   "sem_open", "popen", "spawn", "\0system\0"sv, "\0bind\0"sv, "MPI_"});
  return !is_needed;
}

// Whether the caller is to get our value. Libraries keep the real ones.
bool pins(const char* source, const void* caller, bool can_pin) {
  if (!is_users_code(caller)) return false;
  note_source(source, can_pin);
  return can_pin;
}

// The first readings, from which seeds are taken, are a tick apart. Later ones keep real time, so that a loop that
// watches the clock ends. A program that sleeps must see the time pass at once.
Nanoseconds elapsed() {
  constexpr Nanoseconds tick = 1'000'003;
  static const std::int64_t counted = imports_any({"sleep", "select", "poll"}) ? 1 : 32;
  static std::atomic<std::int64_t> readings = 0;
  const Nanoseconds real = since_first_reading();
  const std::int64_t reading = ++readings;
  return reading <= counted ? reading * tick : (counted + 1) * tick + real;
}

// SplitMix64.
std::uint64_t random_word() {
  static std::atomic<std::uint64_t> state = 0;
  std::uint64_t word = state += 0x9e3779b97f4a7c15;
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

void fill_randomly(void* buffer, std::size_t size) {
  std::ranges::generate(std::span(static_cast<std::uint8_t*>(buffer), size), random_word);
}

int read_clock(clockid_t clock, timespec* result) {
  const Nanoseconds now = (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? epoch : 0) + elapsed();
  *result = {now / second, now % second};
  return 0;
}

int read_time_of_day(timeval* result) {
  const Nanoseconds now = epoch + elapsed();
  if (result) *result = {now / second, now % second / 1000};
  return 0;
}

}  // namespace

// It takes no lock, since a signal handler may read a clock.
void note_source(const char* name, bool pinned) {
  static std::array<std::atomic<const char*>, 64> noted;
  for (std::atomic<const char*>& slot : noted) {
    const char* known = nullptr;
    if (slot.compare_exchange_strong(known, name)) return protocol::trace(pinned ? "pinned" : "varying", name);
    if (known == name) return;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses)

// Defines the library function `symbol`. If it can be pinned, the user's code gets the last argument's value.
#define REPLACE(Result, name, symbol, source, parameters, arguments, can_pin, ...)            \
  Result replaced_##name parameters __asm__(symbol);                                          \
  Result replaced_##name parameters {                                                         \
    static auto* const real = next<Result parameters>(symbol);                                \
    return pins(source, __builtin_return_address(0), can_pin) ? __VA_ARGS__ : real arguments; \
  }
#define REPLACE_C(Result, name, ...) REPLACE(Result, name, #name, #name, __VA_ARGS__)
#define NOTE(Result, name, parameters, arguments) REPLACE_C(Result, name, parameters, arguments, false, Result())

// clang-format off
REPLACE_C(int, clock_gettime, (clockid_t clock, timespec* result), (clock, result), can_pin_clocks(),
          read_clock(clock, result))
REPLACE_C(int, timespec_get, (timespec* result, int base), (result, base), can_pin_clocks(),
          (read_clock(CLOCK_REALTIME, result), base))
REPLACE_C(int, gettimeofday, (timeval* result, void* zone), (result, zone), can_pin_clocks(), read_time_of_day(result))
REPLACE_C(clock_t, clock, (), (), true, elapsed() / (second / CLOCKS_PER_SEC))
REPLACE(Nanoseconds, system_clock, "_ZNSt6chrono3_V212system_clock3nowEv", "std::chrono::system_clock", (), (),
        can_pin_clocks(), epoch + elapsed())
REPLACE(Nanoseconds, steady_clock, "_ZNSt6chrono3_V212steady_clock3nowEv", "std::chrono::steady_clock", (), (),
        can_pin_clocks(), elapsed())
REPLACE_C(double, omp_get_wtime, (), (), true, static_cast<double>(elapsed()) / second)
REPLACE_C(pid_t, getpid, (), (), can_pin_process_id(), pinned_process_id)

REPLACE(unsigned, random_device, "_ZNSt13random_device9_M_getvalEv", "std::random_device", (void* device), (device),
        true, static_cast<unsigned>(random_word()))
REPLACE_C(ssize_t, getrandom, (void* buffer, size_t size, unsigned flags), (buffer, size, flags), true,
          (fill_randomly(buffer, size), static_cast<ssize_t>(size)))
REPLACE_C(int, getentropy, (void* buffer, size_t size), (buffer, size), true, (fill_randomly(buffer, size), 0))
REPLACE_C(std::uint32_t, arc4random, (), (), true, static_cast<std::uint32_t>(random_word()))

NOTE(double, MPI_Wtime, (), ())
NOTE(int, getrusage, (int who, void* usage), (who, usage))
NOTE(clock_t, times, (void* usage), (usage))
NOTE(pid_t, getppid, (), ())
NOTE(pid_t, gettid, (), ())
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)

// Whole seconds agree without being counted, and so for libraries too.
time_t replaced_time(time_t* result) __asm__("time");
time_t replaced_time(time_t* result) {
  pins("time", __builtin_return_address(0), true);
  const time_t now = (epoch + since_first_reading()) / second;
  if (result) *result = now;
  return now;
}

}  // namespace cushrink::recorder
