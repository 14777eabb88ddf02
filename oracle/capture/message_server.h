#pragma once

#include <exception>
#include <functional>
#include <string>
#include <thread>

#include "oracle/capture/protocol.h"
#include "support/descriptor.h"

namespace cushrink::capture {

// Takes the messages of watched processes, one at a time and on a thread of its own, while it lives.
class MessageServer {
 public:
  // Returns the encoded answer.
  using Handler = std::function<std::string(Message message, int process)>;

  explicit MessageServer(Handler handler);

  // The value for socket_variable.
  const std::string& name() const { return name_; }

  // Stops listening. Throws what the handler threw first.
  void finish();

 private:
  void answer(const Descriptor& peer);

  Handler handler_;
  std::string name_;
  Descriptor socket_;
  std::exception_ptr error_;
  std::jthread thread_;
};

}  // namespace cushrink::capture
