#include "emulator/machine/launch.h"

namespace cushrink::emulator {
namespace {

constexpr std::int64_t most_thread_bytes = std::int64_t{1} << 30;
constexpr std::size_t most_shared_bytes = 227 << 10;
constexpr std::size_t most_shared_slots = SharedAddress::slot(low_bits(32)) + 1;
constexpr std::size_t most_parameter_bytes = 32 << 10;

}  // namespace

Launch::Launch(Machine& on, const LoadedModule& loaded, std::size_t kernel_index, const LaunchRequest& asked)
    : machine(on),
      code(loaded.module->code()),
      request(asked),
      kernel(code.functions[code.function_named.at(asked.kernel)]),
      grid(asked, code.kernels[kernel_index]),
      check(on.check && !asked.unchecked),
      width(std::min<std::uint64_t>(asked.block.count(), warp_size)),
      scratch(Region::Use::scratch, 64, false),
      findings(*this),
      races(*this),
      touched(findings),
      loaded_(loaded),
      signature_(code.kernels[kernel_index]) {
  lay_out_shared(code.shared_layouts[kernel_index]);
  const Parameter last = signature_.parameters.empty() ? Parameter{} : signature_.parameters.back();
  if (last.offset + last.size > most_parameter_bytes) throw Halt{Status::launch_failure};
  Region& parameters = allocate_own(Region::Use::parameters, last.offset + last.size);
  std::copy_n(request.parameters.begin(), std::min(request.parameters.size(), parameters.size), parameters.data);
  parameters_ = parameters.address;
}

Launch::~Launch() {
  for (Region* region : own_regions_) machine.memory.free(*region);
}

Region& Launch::allocate_own(Region::Use use, std::size_t size) {
  Region* const region = machine.memory.allocate(use, size);
  if (region == nullptr) throw Halt{Status::launch_failure};
  return *own_regions_.emplace_back(region);
}

void Launch::lay_out_shared(const SharedLayout& layout) {
  const std::size_t dynamic_bytes = request.dynamic_shared_bytes;
  if (dynamic_bytes > most_shared_bytes || layout.static_bytes > most_shared_bytes - dynamic_bytes) {
    throw Halt{Status::launch_failure};
  }
  std::size_t alignment = 128;
  for (const Declaration& variable : code.variables) {
    if (variable.space == Space::shared && variable.external)
      alignment = std::clamp(variable.alignment, alignment, reserved_shared_bytes);
  }
  const Parameter dynamic{reserved_shared_bytes + align_up(layout.static_bytes, alignment), dynamic_bytes};
  shared_slots = {{}, {0, reserved_shared_bytes}, dynamic};
  shared_bytes = dynamic.offset + dynamic.size;
  for (const auto& [variable, offset] : layout.offsets) {
    shared_addresses_[variable] = SharedAddress::make(shared_slots.size(), reserved_shared_bytes + offset);
    shared_slots.push_back({reserved_shared_bytes + offset, code.variables[variable].size});
  }
  if (grid.cluster.count() > 1 && (grid.cluster.count() + 1) * shared_slots.size() > most_shared_slots)
    throw Unsupported("the emulator cannot run a cluster whose blocks have so many shared variables");
}

Address Launch::variable_address(std::uint32_t index, unsigned rank) const {
  if (code.variables[index].space != Space::shared) return loaded_.addresses[index];
  const auto found = shared_addresses_.find(index);
  const Address first = found != shared_addresses_.end()
                            ? found->second
                            : SharedAddress::make(dynamic_shared_slot, shared_slots[dynamic_shared_slot].offset);
  return rank == 0 ? first : in_block(shared_window + first, rank) - shared_window;
}

// A rank that the cluster lacks gives an address that leads nowhere.
Address Launch::in_block(Address address, std::uint32_t rank) const {
  if (!in_window(address, shared_window)) return address;
  const std::size_t slot = SharedAddress::slot(address) % shared_slots.size() +
                           std::min<std::size_t>(rank, grid.cluster.count()) * shared_slots.size();
  return shared_window + SharedAddress::make(slot, SharedAddress::place(address));
}

Address Launch::parameter_address(std::uint32_t index) const {
  return parameters_ + signature_.parameters[index].offset;
}

Address Launch::grid_workspace() {
  if (workspace_ == 0) workspace_ = allocate_own(Region::Use::variable, 64).address;
  return workspace_;
}

std::shared_ptr<Frame> Launch::new_frame(const Body& body) {
  const Row rows = body.row_bits.size();
  charge_rows(rows);
  if (spare_frames_.empty()) spare_frames_.push_back(std::make_unique<Frame>());
  std::unique_ptr<Frame> frame = std::move(spare_frames_.back());
  spare_frames_.pop_back();
  frame->body = &body;
  frame->accumulators.clear();
  frame->registers.clear(width);
  frame->registers.grow(rows);
  return {frame.release(), [this, rows](Frame* ended) {
            spare_frames_.emplace_back(ended);
            charge_rows(-std::int64_t{rows});
          }};
}

void Launch::charge_rows(std::int64_t rows) {
  charged_bytes_ += rows * width * static_cast<std::int64_t>(check ? Rows::bytes_per_word : sizeof(Word));
  if (rows > 0 && charged_bytes_ > most_thread_bytes) throw Halt{Status::launch_failure};
}

bool Launch::has_room_for_more_blocks() const { return charged_bytes_ < most_thread_bytes / 2; }

void refuse(const Context& context, const std::string& what) {
  std::string message = "the emulator cannot run " + what;
  std::vector<Location> stack = context.launch.machine.sites.stack(context.site());
  if (stack.size() > 2) stack.erase(stack.begin() + 1, stack.end() - 1);
  for (const Location& location : stack) {
    message +=
        (&location == stack.data() ? ", at " : ", reached from ") + location.file + ":" + std::to_string(location.line);
  }
  throw Unsupported(message);
}

}  // namespace cushrink::emulator
