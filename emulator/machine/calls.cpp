#include "emulator/machine/calls.h"

#include "emulator/machine/externals.h"
#include "emulator/machine/special_registers.h"

namespace cushrink::emulator {
namespace {

constexpr std::size_t most_local_bytes = 512 << 10;  // For one thread, as on a GPU.
constexpr std::size_t most_depth = 4096;
constexpr std::size_t return_address_bytes = 8;

std::size_t frame_bytes(const Launch& launch, const Function& function, const Body& body) {
  const auto& measured = launch.request.frame_bytes;
  const auto found = measured.empty() ? measured.end() : measured.find(std::string(function.name));
  return found != measured.end() ? found->second : align_up(body.local_bytes, 8) + return_address_bytes;
}

Word preset_base(const Context& context, const Preset& preset, const Call* operands) {
  const Frame& frame = context.frame;
  switch (preset.kind) {
    case Preset::Kind::variable:
      return context.launch.variable_address(preset.index, context.warp.block->rank);
    case Preset::Kind::function:
      return function_address(preset.index);
    case Preset::Kind::local:
      return LocalAddress::make(2 * frame.depth, frame.local_begin);
    case Preset::Kind::outgoing:
      return outgoing_address(frame, {});
    case Preset::Kind::parameter:
      if (operands == nullptr) return context.launch.parameter_address(preset.index);
      return outgoing_address(*frame.caller, operands->arguments[preset.index]);
    case Preset::Kind::result:
      return operands == nullptr ? 0 : outgoing_address(*frame.caller, operands->result);
    default:
      return 0;
  }
}

// A callee's parameters are not copied: they are the caller's outgoing operands.
Path enter(Launch& launch, Warp& warp, const Function& function, const Frame* caller, Lanes lanes,
           const Call* operands) {
  const Body& body = body_of(launch.code, function);
  Path path{launch.new_frame(body), lanes, 0, static_cast<std::uint32_t>(body.instructions.size())};
  Frame& frame = *path.frame;
  frame.function = &function;
  frame.caller = caller;
  frame.depth = caller == nullptr ? 1 : caller->depth + 1;
  frame.local_begin = caller == nullptr ? 0 : caller->local_end;
  frame.outgoing_begin = align_up(frame.local_begin + body.local_bytes, 32);
  frame.local_end = align_up(frame.outgoing_begin + body.outgoing_bytes, 32);
  frame.stack_bytes = (caller == nullptr ? 0 : caller->stack_bytes) + frame_bytes(launch, function, body);
  warp.local.forget(frame.local_begin / 8, std::min(frame.local_end, most_local_bytes) / 8, lanes);

  const Context context(launch, warp, path);
  for (const auto& [row, preset] : body.presets) {
    frame.registers.define(row, all_lanes);
    if (preset.kind == Preset::Kind::special) {
      read_special_register(preset.index, context, row);
    } else {
      frame.registers.fill(row, lanes, preset_base(context, preset, operands) + preset.value);
    }
  }
  return path;
}

// The outermost of the frame's callers that runs the same function, or null.
const Frame* recursion_root(const Frame& frame) {
  const Frame* root = nullptr;
  for (const Frame* outer = frame.caller; outer != nullptr; outer = outer->caller) {
    if (outer->function == frame.function) root = outer;
  }
  return root;
}

// The driver makes room for any stack whose size the compiler knows, so the limit binds only recursion.
bool overflows(const Frame& frame, const Frame* root, std::size_t limit) {
  if (frame.local_end > most_local_bytes || frame.depth > most_depth) return true;
  if (root == nullptr) return false;
  return frame.stack_bytes - (root->stack_bytes > limit ? root->stack_bytes : 0) > limit;
}

}  // namespace

Path enter_kernel(Launch& launch, Warp& warp) {
  Path path = enter(launch, warp, launch.kernel, nullptr, warp.alive, nullptr);
  if (path.frame->local_end > most_local_bytes) throw Halt{Status::launch_failure};
  path.frame->first_site = launch.machine.sites.enter(launch.code, *path.frame->body, no_site);
  return path;
}

void call(const Context& context, const Call& operands, std::uint32_t callee) {
  Launch& launch = context.launch;
  const Function& function = launch.code.functions[callee];
  if (function.text.empty()) return call_external(context, operands, function.name);
  if (operands.arguments.size() < function.parameters.size()) throw Halt{Status::launch_failure};

  Path path = enter(launch, context.warp, function, &context.frame, context.lanes, &operands);
  Frame& frame = *path.frame;
  const Frame* const root = recursion_root(frame);
  if (overflows(frame, root, launch.request.stack_limit)) {
    launch.findings.report(Finding::Kind::stack_overflow, context.event(first_lane(context.lanes)), {}, [&] {
      return "A call at depth " + std::to_string(frame.depth - 1) + " needs " + std::to_string(frame.stack_bytes) +
             " bytes of stack, and the limit is " + std::to_string(launch.request.stack_limit) + ".";
    });
    throw Halt{Status::stack_error};
  }
  frame.first_site =
      root != nullptr ? root->first_site : launch.machine.sites.enter(launch.code, *frame.body, context.site());
  context.warp.paths.push_back(std::move(path));
}

}  // namespace cushrink::emulator
