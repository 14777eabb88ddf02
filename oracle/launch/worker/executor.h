#pragma once

#include <memory>
#include <span>

#include "emulator/module.h"
#include "oracle/launch/messages.h"

namespace cushrink::launch {

// A device with one module loaded, for one launch.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual std::uint64_t allocate(std::size_t size) = 0;
  // 0 if the build dropped the variable.
  virtual std::uint64_t address_of(const emulator::Variable& variable) = 0;
  virtual void write(std::uint64_t address, std::span<const std::byte> bytes) = 0;
  virtual void read(std::uint64_t address, std::span<std::byte> bytes) = 0;
  // Runs the kernel on memory that is in place. The outcome's buffers and variables are left to the caller.
  virtual Outcome launch(const emulator::Kernel& kernel, const Launch& placed) = 0;
};

using Module = std::shared_ptr<const emulator::Module>;

// Moves the request's buffers to the executor, with the pointers to them adjusted, launches, and reads them back.
Outcome execute(Executor& executor, const Module& module, Launch launch);

Outcome run_on_emulator(RunRequest request);

// Starts CUDA on the GPU of this number. Throws EnvironmentError.
void open_gpu(int ordinal);
// After a fault, the process cannot use the GPU again.
Outcome run_on_gpu(RunRequest request);

}  // namespace cushrink::launch
