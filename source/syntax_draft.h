#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "source/syntax.h"

namespace cushrink {

// A declaration, known by the place of its name, which its instantiations share. 0 is none.
using Entity = std::uint32_t;

// A node as the worker finds it: with no pointers, and with only the effects that are its own.
struct Draft {
  struct Links {
    std::uint32_t parent = 0;  // The index of the draft that `role` is meant for.
    Entity declares = 0;
    Entity first_declaration = 0;
    Entity refers = 0;
    Entity record = 0;  // Of its type.
    bool is_definition = false;
  };

  Node node;  // Its range is empty if it has no text of its own.
  Links links;
};

// Parents come before their children. The same text may be described more than once.
struct Drafts {
  std::deque<Draft> all;
  std::vector<Entity> used_unseen;  // By something that has no draft.
  std::vector<Entity> used;         // As Clang says, wherever that may be.
  bool has_errors = false;
};

// The tree, whose shape the ranges decide.
std::vector<Node> link(Drafts drafts);

// Completes the flags that depend on other nodes: effects, and what must be constant.
void derive_flags(std::vector<Node>& nodes);

}  // namespace cushrink
