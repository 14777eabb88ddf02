#include "emulator/runtime/host_guard.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <set>

#include "emulator/runtime/runtime.h"

namespace cushrink::runtime {
namespace {

using emulator::Address;
using Pages = Effect::Pages;

struct Guard {
  std::vector<Pages> pages;
  std::set<Address> readable;  // Pages that have faulted once. Only a write faults there again.
  struct sigaction programs_handler{};
};

std::atomic<bool> is_raised = false;

Guard& guard() {
  static auto* const state = new Guard;
  return *state;
}

Address page_bytes() { return static_cast<Address>(getpagesize()); }
Address page_of(Address address) { return address / page_bytes() * page_bytes(); }
Address next_page(Address address) { return page_of(address + page_bytes() - 1); }
void protect(Address begin, Address end, int access) { mprotect(pointer_to(begin), end - begin, access); }

void append(std::vector<Pages>& pages, Pages more) {
  const bool continues = !pages.empty() && pages.back().written == more.written && pages.back().begin <= more.begin &&
                         more.begin <= pages.back().end;
  if (continues) {
    pages.back().end = std::max(pages.back().end, more.end);
  } else if (more.begin < more.end) {
    pages.push_back(more);
  }
}

// Elsewhere a write first passes for a read.
bool is_known_write([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  return (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
#else
  return false;
#endif
}

// An innocent access must get through, and so opens its page until the next call of the runtime.
bool handle_access(Address address, const ucontext_t& context) {
  const std::lock_guard lock(api_mutex());
  if (!instance().is_shared_with_host(address)) return false;
  if (!is_raised) return true;  // Another thread has lowered it since.
  const Address page = page_of(address);
  const bool writes = !guard().readable.insert(page).second || is_known_write(context);
  protect(page, page + page_bytes(), writes ? PROT_READ | PROT_WRITE : PROT_READ);
  if (instance().races.check_host(address, 1, writes)) lower_guard();
  return true;
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  if (info->si_code != SEGV_ACCERR || !handle_access(address_of(info->si_addr), *static_cast<ucontext_t*>(context))) {
    // The instruction faults again, and meets the program's own handler.
    sigaction(SIGSEGV, &guard().programs_handler, nullptr);
    if (info->si_code <= 0) raise(signal);
  }
  errno = error;
}

// The program may have put its own in since the last time.
void install_handler() {
  struct sigaction ours{};
  struct sigaction previous{};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &ours, &previous);
  if (previous.sa_sigaction != on_fault) guard().programs_handler = previous;
}

// The kernel would not fault on a protected page, but fail the call.
void check_transfer(const void* buffer, std::size_t size, bool writes) {
  if (!is_raised) return;
  const std::lock_guard lock(api_mutex());
  const Address begin = address_of(buffer);
  const auto overlaps = [&](const Pages& pages) { return begin < pages.end && pages.begin < begin + size; };
  if (std::ranges::none_of(guard().pages, overlaps)) return;
  lower_guard();
  instance().races.check_host(begin, size, writes);
}

}  // namespace

std::vector<Pages> host_pages_of(const Runtime& runtime, const emulator::Footprint& footprint) {
  std::vector<Pages> pages;
  emulator::Allocation allocation;
  Pages own;
  for (const emulator::Footprint::Range& range : footprint.ranges) {
    if (range.address - allocation.address >= allocation.size) {
      allocation = runtime.device.find(range.address);
      const Address end = allocation.address + allocation.size;
      own = {};
      if (runtime.is_shared_with_host(range.address)) {
        const bool owns_last_page =
            !runtime.memory.at(allocation.address).registered && allocation.address == page_of(allocation.address);
        own = {next_page(allocation.address), owns_last_page ? next_page(end) : page_of(end)};
      }
    }
    append(pages,
           {std::max(own.begin, page_of(range.address)), std::min(own.end, next_page(range.address + range.size)),
            range.use != emulator::Footprint::Use::read});
  }
  return pages;
}

void raise_guard(const Runtime& runtime) {
  std::vector<Pages> wanted = runtime.races.host_pages();
  if (wanted.empty()) return;
  std::ranges::sort(wanted, {}, [](const Pages& pages) { return std::pair(pages.written, pages.begin); });
  for (const Pages& pages : wanted) append(guard().pages, pages);
  install_handler();
  is_raised = true;
  for (const Pages& pages : guard().pages) protect(pages.begin, pages.end, pages.written ? PROT_NONE : PROT_READ);
}

void lower_guard() {
  if (!is_raised) return;
  for (const Pages& pages : guard().pages) protect(pages.begin, pages.end, PROT_READ | PROT_WRITE);
  guard().pages.clear();
  guard().readable.clear();
  is_raised = false;
}

// NOLINTBEGIN(bugprone-macro-parentheses)

#define TRANSFER(name, parameters, arguments, bytes, writes)                                    \
  ssize_t checked_##name parameters __asm__(#name);                                             \
  ssize_t checked_##name parameters {                                                           \
    static auto* const real = reinterpret_cast<ssize_t(*) parameters>(dlsym(RTLD_NEXT, #name)); \
    check_transfer(buffer, bytes, writes);                                                      \
    return real arguments;                                                                      \
  }

// clang-format off
TRANSFER(read, (int file, void* buffer, size_t size), (file, buffer, size), size, true)
TRANSFER(write, (int file, void* buffer, size_t size), (file, buffer, size), size, false)
TRANSFER(pread, (int file, void* buffer, size_t size, off_t at), (file, buffer, size, at), size, true)
TRANSFER(pread64, (int file, void* buffer, size_t size, off_t at), (file, buffer, size, at), size, true)
TRANSFER(pwrite, (int file, void* buffer, size_t size, off_t at), (file, buffer, size, at), size, false)
TRANSFER(pwrite64, (int file, void* buffer, size_t size, off_t at), (file, buffer, size, at), size, false)
TRANSFER(fread, (void* buffer, size_t size, size_t count, FILE* file), (buffer, size, count, file), size * count, true)
TRANSFER(fwrite, (void* buffer, size_t size, size_t count, FILE* file), (buffer, size, count, file), size * count, false)
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cushrink::runtime
