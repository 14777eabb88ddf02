#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "passes/text/declared_names.h"
#include "passes/text/outline.h"

namespace cushrink {
namespace {

using Span = Outline::Span;

// Follows names, not their meaning, so it needs no parse and keeps every overload of a name that is used.
class Reach {
 public:
  explicit Reach(const Outline& outline) : outline_(outline) {
    add_scope(outline.all());
    if (pending_.empty() && !declarations_.empty()) reach(declarations_.size() - 1);
    while (!pending_.empty()) {
      const Span item = pending_.back();
      pending_.pop_back();
      read(item);
    }
  }

  std::vector<Range> unreached() const {
    std::vector<Range> ranges = hollow_;
    for (const Declaration& one : declarations_) {
      if (!one.reached) ranges.push_back(outline_.range(one.item));
    }
    return ranges;
  }

 private:
  struct Declaration {
    Span item;
    bool reached = false;
  };

  // A namespace that holds nothing but such namespaces.
  bool is_hollow(Span item) const {
    if (!is_namespace(outline_, item)) return false;
    for (Span rest = outline_.body(item); rest.begin < rest.end; rest.begin = outline_.first_item(rest).end) {
      if (!is_hollow(outline_.first_item(rest))) return false;
    }
    return true;
  }

  void add_scope(Span scope) {
    for (const Span item : outline_.items(scope)) {
      if (outline_.text(item.end - 1) == ":") continue;
      if (outline_[item.begin].in_directive) {
        for (std::size_t at = item.begin; at < item.end; ++at) mention(outline_.text(at));
      } else if (is_hollow(item)) {
        hollow_.push_back(outline_.range(item));
      } else if (is_namespace(outline_, item)) {
        add_scope(outline_.body(item));
      } else {
        add_declaration(item);
      }
    }
  }

  void add_declaration(Span item) {
    const std::size_t index = declarations_.size();
    declarations_.push_back({item});
    if (outline_.find(item, "__global__") != item.end) reach(index);
    for (const std::string_view name : declared_names(outline_, item)) {
      if (mentioned_.contains(name)) reach(index);
      waiting_[name].push_back(index);
    }
  }

  // The members of a class count only once the class does.
  void read(Span item) {
    const Span members = is_class(outline_, item) ? outline_.body(item) : Span{};
    for (std::size_t at = item.begin; at < item.end; ++at) {
      if (at < members.begin || at >= members.end) mention(outline_.text(at));
    }
    add_scope(members);
  }

  void mention(std::string_view name) {
    if (!mentioned_.insert(name).second) return;
    for (const std::size_t index : waiting_[name]) reach(index);
  }

  void reach(std::size_t index) {
    if (!std::exchange(declarations_[index].reached, true)) pending_.push_back(declarations_[index].item);
  }

  const Outline& outline_;
  std::vector<Declaration> declarations_;
  std::vector<Range> hollow_;
  std::vector<Span> pending_;
  std::unordered_set<std::string_view> mentioned_{"main"};
  std::unordered_map<std::string_view, std::vector<std::size_t>> waiting_;
};

class RemoveUnmentioned final : public Pass {
 public:
  std::string_view name() const override { return "remove-unmentioned"; }
  std::string_view summary() const override {
    return "Removes a declaration whose name no kernel and no main leads to";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material);
    std::vector<Range> ranges = Reach(outline).unreached();
    std::ranges::sort(ranges, std::greater{});  // A use follows its declaration.
    for (const Range range : ranges) out.push_back(remove_with_line(material.source, range));
  }
};

}  // namespace

const Pass& remove_unmentioned() {
  static const RemoveUnmentioned pass;
  return pass;
}

}  // namespace cushrink
