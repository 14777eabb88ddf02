#include "oracle/capture/message_server.h"

#include <fmt/format.h>
#include <poll.h>

#include <random>

#include "support/system_error.h"
#include "support/wire.h"

namespace cushrink::capture {
namespace {

constexpr int longest_wait_ms = 25;
// For a process that was suspended in the middle of a message.
constexpr timeval patience{.tv_sec = 30};

}  // namespace

MessageServer::MessageServer(Handler handler)
    : handler_(std::move(handler)),
      name_(fmt::format("cushrink-{}-{:x}", ::getpid(), std::random_device()())),
      socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_un address = socket_address(name_);
  if (::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw_system_error("cannot open a socket for the watched command");
  }
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      pollfd event{socket_.get(), POLLIN, 0};
      if (::poll(&event, 1, longest_wait_ms) > 0)
        answer(Descriptor(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
    }
  });
}

void MessageServer::answer(const Descriptor& peer) {
  // The socket has no file, and so no permissions.
  ucred sender{};
  socklen_t size = sizeof sender;
  if (::getsockopt(peer.get(), SOL_SOCKET, SO_PEERCRED, &sender, &size) != 0 || sender.uid != ::geteuid()) return;
  ::setsockopt(peer.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  try {
    std::optional<std::string> frame = receive_frame(peer.get());
    if (!frame || error_) return;
    auto message = wire::decode<Message>(*frame);
    frame.reset();
    send_frame(peer.get(), handler_(std::move(message), sender.pid));
  } catch (const std::exception&) {
    error_ = std::current_exception();
  }
}

void MessageServer::finish() {
  thread_ = {};
  if (error_) std::rethrow_exception(error_);
}

}  // namespace cushrink::capture
