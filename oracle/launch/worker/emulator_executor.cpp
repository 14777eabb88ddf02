#include "emulator/architecture.h"
#include "emulator/device.h"
#include "emulator/resources.h"
#include "oracle/launch/bytes.h"
#include "oracle/launch/worker/executor.h"
#include "support/errors.h"

namespace cushrink::launch {
namespace {

// A candidate can declare a variable of any size.
constexpr std::size_t capacity = std::size_t{4} << 30;

Outcome::End end_of(emulator::Status status) {
  if (status == emulator::Status::success) return Outcome::End::finished;
  const bool hangs = status == emulator::Status::out_of_budget || status == emulator::Status::deadlock;
  return hangs ? Outcome::End::hang : Outcome::End::fault;
}

Bytes pack_parameters(const emulator::Kernel& kernel, const Launch& launch) {
  Bytes packed;
  for (std::size_t i = 0; i < kernel.parameters.size(); i++) {
    packed.resize(kernel.parameters[i].offset);
    packed.insert(packed.end(), launch.parameters[i].begin(), launch.parameters[i].end());
  }
  return packed;
}

void observe(Outcome& outcome, std::span<const std::uint64_t> arguments) {
  Observation& observation = outcome.observations[arguments[0]];
  observation.type = {static_cast<Element::Kind>(arguments[1]), arguments[2]};
  observation.last = arguments[3];
  if (observation.runs++ == 0) observation.first = observation.last;
  if (observation.last != observation.first) observation.constant = false;
}

std::size_t reach_in(const Buffer& buffer, const emulator::Footprint& footprint) {
  std::size_t reach = 0;
  for (const emulator::Footprint::Range& range : footprint.ranges) {
    const std::uint64_t offset = range.address - buffer.address;
    if (offset < buffer.bytes.size()) reach = std::max(reach, offset + range.size);
  }
  return reach;
}

class EmulatorExecutor final : public Executor {
 public:
  EmulatorExecutor(Module module, const RunRequest& request)
      : module_(std::move(module)),
        resources_(emulator::parse_resources(request.code.log)),
        shared_limit_(emulator::architecture_of(request.code.ptx).shared_bytes),
        elements_(request.elements),
        budget_(request.budget),
        check_(request.check),
        options_(request.options),
        device_(request.check, capacity) {
    device_.load(module_);
  }

  std::uint64_t allocate(std::size_t size) override {
    const std::uint64_t address = device_.allocate(size);
    if (address == 0) throw EnvironmentError("the emulator has no memory left for a launch's buffers");
    return address;
  }
  std::uint64_t address_of(const emulator::Variable& variable) override {
    return device_.variable(*module_, variable.name).address;
  }
  void write(std::uint64_t address, std::span<const std::byte> bytes) override { device_.write(address, bytes); }
  void read(std::uint64_t address, std::span<std::byte> bytes) override { device_.read(address, bytes); }

  Outcome launch(const emulator::Kernel& kernel, const Launch& placed) override {
    if (const int error = emulator::launch_error(kernel, resources_.registers[kernel.name], placed.grid, placed.block,
                                                 placed.dynamic_shared_bytes, shared_limit_)) {
      return {.end = Outcome::End::launch_failed, .error = error};
    }
    Outcome outcome;
    emulator::LaunchRequest request{.kernel = kernel.name,
                                    .grid = placed.grid,
                                    .block = placed.block,
                                    .dynamic_shared_bytes = placed.dynamic_shared_bytes,
                                    .parameters = pack_parameters(kernel, placed),
                                    .budget = budget_,
                                    .stack_limit = placed.stack_limit,
                                    .frame_bytes = resources_.frame_bytes,
                                    .cluster = placed.cluster,
                                    .reversed = options_.reversed,
                                    .apart = options_.apart,
                                    .only_blocks = placed.only_blocks,
                                    .wants_footprint = options_.wants_reach};
    request.host_functions[observe_hook] = [&](std::span<const std::uint64_t> arguments) {
      observe(outcome, arguments);
      return 0;
    };
    emulator::LaunchResult result = device_.launch(*module_, request);
    outcome.end = end_of(result.status);
    outcome.error = outcome.end == Outcome::End::fault ? static_cast<int>(result.status) : 0;
    outcome.printed = std::move(result.printed);
    outcome.instructions = result.warp_instructions;
    outcome.inexact = result.inexact;
    outcome.findings = std::move(result.findings);
    for (std::size_t i = 0; i < elements_.size(); i++) {
      outcome.zero_was_read.push_back(zero_was_read(placed.buffers[i], elements_[i].size));
    }
    for (const Buffer& buffer : placed.buffers) outcome.reach.push_back(reach_in(buffer, result.footprint));
    return outcome;
  }

 private:
  bool zero_was_read(const Buffer& buffer, std::size_t element_size) const {
    if (!check_ || !buffer.variable.empty()) return true;
    const std::vector<bool> was_read = device_.inputs_read(buffer.address);
    const std::size_t size = std::min(was_read.size(), buffer.bytes.size()) / element_size * element_size;
    for (std::size_t i = 0; i < size; i++) {
      if (was_read[i] && all_zero(std::span(buffer.bytes).subspan(i - i % element_size, element_size))) return true;
    }
    return false;
  }

  Module module_;
  emulator::Resources resources_;
  std::size_t shared_limit_;  // What cudaFuncSetAttribute can grant. A reproducer asks for what its launch needs.
  std::vector<Element> elements_;
  std::uint64_t budget_;
  bool check_;
  EmulatorOptions options_;
  emulator::Device device_;
};

}  // namespace

Outcome run_on_emulator(RunRequest request) {
  const auto module = std::make_shared<const emulator::Module>(request.code.ptx);
  EmulatorExecutor executor(module, request);
  return execute(executor, module, std::move(request.launch));
}

}  // namespace cushrink::launch
