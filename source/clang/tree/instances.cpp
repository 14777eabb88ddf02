#include "source/clang/tree/instances.h"

namespace cushrink {
namespace {

// An instantiated declaration may lack the `template <...>` of its pattern.
Range key_of(const Node& node) { return node.is_declaration() ? node.name_range : node.range; }

void adopt(Draft& pattern, const Draft& instance) {
  Node& node = pattern.node;
  const std::string written = node.type.spelling;
  node.type = instance.node.type;
  if (!written.empty()) node.type.spelling = written;
  node.usage = instance.node.usage;
  node.value = instance.node.value;
  node.flags.has_effects = instance.node.flags.has_effects;
  node.flags.is_lvalue = instance.node.flags.is_lvalue;
  node.flags.is_overloaded = instance.node.flags.is_overloaded;
  pattern.links.record = instance.links.record;
}

void narrow(Draft& pattern, const Draft& instance) {
  Node& node = pattern.node;
  const Type& type = instance.node.type;
  if (node.type.kind != type.kind || node.type.size != type.size) {
    node.type.kind = Type::Kind::unknown;
    node.type.size = 0;
  }
  if (node.usage != instance.node.usage) node.usage = Usage::other;
  if (node.value != instance.node.value) node.value.clear();
  node.flags.has_effects |= instance.node.flags.has_effects;
  node.flags.is_overloaded |= instance.node.flags.is_overloaded;
  if (pattern.links.record != instance.links.record) pattern.links.record = 0;
}

}  // namespace

Instances::Instances(Drafts& drafts) : drafts_(drafts), written_(drafts.all.size()) {
  for (Draft& draft : drafts.all) {
    const Range key = key_of(draft.node);
    if (draft.node.flags.in_template && !key.empty()) patterns_.emplace(key, Pattern{&draft});
  }
}

void Instances::merge() {
  for (std::size_t index = written_; index < drafts_.all.size(); ++index) {
    const Draft& instance = drafts_.all[index];
    if (Pattern* pattern = pattern_of(instance.node)) {
      merge(*pattern, instance);
    } else if (instance.node.is_expression()) {
      drafts_.used_unseen.push_back(instance.links.refers);
    }
  }
  drafts_.all.resize(written_);
}

Instances::Pattern* Instances::pattern_of(const Node& instance) {
  Pattern* found = nullptr;
  for (auto [entry, end] = patterns_.equal_range(key_of(instance)); entry != end; ++entry) {
    const Node& node = entry->second.draft->node;
    if (node.kind == instance.kind) return &entry->second;
    if (node.is_expression() && instance.is_expression()) found = &entry->second;
  }
  return found;
}

void Instances::merge(Pattern& pattern, const Draft& instance) {
  Draft& draft = *pattern.draft;
  std::vector<std::string>& arguments = draft.node.arguments;
  arguments.insert(arguments.end(), instance.node.arguments.begin(), instance.node.arguments.end());
  if (draft.node.is({Kind::type_name, Kind::template_parameter})) return;
  (pattern.seen ? narrow : adopt)(draft, instance);
  Entity& refers = draft.links.refers;
  if (!pattern.seen && !refers) {
    refers = instance.links.refers;
  } else if (refers != instance.links.refers && instance.links.refers && !draft.node.is_declaration()) {
    drafts_.used_unseen.push_back(instance.links.refers);
  }
  pattern.seen = true;
}

}  // namespace cushrink
