// cushrink-worker cpu NVRTC_LIBRARY: compiles and emulates launches.
// cushrink-worker gpu ORDINAL: runs launches on that GPU.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "oracle/launch/worker/executor.h"
#include "oracle/launch/worker/header_cache.h"
#include "oracle/launch/worker/nvrtc_compiler.h"
#include "oracle/launch/worker/stage.h"
#include "support/worker.h"

namespace cushrink::launch {
namespace {

// NVRTC keeps a little memory from each program.
constexpr int most_compilations = 1000;

class Worker {
 public:
  Worker(bool on_gpu, std::string argument) : on_gpu_(on_gpu), argument_(std::move(argument)) {
    if (on_gpu_) open_gpu(std::stoi(argument_));
  }

  Answer answer(std::string_view bytes) {
    try {
      const Response response = std::visit(
          [this]<typename Asked>(Asked&& request) -> Response { return this->handle(std::forward<Asked>(request)); },
          decode_request(bytes));
      const auto* outcome = std::get_if<Outcome>(&response);
      const bool spoilt = on_gpu_ && outcome != nullptr && outcome->end == Outcome::End::fault;
      return {encode(response), spoilt || compilations_ == most_compilations};
    } catch (const EnvironmentError& error) {
      return {encode(Breakdown{error.what()}), true};
    }
  }

 private:
  Code handle(CompileRequest request) {
    if (!nvrtc_) nvrtc_.emplace(argument_);
    compilations_++;
    headers_.apply_to(request);
    return compile_with_nvrtc(*nvrtc_, request);
  }

  static TypedLaunch handle(const StageRequest& request) { return stage(request); }

  Outcome handle(RunRequest request) const {
    try {
      return on_gpu_ ? run_on_gpu(std::move(request)) : run_on_emulator(std::move(request));
    } catch (const emulator::Unsupported& error) {
      return {.end = Outcome::End::unsupported, .detail = error.what()};
    }
  }

  bool on_gpu_;
  std::string argument_;
  std::optional<Library> nvrtc_;
  HeaderCache headers_;
  int compilations_ = 0;
};

}  // namespace
}  // namespace cushrink::launch

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw cushrink::UsageError("this program is a part of cushrink, and is not run by hand");
    cushrink::launch::Worker worker(std::string_view(argv[1]) == "gpu", argv[2]);
    cushrink::serve([&](std::string_view request) { return worker.answer(request); });
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
