#pragma once

#include <string_view>
#include <vector>

#include "source/dialect.h"
#include "source/edit.h"
#include "source/profile.h"
#include "source/source.h"
#include "source/tokens.h"

namespace cushrink {

class Syntax;

// What a pass may look at. `syntax` and `profile` are there if the pass needs them.
struct Material {
  const Source& source;
  const std::vector<Token>& tokens;
  const Dialect& dialect;
  const Syntax* syntax = nullptr;
  const Profile* profile = nullptr;
};

// Edits in the order in which they are worth trying. Alternatives for one place simply conflict.
using Proposals = std::vector<Edit>;

// Finds opportunities. A pass never searches, runs or compiles anything.
class Pass {
 public:
  enum class Needs { tokens, syntax, profile };  // Each includes those before it.
  struct Traits {
    Needs needs = Needs::syntax;
    bool grows = false;            // An edit may add tokens. It is kept only if the clean-up after it ends smaller.
    bool keeps_behaviour = false;  // Each edit leaves what a correct program computes unchanged.
    bool last_resort = false;      // Rarely succeeds: tried when the other passes are stuck, or there is no parse.
    bool sideways = false;         // An edit keeps the size. Only a walk away from a fixed point makes it.
  };

  virtual ~Pass() = default;
  virtual std::string_view name() const = 0;
  virtual std::string_view summary() const = 0;
  virtual Traits traits() const { return {}; }
  virtual bool reads(Language language) const { return language != Language::ptx && language != Language::text; }
  virtual void propose(const Material& material, Proposals& out) const = 0;
};

// Every pass, coarse before fine.
const std::vector<const Pass*>& all_passes();

}  // namespace cushrink
