#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cushrink {

// The lines from `begin` up to `end` differ. They count from 0.
struct LineChange {
  struct Position {
    std::size_t before = 0;
    std::size_t after = 0;
  };

  Position begin;
  Position end;
};

std::vector<LineChange> find_changes(const std::vector<std::string_view>& before,
                                     const std::vector<std::string_view>& after);

// A unified diff that `patch -p1` and `git apply` apply to the file `name`. Empty if the texts are equal.
// `new_name` is for a diff between two files.
std::string unified_diff(std::string_view before_text, std::string_view after_text, std::string_view name,
                         std::string_view new_name = {});

}  // namespace cushrink
