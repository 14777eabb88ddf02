#pragma once

#include <functional>
#include <map>
#include <vector>

namespace cushrink {

// A stable sort. The standard library's does not compile without a deprecation warning under every Clang that we use.
template <typename Item, typename Key>
void sort_by(std::vector<Item>& items, const Key& key) {
  std::multimap<std::decay_t<std::invoke_result_t<Key, const Item&>>, Item> sorted;
  for (const Item& item : items) sorted.emplace(std::invoke(key, item), item);
  items.clear();
  for (auto& entry : sorted) items.push_back(std::move(entry.second));
}

// Brings those for which it is true to the front, in their order.
template <typename Item, typename Test>
void put_first(std::vector<Item>& items, const Test& test) {
  sort_by(items, [&](const Item& item) { return !test(item); });
}

}  // namespace cushrink
