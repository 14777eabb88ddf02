#pragma once

#include "passes/pass.h"
#include "passes/ptx/function.h"

namespace cushrink::ptx {

// A pass over a PTX file.
class FilePass : public Pass {
 public:
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const final { return language == Language::ptx; }

  void propose(const Material& material, Proposals& out) const final {
    propose_in_file(material, emulator::list_ptx(material.source.text()), out);
    std::erase_if(out, [](const Edit& edit) { return edit.replacements.empty(); });
  }

 private:
  virtual void propose_in_file(const Material& material, const emulator::Listing& listing, Proposals& out) const = 0;
};

// One that looks at one function's body at a time.
class FunctionPass : public FilePass {
  void propose_in_file(const Material& material, const emulator::Listing& listing, Proposals& out) const final {
    for (const emulator::ListedFunction& listed : listing.functions) {
      if (!listed.body.empty()) propose_in(Function(material.source, listed), out);
    }
  }

  virtual void propose_in(const Function& function, Proposals& out) const = 0;
};

// At most `most` of the items, evenly spread, for a pass whose edits each cost as much as the whole function.
template <typename T>
std::vector<T> spread_over(const std::vector<T>& items, std::size_t most) {
  if (items.size() <= most) return items;
  std::vector<T> chosen;
  chosen.reserve(most);
  for (std::size_t i = 0; i < most; ++i) chosen.push_back(items[i * (items.size() - 1) / (most - 1)]);
  return chosen;
}

}  // namespace cushrink::ptx
