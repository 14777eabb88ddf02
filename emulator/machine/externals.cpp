#include "emulator/machine/externals.h"

#include <utility>

#include "emulator/checker/sanitizer.h"
#include "emulator/checker/undefined.h"
#include "emulator/machine/access.h"
#include "emulator/machine/printf.h"

namespace cushrink::emulator {
namespace {

using Arguments = std::span<const Word>;

constexpr std::size_t most_printed_bytes = 16 << 20;
constexpr std::size_t longest_string = 1 << 16;

Word print(const Caller& caller, Arguments arguments) {
  std::string& printed = caller.context->launch.result.printed;
  if (arguments[0] == 0 || printed.size() >= most_printed_bytes) return ~Word{0};
  return format_printf(caller, arguments[0], arguments[1], printed);
}

Word allocate(const Caller& caller, Arguments arguments) {
  const Launch& launch = caller.context->launch;
  GlobalMemory& memory = launch.machine.memory;
  const std::size_t limit = launch.request.heap_limit;
  if (arguments[0] > limit || memory.heap_bytes() + arguments[0] >= limit) return 0;
  const Region* const region = memory.allocate(Region::Use::heap, arguments[0]);
  return region == nullptr ? 0 : region->address;
}

Word release(const Caller& caller, Arguments arguments) {
  if (arguments[0] == 0) return 0;
  const Context& context = *caller.context;
  Region* const region = context.launch.machine.memory.find(arguments[0], 0);
  if (region == nullptr || region->use != Region::Use::heap || region->address != arguments[0]) {
    context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(caller.lane), {}, [] {
      return "A thread frees a pointer that malloc did not return, or that was freed before.";
    });
    throw Halt{Status::launch_failure};
  }
  context.launch.machine.memory.free(*region);
  return 0;
}

// Every lane that fails prints its line before the launch ends.
Word fail_assertion(const Caller& caller, Arguments arguments) {
  const Context& context = *caller.context;
  const auto text = [](Dim3 index) {
    return "[" + std::to_string(index.x) + "," + std::to_string(index.y) + "," + std::to_string(index.z) + "]";
  };
  const Dim3 thread = index_in(context.launch.request.block, context.warp.index * warp_size + caller.lane);
  context.launch.result.printed += read_string(caller, arguments[1]) + ":" + std::to_string(arguments[2]) + ": " +
                                   read_string(caller, arguments[3]) + ": block: " + text(context.warp.block->index) +
                                   ", thread: " + text(thread) + " Assertion `" + read_string(caller, arguments[0]) +
                                   "` failed.\n";
  if (context.lanes >> caller.lane == 1) throw Halt{Status::assertion};
  return 0;
}

struct Supplied {
  std::string_view name;
  std::size_t arguments;
  Word (*run)(const Caller&, Arguments);
};

constexpr Supplied supplied[] = {
    {"vprintf", 2, print},
    {"malloc", 1, allocate},
    {"free", 1, release},
    {"__assertfail", 4, fail_assertion},
};

// Lets Device's memory functions see the thread's own memory while a host function runs.
class CallerScope {
 public:
  CallerScope(Machine& machine, Caller caller) : slot_(machine.caller), outer_(std::exchange(slot_, caller)) {}
  CallerScope(const CallerScope&) = delete;
  CallerScope& operator=(const CallerScope&) = delete;
  ~CallerScope() { slot_ = outer_; }

 private:
  Caller& slot_;
  Caller outer_;
};

Word run_external(const Caller& caller, std::string_view name, Arguments arguments) {
  Launch& launch = caller.context->launch;
  const auto& host_functions = launch.request.host_functions;
  if (const auto host = host_functions.find(std::string(name)); host != host_functions.end()) {
    const CallerScope scope(launch.machine, caller);
    return host->second(arguments);
  }
  for (const Supplied& function : supplied) {
    if (function.name == name && function.arguments <= arguments.size()) return function.run(caller, arguments);
  }
  if (handle_sanitizer_call(caller, name, arguments)) return 0;
  refuse(*caller.context, "a call of the external function `" + std::string(name) + "`");
}

unsigned scalar_bytes(Parameter operand) { return std::bit_floor(std::clamp<std::size_t>(operand.size, 1, 8)); }

}  // namespace

Word read_value(const Caller& caller, Address address, unsigned bytes) {
  Access access(*caller.context, bytes, false);
  const Place place = access.locate(address, caller.lane);
  const Word value = access.read(place, caller.lane, bytes);
  if (const Taint taint = caller.context->check ? access.read_taint(place, caller.lane, bytes) : Taint{}) {
    report_undefined(*caller.context, caller.lane, taint, "is printed or passed to an external function");
  }
  return value;
}

std::string read_string(const Caller& caller, Address address, std::size_t longest) {
  std::string text;
  while (text.size() < std::min(longest, longest_string)) {
    const char character = static_cast<char>(read_value(caller, address + text.size(), 1));
    if (character == '\0') break;
    text += character;
  }
  return text;
}

void call_external(const Context& context, const Call& operands, std::string_view name) {
  const auto address_of = [&](Parameter operand) { return local_window + outgoing_address(context.frame, operand); };
  std::vector<Word> arguments;
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Caller caller{&context, lane};
    arguments.clear();
    for (const Parameter argument : operands.arguments) {
      arguments.push_back(read_value(caller, address_of(argument), scalar_bytes(argument)));
    }
    const Word result = run_external(caller, name, arguments);
    if (operands.result.size == 0) continue;
    const unsigned bytes = scalar_bytes(operands.result);
    Access access(context, bytes, true);
    const Place place = access.locate(address_of(operands.result), lane);
    access.write(place, lane, bytes, result);
    access.write_taint(place, lane, bytes, {});
  }
}

}  // namespace cushrink::emulator
