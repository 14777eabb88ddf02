#pragma once

#include <set>
#include <string>
#include <string_view>

#include "source/tokens.h"

namespace cushrink::launch {

// Hands out names that clash with nothing.
class Names {
 public:
  void avoid(std::string_view text) {
    for (const Token& token : tokenize(text)) taken_.emplace(token.text);
  }

  std::string fresh(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; !taken_.insert(name).second; number++) name = wanted + std::to_string(number);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

}  // namespace cushrink::launch
