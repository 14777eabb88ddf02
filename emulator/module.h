#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/finding.h"

namespace cushrink::emulator {

// PTX that the emulator cannot run. The message names the instruction, its line in the PTX and its source line.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Parameter {
  std::size_t offset = 0;
  std::size_t size = 0;
};

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::size_t static_shared_bytes = 0;
  std::size_t max_threads = 0;  // From __launch_bounds__, or 0.
  std::optional<Dim3> block;    // From .reqntid: the only shape of block that it runs with.
  std::optional<Dim3> cluster;  // From __cluster_dims__, in blocks.
};

// A __device__, __constant__ or __managed__ variable.
struct Variable {
  std::string name;
  std::size_t size = 0;
  bool constant = false;
};

// Parsed PTX. An unknown instruction is refused only when a thread reaches it.
class Module {
 public:
  // Throws Unsupported if the text is not PTX.
  explicit Module(std::string_view ptx);
  ~Module();

  const std::vector<Kernel>& kernels() const;
  const std::vector<Variable>& variables() const;

  struct Code;
  const Code& code() const { return *code_; }

 private:
  std::unique_ptr<Code> code_;
};

}  // namespace cushrink::emulator
