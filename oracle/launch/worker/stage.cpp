#include "oracle/launch/worker/stage.h"

#include "emulator/device.h"

namespace cushrink::launch {
namespace {

constexpr std::uint64_t budget = 20'000'000;

using Arguments = std::span<const std::uint64_t>;

emulator::Dim3 dimensions(Arguments arguments) {
  return {static_cast<std::uint32_t>(arguments[0]), static_cast<std::uint32_t>(arguments[1]),
          static_cast<std::uint32_t>(arguments[2])};
}

class Stage {
 public:
  explicit Stage(std::size_t most_bytes) : bytes_left_(most_bytes) {}

  TypedLaunch run(const std::string& ptx) {
    const auto module = std::make_shared<const emulator::Module>(ptx);
    device_.load(module);
    emulator::LaunchRequest request{.kernel = stage_kernel, .budget = budget, .stack_limit = 512 << 10};
    request.stop_at_first_finding = true;
    request.host_functions = {{allocate_hook, [this](Arguments arguments) { return allocate(arguments); }},
                              {configure_hook, [this](Arguments arguments) { return configure(arguments); }},
                              {argument_hook, [this](Arguments arguments) { return argument(arguments); }}};
    const emulator::LaunchResult result = device_.launch(*module, request);
    if (!result.findings.empty()) return {.refusal = "its main is wrong: " + result.findings.front().message};
    if (result.status != emulator::Status::success || !configured_) return {.refusal = "its main does not launch"};
    if (!staged_.refusal.empty()) return {.refusal = staged_.refusal};

    for (Buffer& buffer : staged_.launch.buffers) {
      if (!buffer.unwritten) device_.read(buffer.address, buffer.bytes);
    }
    for (const emulator::Allocation& slot : arguments_) {
      device_.read(slot.address, staged_.launch.parameters.emplace_back(slot.size));
    }
    return std::move(staged_);
  }

 private:
  emulator::Address zeroed(std::size_t size) {
    const emulator::Address address = device_.allocate(size);
    device_.fill(address, std::byte{0}, size);
    return address;
  }

  // Size, whether it is managed, Element::Kind, the element's size.
  std::uint64_t allocate(Arguments arguments) {
    const std::size_t size = arguments[0];
    if (size == 0 || size > bytes_left_) {
      staged_.refusal = "its main allocates nothing, or too much";
      return 0;
    }
    bytes_left_ -= size;
    const Buffer buffer{.address = zeroed(size), .bytes = Bytes(size), .unwritten = arguments[1] == 0};
    // The host cannot touch plain device memory.
    if (buffer.unwritten) device_.free(buffer.address);
    staged_.launch.buffers.push_back(buffer);
    staged_.elements.push_back({static_cast<Element::Kind>(arguments[2]), arguments[3]});
    return buffer.address;
  }

  std::uint64_t configure(Arguments arguments) {
    staged_.launch.grid = dimensions(arguments);
    staged_.launch.block = dimensions(arguments.subspan(3));
    staged_.launch.dynamic_shared_bytes = arguments[6];
    configured_ = true;
    return 0;
  }

  std::uint64_t argument(Arguments arguments) {
    return arguments_.emplace_back(emulator::Allocation{zeroed(arguments[0]), arguments[0]}).address;
  }

  emulator::Device device_{true};
  TypedLaunch staged_;
  std::vector<emulator::Allocation> arguments_;
  std::size_t bytes_left_;
  bool configured_ = false;
};

}  // namespace

TypedLaunch stage(const StageRequest& request) {
  try {
    return Stage(request.most_bytes).run(request.ptx);
  } catch (const emulator::Unsupported& error) {
    return {.refusal = error.what()};
  }
}

}  // namespace cushrink::launch
