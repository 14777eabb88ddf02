#include "program/ask_clang.h"

#include "program/wire.h"
#include "support/installation.h"
#include "support/worker.h"

namespace cushrink {
namespace {

constexpr Seconds time_limit{180};
constexpr std::size_t memory_limit = std::size_t{6} << 30;

WorkerPool& workers() {
  static WorkerPool pool({.arguments = {private_folder() / "cushrink-clang"}, .memory_limit = memory_limit},
                         usable_cores());
  return pool;
}

std::string encode_request(const ClangRequest& request) {
  const Dialect& dialect = request.dialect;
  return wire::Writer()(request.name, request.text, request.argument, dialect.language, dialect.cuda_root.string(),
                        dialect.architecture, dialect.flags)
      .bytes();
}

}  // namespace

ClangRequest decode_request(std::string_view bytes) {
  ClangRequest request;
  Dialect& dialect = request.dialect;
  std::string cuda_root;
  wire::Reader read(bytes);
  read(request.name, request.text, request.argument, dialect.language, cuda_root, dialect.architecture, dialect.flags);
  dialect.cuda_root = cuda_root;
  return request;
}

// The mark tells an empty answer from none.
std::string encode_answer(const std::optional<std::string>& answer) { return answer ? *answer + '.' : ""; }

std::optional<std::string> ask_clang(const ClangRequest& request) {
  WorkerPool::Reply reply = workers().ask(encode_request(request), time_limit);
  if (reply.end != WorkerPool::Reply::End::answered || reply.bytes.empty()) return {};
  reply.bytes.pop_back();
  return std::move(reply.bytes);
}

}  // namespace cushrink
