#include "support/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <deque>
#include <mutex>

#include "support/child.h"
#include "support/errors.h"
#include "support/stop.h"
#include "support/timeline.h"

namespace cushrink {
namespace {

using Reply = WorkerPool::Reply;

constexpr int workers_channel = 3;
constexpr std::size_t kept_error_bytes = 4096;
constexpr Seconds start_limit{300};

// Precedes every message, in both directions.
struct Header {
  std::uint64_t size : 63;
  std::uint64_t retire : 1;
};

std::string frame(std::string_view bytes, bool retire = false) {
  const Header header{bytes.size(), retire};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(bytes);
}

class Worker {
 public:
  explicit Worker(const Command& command, Connection channel = Connection::socket())
      : child_(command, channel.theirs.get()), channel_(std::move(channel.ours)) {
    ::fcntl(channel_.get(), F_SETFL, O_NONBLOCK);
  }

  // A worker's first message says that it is ready.
  void await_start(const std::string& name) {
    if (started_) return;
    const Reply reply = exchange({}, start_limit);
    if (reply.end != Reply::End::answered)
      throw EnvironmentError(fmt::format("{} did not start: {}", name, reply.bytes));
    started_ = true;
  }

  Reply exchange(std::string_view unsent, Seconds time_limit) {
    const auto start = Child::Clock::now();
    std::string received;
    error_text_.clear();
    for (;;) {
      const ssize_t sent = unsent.empty() ? 0 : ::send(channel_.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
      if (sent > 0) unsent.remove_prefix(sent);
      const short events = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
      child_.wait({{channel_.get(), events, 0}, {child_.out().get(), POLLIN, 0}, {child_.err().get(), POLLIN, 0}});
      const bool ended = child_.has_ended();
      read_available(channel_, received);
      read_errors();
      if (unframe(received)) return {Reply::End::answered, std::move(received)};
      if (ended) return crash();
      if (child_.exceeds_memory_limit()) return {Reply::End::crashed, error_text_ + "past the memory limit"};
      if (Child::Clock::now() - start > time_limit) return {Reply::End::time_limit, error_text_};
    }
  }

  void kill() const { child_.kill(); }
  bool is_dead() const { return started_ && child_.has_ended(); }
  bool retired() const { return retired_; }
  bool killed_from_outside() const { return killed_from_outside_; }

 private:
  bool unframe(std::string& received) {
    Header header{};
    if (received.size() < sizeof header) return false;
    std::memcpy(&header, received.data(), sizeof header);
    if (received.size() - sizeof header < header.size) return false;
    received.erase(0, sizeof header);
    retired_ = header.retire;
    return true;
  }

  void read_errors() {
    std::string unwanted;
    read_available(child_.out(), unwanted, 1 << 20);
    read_available(child_.err(), error_text_, 1 << 20);
    if (error_text_.size() > kept_error_bytes) error_text_.erase(0, error_text_.size() - kept_error_bytes);
  }

  Reply crash() {
    const int status = child_.finish();
    killed_from_outside_ = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    return {Reply::End::crashed, error_text_};
  }

  Child child_;
  Descriptor channel_;
  std::string error_text_;
  bool started_ = false;
  bool retired_ = false;
  bool killed_from_outside_ = false;
};

bool receive(void* bytes, std::size_t size) {
  for (auto* next = static_cast<char*>(bytes); size > 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(workers_channel, next, size));
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

bool deliver(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(workers_channel, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace

struct WorkerPool::State {
  // The right to be served, and the worker that serves. One that is not kept is killed.
  class Turn {
   public:
    explicit Turn(State& pool) : pool_(pool) {
      std::unique_lock lock(pool_.mutex);
      while (pool_.free_turns == 0) {
        throw_if_stopped();
        pool_.turn_freed.wait_for(lock, std::chrono::milliseconds(25));
      }
      worker = pool_.take_worker();
      --pool_.free_turns;
    }

    ~Turn() {
      const std::lock_guard lock(pool_.mutex);
      if (keep) pool_.waiting.push_front(std::move(worker));
      ++pool_.free_turns;
      pool_.turn_freed.notify_one();
    }

    std::unique_ptr<Worker> worker;
    bool keep = false;

   private:
    State& pool_;
  };

  std::unique_ptr<Worker> take_worker() {
    lost += std::erase_if(waiting, [](const auto& worker) { return worker->is_dead(); });
    start_workers(spares + 1);
    std::unique_ptr<Worker> worker = std::move(waiting.front());
    waiting.pop_front();
    return worker;
  }

  void start_workers(unsigned count) {
    while (waiting.size() < count) waiting.push_back(std::make_unique<Worker>(command));
  }

  Command command;
  unsigned free_turns;
  unsigned spares;
  std::mutex mutex;
  std::condition_variable turn_freed;
  std::deque<std::unique_ptr<Worker>> waiting;  // The last used first, then the unused ones by age.
  std::atomic<std::size_t> lost;
};

WorkerPool::WorkerPool(Command command, unsigned size, unsigned spares)
    : state_(new State{std::move(command), std::max(size, 1U), spares}) {
  state_->start_workers(spares);
}

WorkerPool::~WorkerPool() {
  // All at once, since a process that holds a GPU is slow to go.
  for (const auto& worker : state_->waiting) worker->kill();
}

Reply WorkerPool::ask(std::string_view request, Seconds time_limit) {
  const Span span(state_->command.arguments);
  const std::string message = frame(request);
  for (bool first_try = true;; first_try = false) {
    State::Turn turn(*state_);
    turn.worker->await_start(state_->command.arguments.front());
    Reply reply = turn.worker->exchange(message, time_limit);
    turn.keep = reply.end == Reply::End::answered && !turn.worker->retired();
    if (!turn.keep) ++state_->lost;
    // A machine that is short of memory kills whom it likes, which says nothing about the request.
    if (!first_try || !turn.worker->killed_from_outside()) return reply;
  }
}

std::size_t WorkerPool::lost() const { return state_->lost; }

void serve(const std::function<Answer(std::string_view request)>& handle) {
  ::fcntl(workers_channel, F_SETFD, FD_CLOEXEC);
  Answer answer;
  Header header{};
  std::string request;
  while (deliver(frame(answer.bytes, answer.retire)) && !answer.retire && receive(&header, sizeof header)) {
    request.resize(header.size);
    if (!receive(request.data(), request.size())) return;
    answer = handle(request);
  }
}

}  // namespace cushrink
