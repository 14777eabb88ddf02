#include "source/unmentioned.h"

#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "source/declared_names.h"

namespace cushrink {
namespace {

using Span = Outline::Span;

class Reach {
 public:
  enum class Text { program, library, both };

  Reach(const Outline& outline, Text text, const std::vector<Token>& code = {})
      : outline_(outline), is_library_(text != Text::program) {
    for (const Token& token : code) mentioned_.insert(token.text);
    add_scope(outline.all());
    const std::size_t outermost = declarations_.size();
    for (std::size_t i = 0; i < outermost && text == Text::both; ++i) {
      if (i + 1 == outermost || is_emitted(declarations_[i].item)) reach(i);
    }
    if (text == Text::program && pending_.empty() && outermost > 0) reach(outermost - 1);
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

  bool is_emitted(Span item) const {
    constexpr std::array on_demand{"template", "inline", "__inline", "__inline__", "constexpr", "static"};
    return function_definition(outline_, item) &&
           std::ranges::none_of(on_demand, [&](const char* word) { return outline_.find(item, word) != item.end; });
  }

  // A namespace that holds nothing but such namespaces.
  bool is_hollow(Span item) const {
    if (!is_namespace(outline_, item)) return false;
    for (Span rest = outline_.body(item); rest.begin < rest.end; rest.begin = outline_.first_item(rest).end) {
      if (!is_hollow(outline_.first_item(rest))) return false;
    }
    return true;
  }

  void add_scope(Span scope, bool is_member = false) {
    for (const Span item : outline_.items(scope)) {
      if (outline_.text(item.end - 1) == ":") continue;
      if (outline_[item.begin].in_directive) {
        for (std::size_t at = item.begin; at < item.end; ++at) mention(outline_.text(at));
      } else if (is_hollow(item)) {
        // It may be the one that says `inline`.
        if (!is_library_) hollow_.push_back(outline_.range(item));
      } else if (is_namespace(outline_, item)) {
        add_scope(outline_.body(item));
      } else {
        add_declaration(item, is_member);
      }
    }
  }

  // As `using namespace n;` and `using Bases::f...;` do, and a field, which a list in braces may set.
  bool acts_unnamed(Span item, bool is_member) const {
    const auto has = [&](std::string_view word) { return outline_.find(item, word) != item.end; };
    if (has("using")) return has("namespace") || has("...");
    constexpr std::array others{"(", "typedef", "static", "template", "friend", "struct", "class", "enum"};
    return is_member && std::ranges::none_of(others, has);
  }

  void add_declaration(Span item, bool is_member) {
    const std::size_t index = declarations_.size();
    declarations_.push_back({item});
    if (outline_.find(item, "__global__") != item.end) reach(index);
    if (is_library_ && acts_unnamed(item, is_member)) reach(index);
    const std::vector<std::string_view> names = declared_names(outline_, item);
    if (is_library_ && names.empty() && outline_.find(item, "operator") != item.end)
      return add_operator(index, is_member);
    if (is_library_ && !is_member && is_class(outline_, item)) classes_.insert(names.begin(), names.end());
    for (const std::string_view name : names) {
      if (mentioned_.contains(name)) reach(index);
      waiting_[name].push_back(index);
    }
  }

  // Code uses an operator without naming it. A free one counts with any class among its parameters.
  void add_operator(std::size_t index, bool is_member) {
    const Span item = declarations_[index].item;
    bool has_class = false;
    const std::size_t head_end = outline_.find(item, "{");
    for (std::size_t at = outline_.find(item, "operator"); at < head_end && !is_member; ++at) {
      const std::string_view name = outline_.text(at);
      if (!classes_.contains(name)) continue;
      has_class = true;
      if (mentioned_.contains(name)) reach(index);
      waiting_[name].push_back(index);
    }
    if (!has_class) reach(index);
  }

  // The members of a class count only once the class does.
  void read(Span item) {
    const Span members = is_class(outline_, item) ? outline_.body(item) : Span{};
    for (std::size_t at = item.begin; at < item.end; ++at) {
      if (at < members.begin || at >= members.end) mention(outline_.text(at));
    }
    add_scope(members, true);
  }

  void mention(std::string_view name) {
    if (!mentioned_.insert(name).second) return;
    for (const std::size_t index : waiting_[name]) reach(index);
  }

  void reach(std::size_t index) {
    if (!std::exchange(declarations_[index].reached, true)) pending_.push_back(declarations_[index].item);
  }

  const Outline& outline_;
  bool is_library_;
  std::unordered_set<std::string_view> classes_;
  std::vector<Declaration> declarations_;
  std::vector<Range> hollow_;
  std::vector<Span> pending_;
  std::unordered_set<std::string_view> mentioned_{"main"};
  std::unordered_map<std::string_view, std::vector<std::size_t>> waiting_;
};

}  // namespace

std::vector<Range> unmentioned_declarations(const Outline& outline) {
  return Reach(outline, Reach::Text::program).unreached();
}

std::vector<Range> unmentioned_library(const Outline& outline) { return Reach(outline, Reach::Text::both).unreached(); }

std::vector<Range> unmentioned_declarations(const Outline& library, const std::vector<Token>& code) {
  return Reach(library, Reach::Text::library, code).unreached();
}

}  // namespace cushrink
