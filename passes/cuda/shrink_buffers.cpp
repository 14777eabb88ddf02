#include "passes/cuda/launch_parts.h"
#include "passes/pass.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// Takes away the allocation, and with a null pointer what is written there too.
Edit replace_buffer(const Allocation& buffer, const std::string& other) {
  Edit edit = remove_statement(*buffer.statement);
  edit += remove_declarator(*buffer.pointer);
  for (const Node* use : buffer.pointer->uses) {
    if (buffer.statement->contains(*use)) continue;
    const bool goes = other == "0" && element_set_through(*use);
    edit += goes ? remove_statement(*use->enclosing({Kind::expression_statement})) : Edit::replace(use->range, other);
  }
  return edit;
}

// Drops the stores past the new end, and ends a filling loop there.
Edit cut_stores(const Allocation& buffer, std::int64_t count) {
  Edit edit;
  for (const Node* use : buffer.pointer->uses) {
    const Node* element = element_set_through(*use);
    if (!element) continue;
    if (const auto index = integer_value(*element->child(Role::right))) {
      if (*index >= count) edit += remove_statement(*use->enclosing({Kind::expression_statement}));
    } else if (const Node* loop = use->enclosing({Kind::for_loop}); loop && loop->child(Role::condition)) {
      const Node* bound = loop->child(Role::condition)->child(Role::right);
      if (bound && integer_value(*bound) > count) edit += Edit::replace(bound->range, std::to_string(count));
    }
  }
  return edit;
}

// The size is `count * sizeof ...`, or has been folded into a number of bytes.
void shorten(const Allocation& buffer, Proposals& out) {
  const Node* count = buffer.size->name == "*" ? buffer.size->child(Role::left) : nullptr;
  const Node* element = buffer.size->child(Role::right);
  if (count && element && integer_value(*count)) {
    for (const std::int64_t fewer : sizes_below(*integer_value(*count))) {
      const Edit resize = fewer == 1 ? Edit::remove({count->range.begin, element->range.begin})
                                     : Edit::replace(count->range, std::to_string(fewer));
      out.push_back(resize + cut_stores(buffer, fewer));
    }
  } else if (buffer.size->is(Kind::literal)) {
    const std::int64_t size = element_size(*buffer.pointer);
    for (const std::int64_t fewer : sizes_below(integer_value(*buffer.size).value_or(0) / size)) {
      out.push_back(Edit::replace(buffer.size->range, std::to_string(fewer * size)) + cut_stores(buffer, fewer));
    }
  }
}

class ShrinkBuffers final : public Pass {
 public:
  std::string_view name() const override { return "shrink-buffers"; }
  std::string_view summary() const override { return "Shortens a buffer, or lets two pointers share one"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    const std::vector<Allocation> buffers = allocations(*material.syntax);
    for (const Allocation& buffer : buffers) {
      out.push_back(replace_buffer(buffer, "0"));
      for (const Allocation& earlier : std::span(buffers.data(), &buffer)) {
        const bool alike = earlier.pointer->type == buffer.pointer->type && earlier.pointer != buffer.pointer;
        if (!alike || earlier.statement->parent != buffer.statement->parent) continue;
        out.push_back(replace_buffer(buffer, earlier.pointer->name));
        out.push_back(replace_buffer(buffer, earlier.pointer->name) +
                      Edit::replace(earlier.size->range, buffer.size->range));
      }
    }
    for (const Allocation& buffer : buffers) shorten(buffer, out);
  }
};

}  // namespace

const Pass& shrink_buffers() {
  static const ShrinkBuffers pass;
  return pass;
}

}  // namespace cushrink
