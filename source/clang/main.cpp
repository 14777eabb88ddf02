// cushrink-clang: the one program that links Clang, so that a crash in Clang costs a worker and never the run.

#include <llvm/Support/thread.h>

#include <map>

#include "source/clang/requests.h"
#include "support/worker.h"

int main() {
  using namespace cushrink;
  const std::map<std::string, std::optional<std::string> (*)(const ClangRequest&)> answers = {
      {"device-code", answer_device_code},   {"format", answer_format},
      {"host-code", answer_host_code},       {"parse", answer_parse},
      {"sanitize", answer_sanitize},         {"slice-functors", answer_slice_functors},
      {"slice-kernel", answer_slice_kernel}, {"flatten-kernel", answer_flatten_kernel},
  };
  const auto answer = [&](std::string_view bytes) {
    const ClangRequest request = decode_request(bytes);
    return Answer{encode_answer(answers.at(request.name)(request))};
  };
  // A generated sum of thousands of terms is a tree as deep.
  constexpr unsigned stack_size = 1 << 30;
  llvm::thread(std::optional(stack_size), [&] { serve(answer); }).join();
}
