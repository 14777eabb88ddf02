#include "oracle/launch/isolate/write_candidate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/column.h"
#include "oracle/launch/isolate/typing.h"
#include "oracle/launch/names.h"

namespace cushrink::launch {
namespace {

using TypeKind = TypeLayout::Kind;
using ByteView = std::span<const std::byte>;

// Past this, the host code that computes the data is the shorter way to say it.
constexpr std::size_t most_statements = 4000;
constexpr std::size_t most_columns = 16;

std::string shape(emulator::Dim3 size) {
  if (size.z != 1) return fmt::format("dim3({}, {}, {})", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("dim3({}, {})", size.x, size.y) : std::to_string(size.x);
}

// `text`, as if it stood where the program launches the kernel.
Source at_launch(const std::string& text, const std::string& kernel, const Source& program) {
  const std::string qualified = kernel.substr(0, kernel.find('<'));
  const std::string name = qualified.substr(qualified.rfind(':') + 1);
  const Token* named = nullptr;
  for (const Token& token : tokenize(program.text())) {
    if (token.text == name) named = &token;
    if (token.text == ";" || token.text == "{") named = nullptr;
    if (token.text != "<<<" || named == nullptr) continue;
    const auto size = static_cast<std::uint32_t>(program.text().size());
    return program.apply(Edit::remove({0, named->range.begin}) + Edit::replace(named->range, text) +
                         Edit::remove({named->range.end, size}));
  }
  return Source(text);
}

class Writer {
 public:
  Writer(const Slice& slice, const Launch& launch, DataFiles& files)
      : slice_(slice), launch_(launch), files_(files), buffers_(type_buffers(slice, launch)) {
    names_.avoid(slice.name + " main i");
    for (const TypeLayout& type : slice.types) names_.avoid(type.spelling);
    for (const DeviceVariable& variable : slice.variables) names_.avoid(variable.name);
  }

  std::optional<Source> write(const Source& program) {
    each_buffer(&Writer::allocate);
    each_buffer(&Writer::fill);
    std::vector<std::string> arguments;
    arguments.reserve(launch_.parameters.size());
    for (std::size_t i = 0; i < launch_.parameters.size(); i++) {
      arguments.push_back(argument(slice_.parameters[i], launch_.parameters[i]));
    }
    if (lines_.size() > most_statements) return std::nullopt;
    const std::size_t shared = launch_.dynamic_shared_bytes;
    const std::string statement =
        fmt::format("{}<<<{}, {}{}>>>({});", slice_.name, shape(launch_.grid), shape(launch_.block),
                    shared == 0 ? "" : fmt::format(", {}", shared), fmt::join(arguments, ", "));
    return Source::join(std::vector{slice_.source.apply(initialisers_),
                                    Source(fmt::format("\nint main() {{\n{}\n", fmt::join(lines_, "\n"))),
                                    at_launch(statement, slice_.name, program), Source("\n}\n")});
  }

 private:
  void each_buffer(void (Writer::*action)(BufferType&, const Buffer&)) {
    for (std::size_t i = 0; i < buffers_.size(); i++) {
      if (buffers_[i].reached) (this->*action)(buffers_[i], launch_.buffers[i]);
    }
  }

  std::string element_name(const BufferType& buffer) const {
    return buffer.element ? slice_.types[*buffer.element].spelling : "char";
  }
  std::size_t element_size(const BufferType& buffer) const {
    return buffer.element ? slice_.types[*buffer.element].size : 1;
  }

  void allocate(BufferType& type, const Buffer& buffer) {
    if (!buffer.variable.empty()) return;
    type.name = names_.fresh(type.name);
    const std::size_t count = buffer.bytes.size() / element_size(type);
    lines_.push_back(fmt::format("{} *{};", element_name(type), type.name));
    lines_.push_back(fmt::format("{}(&{}, {}sizeof *{});", buffer.unwritten ? "cudaMalloc" : "cudaMallocManaged",
                                 type.name, count == 1 ? "" : fmt::format("{} * ", count), type.name));
  }

  void fill(BufferType& type, const Buffer& buffer) {
    if (!buffer.variable.empty()) return set_variable(*variable_of(slice_, buffer), type.name, buffer.bytes);
    if (buffer.unwritten) return;
    const std::size_t before = lines_.size();
    spell(type, buffer.bytes);
    // A number may look like an address by chance.
    const bool is_of_numbers = type.element && !columns_of(*type.element).empty();
    if (lines_.size() - before <= most_statements_for_a_buffer || (!is_of_numbers && holds_pointer(buffer.bytes)))
      return;
    lines_.resize(before);
    const std::string file = type.name + ".dat";
    files_[file].assign(reinterpret_cast<const char*>(buffer.bytes.data()), buffer.bytes.size());
    lines_.push_back(fmt::format(R"(memcpy({}, "{}", 0);)", type.name, file));
  }

  bool holds_pointer(ByteView bytes) const {
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      if (target_of(launch_, load_bits(bytes.subspan(at, 8)))) return true;
    }
    return false;
  }

  void spell(const BufferType& type, ByteView bytes) {
    if (!type.element) return copy_bytes(type.name, bytes);
    const std::size_t size = element_size(type);
    const std::vector<Leaf> columns = columns_of(*type.element);
    for (const Leaf& column : columns) {
      const Element element = element_of(slice_.types[column.type]);
      std::vector<std::uint64_t> values;
      for (std::size_t at = 0; at + size <= bytes.size(); at += size)
        values.push_back(load_bits(bytes.subspan(at + column.offset, element.size)));
      write_column({type.name, column.path, element, values}, most_statements, lines_);
    }
    for (std::size_t at = 0; columns.empty() && at + size <= bytes.size() && lines_.size() <= most_statements;
         at += size)
      assign(fmt::format("{}[{}]", type.name, at / size), *type.element, bytes.subspan(at, size));
  }

  // The members of a type that is a few numbers, or the number itself. None for any other type.
  std::vector<Leaf> columns_of(std::size_t type) const {
    std::vector<Leaf> leaves;
    for_each_leaf(slice_, type, Bytes(slice_.types[type].size, std::byte{0xff}),
                  [&](const Leaf& leaf) { leaves.push_back(leaf); });
    const auto is_number = [&](const Leaf& leaf) {
      return element_of(slice_.types[leaf.type]).kind != Element::Kind::other;
    };
    return leaves.size() <= most_columns && std::ranges::all_of(leaves, is_number) ? leaves : std::vector<Leaf>();
  }

  std::string pointer(const TypeLayout& type, std::uint64_t address) const {
    const std::optional<Target> target = target_of(launch_, address);
    if (!target || !buffers_[target->buffer].reached) return "nullptr";
    const BufferType& buffer = buffers_[target->buffer];
    const bool whole = target->offset % element_size(buffer) == 0;
    std::string text = whole ? buffer.name : "(char *)" + buffer.name;
    if (target->offset > 0) text += fmt::format(" + {}", target->offset / (whole ? element_size(buffer) : 1));
    const bool fits = whole && buffer.element && slice_.types[type.element].spelling == element_name(buffer);
    return fits || type.spelling.empty() ? text : fmt::format("({})({})", type.spelling, text);
  }

  // Empty for a type that has no literals.
  std::string value(const TypeLayout& type, ByteView bytes) const {
    const Element element = element_of(type);
    if (element.kind != Element::Kind::other) return plain_literal(load_bits(bytes), element);
    if (type.kind == TypeKind::pointer) return pointer(type, load_bits(bytes));
    if (type.kind != TypeKind::enumeration || type.spelling.empty()) return {};
    return fmt::format("({}){}", type.spelling, to_signed(load_bits(bytes), type.size));
  }

  void copy_bytes(const std::string& address, ByteView bytes) {
    for (std::size_t at = 0; at < bytes.size() && lines_.size() <= most_statements; at += 8) {
      const ByteView word = bytes.subspan(at, std::min<std::size_t>(8, bytes.size() - at));
      if (all_zero(word)) continue;
      const std::string name = names_.fresh("word");
      const std::string pointed = pointer({}, load_bits(word));
      lines_.push_back(pointed == "nullptr" ? fmt::format("long long {} = {:#x};", name, load_bits(word))
                                            : fmt::format("void *{} = {};", name, pointed));
      lines_.push_back(fmt::format("memcpy((char *){} + {}, &{}, {});", address, at, name, word.size()));
    }
  }

  // The object starts as zeros.
  void assign(const std::string& object, std::size_t type, ByteView bytes) {
    for_each_leaf(slice_, type, bytes, [&](const Leaf& leaf) {
      const TypeLayout& layout = slice_.types[leaf.type];
      const ByteView part = bytes.subspan(leaf.offset, layout.size);
      const std::string text = value(layout, part);
      if (text.empty()) return copy_bytes("&" + object + leaf.path, part);
      lines_.push_back(fmt::format("{}{} = {};", object, leaf.path, text));
    });
  }

  // An object with these bytes. Storage that is cleared by hand does not depend on the type's constructors.
  std::string object(const std::string& wanted, const std::string& spelling, std::size_t type, ByteView bytes) {
    const std::string name = names_.fresh(wanted);
    const bool plain = slice_.types[type].declarable;
    if (plain) lines_.push_back(fmt::format("{} {}{{}};", spelling, name));
    if (!plain) lines_.push_back(fmt::format("alignas({0}) char {1}[sizeof({0})] = {{}};", spelling, name));
    std::string text = plain ? name : fmt::format("(*({} *){})", spelling, name);
    assign(text, type, bytes);
    return text;
  }

  std::string argument(const NamedValue& parameter, ByteView bytes) {
    const TypeLayout& type = slice_.types[parameter.type];
    std::string text = value(type, bytes);
    if (!text.empty()) return text;
    if (type.declarable && type.kind == TypeKind::record && all_zero(bytes)) return "{}";
    return object(parameter.name, type.spelling, parameter.type, bytes);
  }

  void set_variable(const DeviceVariable& variable, const std::string& name, ByteView bytes) {
    std::size_t inner = variable.type;
    while (slice_.types[inner].kind == TypeKind::array) inner = slice_.types[inner].element;
    const Element element = element_of(slice_.types[inner]);
    if (element.kind == Element::Kind::other) {
      const std::string copy = object(name + "_value", "decltype(" + variable.name + ")", variable.type, bytes);
      lines_.push_back(fmt::format("cudaMemcpyToSymbol({0}, &{1}, sizeof {1});", variable.name, copy));
      return;
    }
    std::vector<std::string> values;
    std::size_t needed = 1;
    for (std::size_t at = 0; at < bytes.size(); at += element.size) {
      if (!all_zero(bytes.subspan(at, element.size))) needed = at / element.size + 1;
    }
    values.reserve(needed);
    for (std::size_t i = 0; i < needed; i++) {
      values.push_back(plain_literal(load_bits(bytes.subspan(i * element.size, element.size)), element));
    }
    initialisers_ +=
        Edit::replace(variable.initialiser, inner == variable.type ? " = " + values.front()
                                                                   : fmt::format(" = {{{}}}", fmt::join(values, ", ")));
  }

  const Slice& slice_;
  const Launch& launch_;
  DataFiles& files_;
  std::vector<BufferType> buffers_;
  Names names_;
  std::vector<std::string> lines_;
  Edit initialisers_;
};

}  // namespace

std::optional<Source> write_candidate(const Slice& slice, const Launch& launch, const Source& program,
                                      DataFiles& files) {
  return Writer(slice, launch, files).write(program);
}

}  // namespace cushrink::launch
