#include "oracle/launch/isolate/functor.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/typing.h"
#include "oracle/launch/names.h"

namespace cushrink::launch {
namespace {

constexpr std::uint32_t block = 256;
constexpr std::size_t most_calls = 4096;
constexpr std::size_t most_states = 16;
constexpr std::size_t most_inputs = 4;
// Far from any recorded address.
constexpr std::uint64_t first_address = std::uint64_t{0x55} << 48;

std::set<Bytes> guess_states(const TypeLayout& functor, const Launch& recorded) {
  std::set<Bytes> states{Bytes(functor.size)};
  if (functor.kind == TypeLayout::Kind::record && functor.members.empty()) return states;
  const std::size_t step = functor.size % 4 == 0 ? 4 : 1;
  for (const Bytes& parameter : recorded.parameters) {
    for (std::size_t at = 0; at + functor.size <= parameter.size() && states.size() < most_states; at += step) {
      states.emplace(parameter.begin() + at, parameter.begin() + at + functor.size);
    }
  }
  return states;
}

// The recorded buffer repeated to the length, or with none the indices, as a counting iterator gives them.
Bytes argument_array(const TypeLayout& type, const Bytes* recorded, std::size_t calls) {
  Bytes bytes(calls * type.size);
  const Element element = element_of(type);
  for (std::size_t at = 0; recorded != nullptr && at < bytes.size(); at++)
    bytes[at] = (*recorded)[at % recorded->size()];
  for (std::size_t i = 0; recorded == nullptr && element.kind != Element::Kind::other && i < calls; i++) {
    store_bits(std::span(bytes).subspan(i * type.size, type.size), from_integer(static_cast<std::int64_t>(i), element));
  }
  return bytes;
}

Launch launch_of(const Slice& kernel, const Launch& recorded, const Bytes& state,
                 const std::vector<const Bytes*>& inputs, std::size_t first_input) {
  Launch launch{.grid = {most_calls / block}, .block = {block}, .stack_limit = recorded.stack_limit};
  launch.parameters = {state};
  launch.buffers = recorded.buffers;
  for (std::size_t i = 1; i < kernel.parameters.size(); i++) {
    const TypeLayout& element = kernel.types[kernel.types[kernel.parameters[i].type].element];
    const Bytes* input = inputs[(first_input + i - 1) % inputs.size()];
    const std::uint64_t address = first_address + (std::uint64_t{i} << 32);
    launch.buffers.push_back({address, argument_array(element, input, most_calls)});
    store_bits(launch.parameters.emplace_back(8), address);
  }
  return type_launch(kernel, std::move(launch)).launch;
}

}  // namespace

std::optional<Slice> kernel_around(const Slice& functor) {
  Slice kernel = functor;
  Names names;
  names.avoid(functor.source.text());
  kernel.name = names.fresh("apply");
  const std::string self = names.fresh("functor");
  const std::string index = names.fresh("item");
  kernel.parameters = {{self, functor.self}};
  std::vector<std::string> declarations{functor.name + " " + self};
  const auto array_of = [&](const std::string& wanted, std::size_t type) {
    const std::string name = names.fresh(wanted);
    const std::string spelling = kernel.types[type].spelling + " *";
    kernel.parameters.push_back({name, kernel.types.size()});
    kernel.types.push_back({TypeLayout::Kind::pointer, spelling, 8, type});
    declarations.push_back(spelling + name);
    return fmt::format("{}[{}]", name, index);
  };

  std::vector<std::string> arguments;
  for (const NamedValue& parameter : functor.parameters) {
    if (functor.types[parameter.type].spelling.empty()) return std::nullopt;
    arguments.push_back(array_of(parameter.name + "s", parameter.type));
  }
  const std::string& returned = functor.types[functor.result].spelling;
  const std::string store = returned.empty() || returned == "void" ? "" : array_of("results", functor.result) + " = ";
  const std::string text =
      fmt::format("\n__global__ void {}({}) {{\n  int {} = blockIdx.x * blockDim.x + threadIdx.x;\n  {}{}({});\n}}\n",
                  kernel.name, fmt::join(declarations, ", "), index, store, self, fmt::join(arguments, ", "));
  kernel.source = Source::join(std::vector{functor.source, Source(text)});
  return kernel;
}

std::vector<Launch> guess_launches(const Slice& kernel, const Launch& recorded) {
  std::vector<const Bytes*> inputs;
  for (const Buffer& buffer : recorded.buffers) {
    const bool has_data = buffer.variable.empty() && !buffer.unwritten && !all_zero(buffer.bytes);
    if (has_data && inputs.size() < most_inputs) inputs.push_back(&buffer.bytes);
  }
  inputs.push_back(nullptr);
  std::vector<Launch> launches;
  for (std::size_t first = 0; first < inputs.size(); first++) {
    for (const Bytes& state : guess_states(kernel.types[kernel.parameters.front().type], recorded)) {
      launches.push_back(launch_of(kernel, recorded, state, inputs, first));
    }
  }
  return launches;
}

}  // namespace cushrink::launch
