#include "source/ask_clang.h"

#include <map>
#include <mutex>

#include "support/installation.h"
#include "support/wire.h"
#include "support/worker.h"

namespace cushrink {
namespace {

constexpr Seconds time_limit{180};
constexpr std::size_t memory_limit = std::size_t{6} << 30;

// A worker's first request of each kind compiles the headers, which takes over a second. So each keeps to one kind.
WorkerPool& workers(const std::string& kind) {
  static std::mutex mutex;
  static std::map<std::string, WorkerPool> pools;
  const std::lock_guard lock(mutex);
  const Command command{.arguments = {private_folder() / "cushrink-clang"}, .memory_limit = memory_limit};
  return pools.try_emplace(kind, command, usable_cores()).first->second;
}

// A request with no path in it.
struct Message {
  std::string name, text, argument;
  Language language;
  std::string cuda_root, architecture;
  std::vector<std::string> flags, standard_folders;
};

std::string encode_request(const ClangRequest& request) {
  const Dialect& dialect = request.dialect;
  return wire::encode(Message{request.name, request.text, request.argument, dialect.language, dialect.cuda_root,
                              dialect.architecture, dialect.flags, dialect.standard_folders});
}

}  // namespace

ClangRequest decode_request(std::string_view bytes) {
  const auto message = wire::decode<Message>(bytes);
  return {message.name,
          message.text,
          {message.language, message.cuda_root, message.architecture, message.flags, message.standard_folders},
          message.argument};
}

// The mark tells an empty answer from none.
std::string encode_answer(const std::optional<std::string>& answer) { return answer ? *answer + '.' : ""; }

std::optional<std::string> ask_clang(const ClangRequest& request) {
  WorkerPool::Reply reply = workers(request.name).ask(encode_request(request), time_limit);
  if (reply.end != WorkerPool::Reply::End::answered || reply.bytes.empty()) return {};
  reply.bytes.pop_back();
  return std::move(reply.bytes);
}

}  // namespace cushrink
