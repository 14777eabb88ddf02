#include "emulator/machine/special_registers.h"

#include "emulator/machine/launch.h"

namespace cushrink::emulator {
namespace {

using Reader = Word (*)(const Context&, unsigned lane);

template <Word Value>
Word constant(const Context&, unsigned) {
  return Value;
}

template <auto Axis>
Word thread_index(const Context& context, unsigned lane) {
  const Dim3 block = context.launch.request.block;
  const unsigned thread = context.warp.index * warp_size + lane;
  return (thread < block.x ? Dim3{thread, 0, 0} : index_in(block, thread)).*Axis;
}

template <auto Axis>
Word block_index(const Context& context, unsigned) {
  return context.warp.block->index.*Axis;
}

template <auto Extent, auto Axis>
Word extent(const Context& context, unsigned) {
  return context.launch.request.*Extent.*Axis;
}

template <auto Axis>
Word cluster_index(const Context& context, unsigned) {
  return context.warp.block->index.*Axis / context.launch.grid.cluster.*Axis;
}

template <auto Axis>
Word index_in_cluster(const Context& context, unsigned) {
  return context.warp.block->index.*Axis % context.launch.grid.cluster.*Axis;
}

template <auto Extent, auto Axis>
Word cluster_extent(const Context& context, unsigned) {
  return context.launch.grid.*Extent.*Axis;
}

template <std::size_t Place>
Word reserved_shared(const Context& context, unsigned) {
  const Address first = shared_window + SharedAddress::make(reserved_shared_slot, Place);
  return context.launch.in_block(first, context.warp.block->rank) - shared_window;
}

constexpr std::pair<std::string_view, Reader> registers[] = {
    {"%tid.x", thread_index<&Dim3::x>},
    {"%tid.y", thread_index<&Dim3::y>},
    {"%tid.z", thread_index<&Dim3::z>},
    {"%ctaid.x", block_index<&Dim3::x>},
    {"%ctaid.y", block_index<&Dim3::y>},
    {"%ctaid.z", block_index<&Dim3::z>},
    {"%ntid.x", extent<&LaunchRequest::block, &Dim3::x>},
    {"%ntid.y", extent<&LaunchRequest::block, &Dim3::y>},
    {"%ntid.z", extent<&LaunchRequest::block, &Dim3::z>},
    {"%nctaid.x", extent<&LaunchRequest::grid, &Dim3::x>},
    {"%nctaid.y", extent<&LaunchRequest::grid, &Dim3::y>},
    {"%nctaid.z", extent<&LaunchRequest::grid, &Dim3::z>},
    {"%clusterid.x", cluster_index<&Dim3::x>},
    {"%clusterid.y", cluster_index<&Dim3::y>},
    {"%clusterid.z", cluster_index<&Dim3::z>},
    {"%nclusterid.x", cluster_extent<&Grid::clusters, &Dim3::x>},
    {"%nclusterid.y", cluster_extent<&Grid::clusters, &Dim3::y>},
    {"%nclusterid.z", cluster_extent<&Grid::clusters, &Dim3::z>},
    {"%cluster_ctaid.x", index_in_cluster<&Dim3::x>},
    {"%cluster_ctaid.y", index_in_cluster<&Dim3::y>},
    {"%cluster_ctaid.z", index_in_cluster<&Dim3::z>},
    {"%cluster_nctaid.x", cluster_extent<&Grid::cluster, &Dim3::x>},
    {"%cluster_nctaid.y", cluster_extent<&Grid::cluster, &Dim3::y>},
    {"%cluster_nctaid.z", cluster_extent<&Grid::cluster, &Dim3::z>},
    {"%cluster_ctarank", [](const Context& context, unsigned) -> Word { return context.warp.block->rank; }},
    {"%cluster_nctarank", [](const Context& context, unsigned) -> Word { return context.launch.grid.cluster.count(); }},
    {"%is_explicit_cluster",
     [](const Context& context, unsigned) -> Word { return context.launch.grid.cluster.count() > 1; }},
    {"%laneid", [](const Context&, unsigned lane) -> Word { return lane; }},
    {"%lanemask_eq", [](const Context&, unsigned lane) -> Word { return lane_bit(lane); }},
    {"%lanemask_lt", [](const Context&, unsigned lane) -> Word { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](const Context&, unsigned lane) -> Word { return low_bits(lane + 1); }},
    {"%lanemask_gt", [](const Context&, unsigned lane) -> Word { return ~low_bits(lane + 1); }},
    {"%lanemask_ge", [](const Context&, unsigned lane) -> Word { return all_lanes << lane; }},
    {"%warpid", [](const Context& context, unsigned) -> Word { return context.warp.index; }},
    {"%nwarpid", constant<64>},
    {"%smid", constant<0>},
    {"%nsmid", constant<1>},
    {"%gridid", constant<1>},
    {"WARP_SZ", constant<warp_size>},
    {"%dynamic_smem_size",
     [](const Context& context, unsigned) -> Word { return context.launch.request.dynamic_shared_bytes; }},
    {"%total_smem_size",
     [](const Context& context, unsigned) -> Word { return context.launch.shared_bytes - reserved_shared_bytes; }},
    {"%reserved_smem_offset_begin", reserved_shared<0>},
    {"%reserved_smem_offset_0", reserved_shared<0>},
    {"%reserved_smem_offset_1", reserved_shared<0>},
    {"%reserved_smem_offset_end", reserved_shared<reserved_shared_bytes>},
    {"%reserved_smem_offset_cap", constant<reserved_shared_bytes>},
    {"%envreg1", [](const Context& context, unsigned) -> Word { return context.launch.grid_workspace() >> 32; }},
    {"%envreg2", [](const Context& context, unsigned) -> Word { return context.launch.grid_workspace(); }},
};

}  // namespace

std::optional<std::uint32_t> find_special_register(std::string_view name) {
  for (std::uint32_t i = 0; i < std::size(registers); ++i) {
    if (registers[i].first == name) return i;
  }
  return std::nullopt;
}

void read_special_register(std::uint32_t index, const Context& context, Row into) {
  for (const unsigned lane : LanesOf{context.lanes}) context.row(into)[lane] = registers[index].second(context, lane);
}

}  // namespace cushrink::emulator
