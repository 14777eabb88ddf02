#include "oracle/launch/isolate/typing.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "oracle/launch/bytes.h"
#include "source/symbol_name.h"

namespace cushrink::launch {
namespace {

using TypeKind = TypeLayout::Kind;

void visit_leaves(const Slice& slice, const Leaf& part, std::span<const std::byte> bytes,
                  const std::function<void(const Leaf&)>& visit) {
  const TypeLayout& type = slice.types[part.type];
  if (part.offset + type.size > bytes.size() || all_zero(bytes.subspan(part.offset, type.size))) return;
  if (type.kind == TypeKind::record) {
    for (const TypeLayout::Member& member : type.members) {
      visit_leaves(slice, {part.path + "." + member.name, part.offset + member.offset, member.type}, bytes, visit);
    }
  } else if (type.kind == TypeKind::array) {
    const std::size_t stride = slice.types[type.element].size;
    for (std::size_t i = 0; stride > 0 && i < type.size / stride; i++) {
      visit_leaves(slice, {fmt::format("{}[{}]", part.path, i), part.offset + i * stride, type.element}, bytes, visit);
    }
  } else {
    visit(part);
  }
}

class BufferTypes {
 public:
  BufferTypes(const Slice& slice, const Launch& launch)
      : slice_(slice), launch_(launch), types_(launch.buffers.size()) {}

  std::vector<BufferType> run() {
    for (std::size_t i = 0; i < launch_.parameters.size(); i++) {
      follow(slice_.parameters[i].name, slice_.parameters[i].type, launch_.parameters[i]);
    }
    for (std::size_t i = 0; i < types_.size(); i++) {
      const DeviceVariable* variable = variable_of(slice_, launch_.buffers[i]);
      if (variable != nullptr) reach(i, variable->name.substr(variable->name.rfind(':') + 1), variable->type);
    }
    while (!pending_.empty()) {
      const std::size_t buffer = pending_.back();
      pending_.pop_back();
      follow_elements(types_[buffer], launch_.buffers[buffer].bytes);
    }
    return types_;
  }

 private:
  void reach(std::size_t buffer, const std::string& name, std::optional<std::size_t> element) {
    if (types_[buffer].reached) return;
    types_[buffer] = {true, name, element};
    pending_.push_back(buffer);
  }

  void follow_elements(const BufferType& buffer, std::span<const std::byte> bytes) {
    if (!buffer.element) return follow_words(buffer.name, bytes);
    const TypeLayout& type = slice_.types[*buffer.element];
    if (element_of(type).kind != Element::Kind::other) return;
    for (std::size_t at = 0; at + type.size <= bytes.size(); at += type.size) {
      follow(buffer.name, *buffer.element, bytes.subspan(at, type.size));
    }
  }

  void follow_words(const std::string& name, std::span<const std::byte> bytes) {
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      if (const auto target = target_of(launch_, load_bits(bytes.subspan(at, 8)))) reach(target->buffer, name, {});
    }
  }

  void follow(const std::string& name, std::size_t type, std::span<const std::byte> bytes) {
    for_each_leaf(slice_, type, bytes, [&](const Leaf& leaf) {
      const TypeLayout& layout = slice_.types[leaf.type];
      const std::span<const std::byte> value = bytes.subspan(leaf.offset, layout.size);
      if (layout.kind == TypeKind::opaque) follow_words(name + "_data", value);
      const auto target = layout.kind == TypeKind::pointer ? target_of(launch_, load_bits(value)) : std::nullopt;
      if (!target) return;
      const std::size_t dot = leaf.path.rfind('.');
      const std::string member = dot == std::string::npos ? name : leaf.path.substr(dot + 1);
      std::size_t inner = layout.element;
      while (slice_.types[inner].kind == TypeKind::array) inner = slice_.types[inner].element;
      const TypeLayout& element = slice_.types[inner];
      const bool can_be_named = !element.spelling.empty() && element.spelling != "void" && element.size > 0 &&
                                launch_.buffers[target->buffer].bytes.size() % element.size == 0;
      reach(target->buffer, member.substr(0, member.find('[')), can_be_named ? std::optional(inner) : std::nullopt);
    });
  }

  const Slice& slice_;
  const Launch& launch_;
  std::vector<BufferType> types_;
  std::vector<std::size_t> pending_;
};

}  // namespace

void for_each_leaf(const Slice& slice, std::size_t type, std::span<const std::byte> bytes,
                   const std::function<void(const Leaf&)>& visit) {
  visit_leaves(slice, {.type = type}, bytes, visit);
}

Element element_of(const TypeLayout& type) {
  if (type.size > 8) return {};
  switch (type.kind) {
    case TypeKind::boolean:
      return {Element::Kind::boolean, type.size};
    case TypeKind::signed_integer:
      return {Element::Kind::signed_integer, type.size};
    case TypeKind::unsigned_integer:
      return {Element::Kind::unsigned_integer, type.size};
    case TypeKind::floating:
      return type.size >= 4 ? Element{Element::Kind::floating, type.size} : Element{};
    default:
      return {};
  }
}

std::optional<Target> target_of(const Launch& launch, std::uint64_t address) {
  std::optional<Target> found;
  for (std::size_t i = 0; i < launch.buffers.size(); i++) {
    const Buffer& buffer = launch.buffers[i];
    const std::uint64_t offset = address - buffer.address;
    if (!buffer.variable.empty() || offset > buffer.bytes.size()) continue;
    if (!found || offset < found->offset) found = {i, offset};
  }
  return found;
}

const DeviceVariable* variable_of(const Slice& slice, const Buffer& buffer) {
  if (buffer.variable.empty()) return nullptr;
  const auto found = std::ranges::find(slice.variables, readable_name(buffer.variable), &DeviceVariable::name);
  return found != slice.variables.end() && slice.types[found->type].size == buffer.bytes.size() ? &*found : nullptr;
}

std::vector<BufferType> type_buffers(const Slice& slice, const Launch& launch) {
  return BufferTypes(slice, launch).run();
}

TypedLaunch type_launch(const Slice& slice, Launch launch) {
  const std::vector<BufferType> types = type_buffers(slice, launch);
  std::vector<Buffer> all = std::exchange(launch.buffers, {});
  TypedLaunch typed{std::move(launch)};
  for (std::size_t i = 0; i < all.size(); i++) {
    if (!types[i].reached) continue;
    std::optional<std::size_t> type = types[i].element;
    while (type && slice.types[*type].kind == TypeKind::array) type = slice.types[*type].element;
    typed.elements.push_back(type ? element_of(slice.types[*type]) : Element{});
    typed.launch.buffers.push_back(std::move(all[i]));
  }
  return typed;
}

std::optional<std::int64_t> integer_argument(const Slice& slice, const Launch& launch, std::size_t index) {
  const Element element = element_of(slice.types[slice.parameters[index].type]);
  if (element.kind != Element::Kind::signed_integer && element.kind != Element::Kind::unsigned_integer) return {};
  return to_signed(load_bits(launch.parameters[index]), element.size);
}

}  // namespace cushrink::launch
