// Digests and snapshots of the memory that a launch can reach.

#include <sys/mman.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <set>
#include <span>
#include <sstream>
#include <thread>
#include <utility>

#include "emulator/module.h"
#include "emulator/runtime/protocol.h"
#include "oracle/run/recorder/next.h"
#include "oracle/run/recorder/recorder.h"

namespace cushrink::recorder {
namespace {

using Parameters = std::vector<std::string>;
using Visitor = std::function<void(Address block, std::size_t offset, std::span<char> piece)>;

enum class Pointers { as_they_are, as_offsets };

// Our own calls may fail, and the program must not see that.
class KeepLastError {
 public:
  KeepLastError() = default;
  KeepLastError(const KeepLastError&) = delete;
  ~KeepLastError() {
    if (was_clear_) CUSHRINK_NEXT(cudaGetLastError)();
  }

 private:
  bool was_clear_ = CUSHRINK_NEXT(cudaPeekAtLastError)() == cudaSuccess;
};

// Thrust and libcu++ define empty tag objects by the dozen.
bool is_library_tag(const Variable& variable) {
  return variable.size == 1 &&
         std::ranges::any_of(std::initializer_list<const char*>{"6thrust", "4cuda", "3cub"},
                             [&](const char* scope) { return variable.name.find(scope) != std::string::npos; });
}

void add_variables_to_blocks() {
  for (const Variable& variable : state().variables) {
    if (is_library_tag(variable)) continue;
    void* address = nullptr;
    if (variable.managed) {
      void** const place = static_cast<void**>(variable.symbol);
      if (!*place) next<char(void**)>("__cudaInitModule")(variable.module);
      address = *place;
    } else if (CUSHRINK_NEXT(cudaGetSymbolAddress)(&address, variable.symbol) != cudaSuccess) {
      continue;
    }
    if (address)
      state().blocks[reinterpret_cast<Address>(address)] = {variable.size, variable.name, Block::Kind::variable, true};
  }
}

// Of every kernel. CUDA 12.2's runtime cannot tell them.
std::map<std::string, std::vector<emulator::Parameter>> read_layouts() {
  std::map<std::string, std::vector<emulator::Parameter>> layouts;
  std::istringstream paths(protocol::text_setting(protocol::ptx_variable));
  for (std::string path; std::getline(paths, path, ':');) {
    std::ostringstream ptx;
    ptx << std::ifstream(path).rdbuf();
    try {
      const emulator::Module module(ptx.view());
      for (const emulator::Kernel& kernel : module.kernels()) layouts.try_emplace(kernel.name, kernel.parameters);
    } catch (const emulator::Unsupported& refusal) {
      protocol::end_with("unsupported", refusal.what());
    }
  }
  return layouts;
}

Parameters parameters_of(const LaunchCall& launch, const Kernel& kernel) {
  static auto& layouts = *new auto(read_layouts());
  Parameters parameters;
  for (const emulator::Parameter& parameter : layouts[kernel.name])
    parameters.emplace_back(static_cast<const char*>(launch.arguments[parameters.size()]), parameter.size);
  return parameters;
}

// Calls `visit` for each aligned word that points into a block.
template <typename Visit>
void for_each_pointer(std::span<char> bytes, Visit visit) {
  const auto& blocks = state().blocks;
  if (blocks.empty()) return;
  const Address lowest = blocks.begin()->first;
  const Address extent = blocks.rbegin()->first + blocks.rbegin()->second.size - lowest;
  for (std::size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word - lowest > extent) continue;
    if (const auto block = block_at(word); block != blocks.end()) visit(&bytes[at], word, block->first);
  }
}

// The variables and the blocks that the parameters point to. With `everything`, all blocks.
std::vector<Address> roots(Parameters parameters, bool everything) {
  std::vector<Address> found;
  for (std::string& parameter : parameters)
    for_each_pointer(parameter, [&](char*, Address, Address block) { found.push_back(block); });
  for (const auto& [address, block] : state().blocks)
    if (everything || block.kind == Block::Kind::variable) found.push_back(address);
  return found;
}

std::string part_name(const Block& block, std::size_t offset) {
  if (block.size <= protocol::part_bytes) return block.name;
  return block.name + protocol::part_mark + std::to_string(offset / protocol::part_bytes);
}

bool is_skipped(const Block& block, std::size_t offset) {
  static const auto& skipped = *new std::string(protocol::text_setting(protocol::skipped_parts_variable));
  return skipped.find(' ' + part_name(block, offset) + ' ') != std::string::npos;
}

// Reads each of these blocks once, in pieces, and those that pointers in them lead to.
void read_reachable(const std::vector<Address>& start, Pointers pointers, const Visitor& visit) {
  constexpr std::size_t piece_bytes = 2 << 20;
  std::vector<Address> queue;
  std::map<Address, bool> queued;
  const auto add = [&](Address block) {
    if (!std::exchange(queued[block], true)) queue.push_back(block);
  };
  std::ranges::for_each(start, add);
  std::vector<char> piece;
  for (std::size_t i = 0; i < queue.size(); ++i) {  // NOLINT(modernize-loop-convert): the queue grows.
    const Address block = queue[i];
    const std::size_t size = state().blocks.at(block).size;
    for (std::size_t done = 0; done < size; done += piece_bytes) {
      if (is_skipped(state().blocks.at(block), done)) continue;
      piece.resize(std::min(piece_bytes, size - done));
      if (CUSHRINK_NEXT(cudaMemcpy)(piece.data(), pointer_to(block + done), piece.size(), cudaMemcpyDefault) !=
          cudaSuccess)
        std::ranges::fill(piece, 0);
      for_each_pointer(piece, [&](char* place, Address pointer, Address target) {
        add(target);
        const Address offset = pointer - target;
        if (pointers == Pointers::as_offsets) std::memcpy(place, &offset, sizeof offset);
      });
      visit(block, done, piece);
    }
  }
}

void trace_memory(const std::vector<Address>& start) {
  std::map<std::string, std::size_t> hashes;
  // Addresses change from run to run, and offsets do not.
  read_reachable(start, Pointers::as_offsets, [&](Address block, std::size_t offset, std::span<char> piece) {
    std::size_t& hash = hashes[part_name(state().blocks.at(block), offset)];
    hash = hash * 31 + std::hash<std::string_view>()({piece.data(), piece.size()});
  });
  for (const auto& [name, hash] : hashes) protocol::trace("memory", name, hash);
}

// Puts a block for the `window` bytes after each argument in the place of a far larger one. Gives the size of the
// largest that went.
std::size_t cut_to_windows(Parameters parameters, std::size_t window) {
  constexpr std::size_t least_gain = 8;
  constexpr Address alignment = 256;
  auto& blocks = state().blocks;
  std::map<Address, std::set<Address>> entries;
  for (std::string& parameter : parameters) {
    for_each_pointer(parameter, [&](char*, Address pointer, Address block) {
      if (blocks.at(block).kind != Block::Kind::variable && blocks.at(block).size / least_gain > window)
        entries[block].insert(std::max(block, pointer / alignment * alignment));
    });
  }
  std::size_t largest = 0;
  for (const auto& [address, starts] : entries) {
    const Block whole = blocks.extract(address).mapped();
    largest = std::max(largest, whole.size);
    auto part = blocks.end();
    for (const Address start : starts) {
      if (part == blocks.end() || start > part->first + part->second.size) part = blocks.emplace(start, whole).first;
      part->second.size = std::min(start + window, address + whole.size) - part->first;
    }
    if (part->second.size == 0) blocks.erase(part);
  }
  return largest;
}

// The file holds the parameters and then the blocks, in the order of the trace. It appears once both are complete.
void take_snapshot(const LaunchCall& launch, std::uint64_t number, const Parameters& parameters,
                   const std::string& path) {
  const KeepLastError keep;
  const std::map<Address, Block> uncut = state().blocks;
  const std::string draft = path + "~";
  std::ofstream file(draft, std::ios::binary);
  for (const std::string& parameter : parameters) {
    protocol::trace("parameter", parameter.size());
    file << parameter;
  }
  const std::size_t cut_from =
      cut_to_windows(parameters, protocol::number_setting(protocol::window_variable, SIZE_MAX));
  std::vector<Address> order;
  read_reachable(roots(parameters, false), Pointers::as_they_are,
                 [&](Address block, std::size_t, std::span<char> piece) {
                   if (order.empty() || order.back() != block) order.push_back(block);
                   state().blocks.at(block).written |= std::ranges::any_of(piece, [](char byte) { return byte != 0; });
                   file.write(piece.data(), static_cast<std::streamsize>(piece.size()));
                 });
  for (const Address address : order) {
    const Block& block = state().blocks.at(address);
    protocol::trace("buffer", address, block.size, block.written,
                    block.kind == Block::Kind::variable ? block.name : "");
  }
  file.close();
  std::size_t stack_limit = 1024;
  CUSHRINK_NEXT(cudaDeviceGetLimit)(&stack_limit, cudaLimitStackSize);
  protocol::trace("snapshot", launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x, launch.block.y,
                  launch.block.z, launch.shared_bytes, stack_limit, launch.cluster.x, launch.cluster.y,
                  launch.cluster.z, int{launch.cooperative}, cut_from, number);
  std::rename(draft.c_str(), path.c_str());
  state().blocks = uncut;
}

// Whether all earlier work has ended well. A launch into a graph does not run now, and waiting would spoil the capture.
bool bring_to_rest() {
  const KeepLastError keep;
  if (state().captures != 0 || CUSHRINK_NEXT(cudaDeviceSynchronize)() != cudaSuccess) return false;
  add_variables_to_blocks();
  return true;
}

// What `work` prints, as a hash that the order of the lines does not change.
std::size_t hash_printed(const std::function<void()>& work) {
  std::fflush(stdout);
  const int original = dup(STDOUT_FILENO);
  FILE* const capture = fdopen(memfd_create("printed", 0), "r");
  dup2(fileno(capture), STDOUT_FILENO);
  work();
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  std::fseek(capture, 0, SEEK_SET);
  std::size_t hash = 0;
  for (char line[4096]; std::fgets(line, sizeof line, capture);) hash += std::hash<std::string_view>()(line);
  std::fclose(capture);
  return hash;
}

}  // namespace

