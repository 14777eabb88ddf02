#include "oracle/launch/reproducer.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/launch/buffer_names.h"
#include "oracle/launch/names.h"

namespace cushrink::launch {
namespace {

constexpr const char* data_file_name = "repro.data";
constexpr std::size_t default_shared_limit = 48 << 10;

const char* conversion(Element element) {
  if (element.kind == Element::Kind::floating) return element.size == 4 ? "%.9g" : "%.17g";
  if (element.kind == Element::Kind::unsigned_integer) return element.size == 8 ? "%llu" : "%u";
  return element.size == 8 ? "%lld" : "%d";
}

std::string print(const std::string& label, const std::string& value, Element element) {
  // `long` and `long long` are one size, and only one of them fits the conversion.
  const bool is_long = element.size == 8 && element.kind != Element::Kind::floating;
  return fmt::format(R"(printf("{} = {}\n", {}{});)", label, conversion(element), value, is_long ? " + 0ll" : "");
}

std::string print_variable(const Difference& difference, Names& names) {
  const std::string value = names.fresh("value");
  const bool is_word = difference.element.size == 4;
  const std::string offset = difference.offset == 0 ? "" : fmt::format(", {}", difference.offset);
  const std::string label = difference.variable + (offset.empty() ? "" : fmt::format(" at byte {}", difference.offset));
  return fmt::format("{{ {} {}; cudaMemcpyFromSymbol(&{}, {}, {}{}); {} }}", is_word ? "int" : "char", value, value,
                     difference.variable, difference.element.size, offset, print(label, value, difference.element));
}

std::string print_element(const Difference& difference, const Harness::Store& store, Names& names) {
  const std::size_t index = difference.offset / difference.element.size;
  const char* word = difference.element.size == 4 ? "int" : "char";
  const std::string array =
      difference.element.kind == Element::Kind::other ? fmt::format("(({} *){})", word, store.name) : store.name;
  const std::string element = fmt::format("{}[{}]", array, index);
  if (store.is_managed) return print(element, element, difference.element);
  const std::string value = names.fresh("value");
  return fmt::format("{{ decltype(+*{0}) {1} = 0; cudaMemcpy(&{1}, &{2}, {3}, cudaMemcpyDefault); {4} }}", array, value,
                     element, difference.element.size, print(element, value, difference.element));
}

std::string ending(const Source& candidate, const Harness& harness, const std::optional<Difference>& difference) {
  const std::string wait = "\ncudaDeviceSynchronize();\n";
  if (!difference) return wait + "puts(cudaGetErrorString(cudaGetLastError()));";
  Names names;
  names.avoid(candidate.text());
  const std::string printing = difference->variable.empty()
                                   ? print_element(*difference, harness.stores[difference->buffer], names)
                                   : print_variable(*difference, names);
  return fmt::format("{0}if (auto {1} = cudaGetLastError()) puts(cudaGetErrorString({1}));\nelse {2}", wait,
                     names.fresh("error"), printing);
}

std::string limits(const Harness& harness, const HostEpilogue& epilogue) {
  std::string text;
  if (epilogue.surroundings.stack_limit != Launch().stack_limit) {
    text += fmt::format("cudaDeviceSetLimit(cudaLimitStackSize, {});\n", epilogue.surroundings.stack_limit);
  }
  if (epilogue.dynamic_shared_bytes > default_shared_limit) {
    text += fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});\n", harness.kernel,
                        epilogue.dynamic_shared_bytes);
  }
  return text;
}

// NVRTC declares these by itself, so the passes were free to remove their headers.
std::string includes(const std::string& text) {
  const std::vector<Token> tokens = tokenize(text);
  const auto has = [&](std::string_view word) { return std::ranges::count(tokens, word, &Token::text) > 0; };
  std::string lines = has("cstdio") || has("stdio") ? "" : "#include <cstdio>\n";
  if (has("assert") && !has("cassert")) lines += "#include <cassert>\n";
  return lines;
}

