#include "oracle/launch/worker/executor.h"

#include <algorithm>
#include <chrono>

#include "oracle/launch/bytes.h"
#include "source/symbol_name.h"

namespace cushrink::launch {
namespace {

// Rewrites every aligned word that points into a buffer, or just past it.
class Relocation {
 public:
  void add(std::uint64_t from, std::uint64_t to, std::size_t size) {
    if (from != 0 && to != 0) moves_[from] = {to, size};
  }

  void apply(std::span<std::byte> bytes) const {
    if (moves_.empty()) return;
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      const std::uint64_t word = load_bits(bytes.subspan(at, 8));
      if (word < moves_.begin()->first) continue;
      const auto& [from, move] = *std::prev(moves_.upper_bound(word));
      if (word - from <= move.size) store_bits(bytes.subspan(at, 8), move.to + (word - from));
    }
  }

 private:
  struct Move {
    std::uint64_t to = 0;
    std::size_t size = 0;
  };
  std::map<std::uint64_t, Move> moves_;
};

std::uint64_t place(Executor& executor, const emulator::Module& module, const Buffer& buffer) {
  if (buffer.variable.empty()) return executor.allocate(buffer.bytes.size());
  for (const emulator::Variable& variable : module.variables()) {
    if (variable.size == buffer.bytes.size() && readable_name(variable.name) == readable_name(buffer.variable)) {
      return executor.address_of(variable);
    }
  }
  return 0;
}

std::string bare_name(const std::string& kernel) {
  const std::string name = name_without_parameters(kernel);
  const std::string qualified = name.substr(0, name.find('<'));
  return qualified.substr(qualified.find_last_of(": ") + 1);
}

const emulator::Kernel* kernel_under_test(const emulator::Module& module, const Launch& launch) {
  std::vector<const emulator::Kernel*> kernels;
  for (const emulator::Kernel& kernel : module.kernels()) {
    // CUB's headers bring an empty kernel of their own.
    if (kernel.name != stage_kernel && kernel.name.find("EmptyKernel") == std::string::npos) kernels.push_back(&kernel);
  }
  // A launch that a candidate's `main` made knows its kernel only as the source spells it.
  for (const auto name_of : {bare_name, readable_name}) {
    if (kernels.size() < 2) break;
    const std::string wanted = name_of(launch.kernel);
    std::erase_if(kernels, [&](const emulator::Kernel* kernel) { return name_of(kernel->name) != wanted; });
  }
  const emulator::Kernel* found = kernels.size() == 1 ? kernels.front() : nullptr;
  const bool fits =
      found != nullptr && std::ranges::equal(found->parameters, launch.parameters, {}, &emulator::Parameter::size,
                                             [](const Bytes& bytes) { return bytes.size(); });
  return fits ? found : nullptr;
}

// A reproducer can print only a variable that the user declared at file scope.
bool can_be_named(const std::string& name) {
  return !name.starts_with("_") && name.find_first_of("$(") == std::string::npos;
}

}  // namespace

Outcome execute(Executor& executor, const Module& module, Launch launch) {
  const emulator::Kernel* kernel = kernel_under_test(*module, launch);
  if (kernel == nullptr)
    return {.end = Outcome::End::unsupported, .detail = "it is not one kernel with these arguments"};

  Relocation there;
  Relocation back;
  for (Buffer& buffer : launch.buffers) {
    const std::uint64_t address = place(executor, *module, buffer);
    there.add(buffer.address, address, buffer.bytes.size());
    back.add(address, buffer.address, buffer.bytes.size());
    buffer.address = address;
  }
  for (Bytes& parameter : launch.parameters) there.apply(parameter);
  for (Buffer& buffer : launch.buffers) {
    there.apply(buffer.bytes);
    if (buffer.address != 0 && !buffer.unwritten) executor.write(buffer.address, buffer.bytes);
  }

  const auto start = std::chrono::steady_clock::now();
  Outcome outcome = executor.launch(*kernel, launch);
  outcome.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  if (outcome.end != Outcome::End::finished) return outcome;

  const auto read_back = [&](std::uint64_t address, Bytes bytes) {
    executor.read(address, bytes);
    back.apply(bytes);
    return bytes;
  };
  for (Buffer& buffer : launch.buffers) {
    outcome.buffers.push_back(buffer.variable.empty() ? read_back(buffer.address, std::move(buffer.bytes)) : Bytes());
  }
  for (const emulator::Variable& variable : module->variables()) {
    const std::string name = readable_name(variable.name);
    if (variable.constant || !can_be_named(name)) continue;
    if (const std::uint64_t address = executor.address_of(variable)) {
      outcome.variables[name] = read_back(address, Bytes(variable.size));
    }
  }
  return outcome;
}

}  // namespace cushrink::launch
