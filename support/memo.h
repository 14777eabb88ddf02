#pragma once

#include <map>
#include <mutex>
#include <optional>

namespace cushrink {

// Makes the value of each key once, on the thread that first asks, while others who ask for it wait. An exception is
// not kept: the next to ask tries again. References stay valid for the memo's life.
template <typename Key, typename Value>
class Memo {
 public:
  template <typename Make>
  const Value& get(const Key& key, const Make& make) {
    Slot& slot = slot_of(key);
    const std::lock_guard lock(slot.mutex);
    return slot.value ? *slot.value : slot.value.emplace(make());
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
  };

  Slot& slot_of(const Key& key) {
    const std::lock_guard lock(mutex_);
    return slots_[key];
  }

  std::mutex mutex_;
  std::map<Key, Slot> slots_;
};

}  // namespace cushrink