// The launch as a call that can ask for clusters, or for all blocks to be resident at once.
Edit with_attributes(const Source& candidate, const Harness& harness, const Surroundings& surroundings) {
  const auto [x, y, z] = surroundings.cluster;
  if (surroundings.cluster.count() == 1 && !surroundings.cooperative) return {};
  const std::string_view statement = candidate.text(harness.launch);
  const auto open = static_cast<std::uint32_t>(harness.launch.begin + statement.find("<<<"));
  const auto close = static_cast<std::uint32_t>(harness.launch.begin + statement.rfind(">>>"));
  const auto arguments = static_cast<std::uint32_t>(candidate.text().find('(', close) + 1);
  const bool has_arguments = candidate.text()[candidate.text().find_first_not_of(" \n", arguments)] != ')';
  const std::string attribute =
      surroundings.cooperative
          ? "cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative};\nattribute.val.cooperative = 1;"
          : fmt::format(
                "cudaLaunchAttribute attribute{{cudaLaunchAttributeClusterDimension}};\n"
                "attribute.val.clusterDim = {{{}, {}, {}}};",
                x, y, z);
  return Edit::replace({harness.launch.begin, arguments},
                       Snippet(attribute + "\ncudaLaunchConfig_t config{") + Range{open + 3, close} +
                           ("};\nconfig.attrs = &attribute, config.numAttrs = 1;\ncudaLaunchKernelEx(&config, " +
                            harness.kernel + (has_arguments ? ", " : "")));
}

// In the order of the statements that load them.
std::vector<Harness::Store> loaded_stores(const Harness& harness) {
  std::vector<Harness::Store> stores = harness.stores;
  std::erase_if(stores, [](const Harness::Store& store) { return store.file.empty(); });
  std::ranges::sort(stores, {}, &Harness::Store::load);
  return stores;
}

Edit reading_data(const Source& candidate, const Harness& harness, const HostEpilogue& epilogue) {
  Names names;
  names.avoid(candidate.text());
  const std::string file = names.fresh("file");
  std::string opening = fmt::format("FILE *{} = fopen(\"{}\", \"rb\");\n", file, data_file_name);
  Edit edit;
  for (const Harness::Store& store : loaded_stores(harness)) {
    edit += Edit::replace(store.load, fmt::format("{}fread({}, 1, {}, {});", std::exchange(opening, ""), store.name,
                                                  epilogue.surroundings.files.at(store.file).size(), file));
  }
  return edit;
}

Source complete(const Source& candidate, const Harness& harness, const HostEpilogue& epilogue) {
  Edit edit = Edit::insert(0, includes(candidate.text()));
  for (std::size_t i = 0; i < harness.stores.size(); i++) {
    const Harness::Store& store = harness.stores[i];
    if (!store.is_managed || (i < epilogue.zero_was_read.size() && !epilogue.zero_was_read[i])) continue;
    edit += Edit::insert(store.end, Snippet("\nmemset(" + store.name + ", 0, ") + store.size + ");");
  }
  edit += reading_data(candidate, harness, epilogue);
  edit += Edit::insert(harness.launch.begin, limits(harness, epilogue));
  edit += with_attributes(candidate, harness, epilogue.surroundings);
  edit += Edit::insert(harness.launch.end, ending(candidate, harness, epilogue.difference));
  return candidate.apply(edit);
}

}  // namespace

DataFiles data_files(const Harness& harness, const HostEpilogue& epilogue) {
  DataFiles files;
  for (const Harness::Store& store : loaded_stores(harness))
    files[data_file_name] += epilogue.surroundings.files.at(store.file);
  return files;
}

Source write_reproducer(const Source& candidate, const Harness& harness, const HostEpilogue& epilogue) {
  const Source renamed = name_buffers_as_parameters(candidate, harness);
  return complete(renamed, read_harness(renamed.text()).value(), epilogue);
}

}  // namespace cushrink::launch
