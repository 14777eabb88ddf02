#pragma once

#include <unistd.h>

#include <utility>

namespace cushrink {

// Owns a file descriptor. A negative one is none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Two connected ends, neither of which a child inherits by accident.
struct Connection {
  static Connection socket();

  Descriptor ours;
  Descriptor theirs;
};

}  // namespace cushrink