cudaError_t step(const LaunchCall& launch, const Kernel& kernel, std::uint64_t number, bool novel, const Call& call) {
  static const std::uint64_t stride = protocol::number_setting(protocol::stride_variable, 0);
  static const std::uint64_t first = protocol::number_setting(protocol::first_variable, 0);
  static const std::uint64_t last = protocol::number_setting(protocol::last_variable, UINT64_MAX);
  static const std::uint64_t snapshot = protocol::number_setting(protocol::snapshot_variable, UINT64_MAX);
  static const bool surveys = protocol::number_setting(protocol::survey_variable, 0) != 0;
  if (number > last) protocol::end_with("stepped");

  const Parameters parameters = parameters_of(launch, kernel);
  const bool is_wanted = number == snapshot || (surveys && novel);
  const bool can_look = (is_wanted || stride != 0) && bring_to_rest();
  if (can_look && is_wanted) {
    const std::string path = protocol::text_setting(protocol::snapshot_file_variable);
    const auto is_taken = [&] { return access(path.c_str(), F_OK) == 0; };
    while (surveys && is_taken()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (!is_taken()) take_snapshot(launch, number, parameters, path);  // An earlier process of the run may have.
    if (!surveys) protocol::end_with("stepped");
  }
  for (const Address block : roots(parameters, false)) state().blocks.at(block).written = true;
  if (!can_look || stride == 0) return call();

  cudaError_t status = cudaSuccess;
  cudaError_t outcome = cudaSuccess;
  const std::size_t printed = hash_printed([&] {
    status = call();
    outcome = await(CUSHRINK_NEXT(cudaDeviceSynchronize));
  });
  protocol::trace("step", number, status != cudaSuccess ? status : outcome, printed);
  if (outcome == cudaSuccess && number >= first && ((number - first + 1) % stride == 0 || number == last)) {
    const KeepLastError keep;
    trace_memory(roots(parameters, stride > 1));
  }
  return status;
}

}  // namespace cushrink::recorder
