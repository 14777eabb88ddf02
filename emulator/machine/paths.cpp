#include "emulator/machine/paths.h"

namespace cushrink::emulator {

void diverge(Warp& warp, std::size_t path, std::span<const Way> ways, std::uint32_t join) {
  const std::shared_ptr<Frame> frame = warp.paths[path].frame;
  if (warp.paths[path].stop == join && join != frame->body->instructions.size()) {
    warp.paths.erase(warp.paths.begin() + path);
  } else {
    warp.paths[path].pc = join;
  }
  for (const Way& way : ways) {
    if (way.pc != join) warp.paths.push_back({frame, way.lanes, way.pc, join});
  }
}

void retire(Warp& warp, Lanes lanes) {
  for (Path& path : warp.paths) path.lanes &= ~lanes;
  std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
  warp.alive &= ~lanes;
}

std::ptrdiff_t runnable_path(const Warp& warp) {
  Lanes held = 0;
  for (std::ptrdiff_t i = std::ssize(warp.paths); i-- > 0 && held != warp.alive;) {
    const Path& path = warp.paths[i];
    if ((path.lanes & held) == 0 && path.wait == Path::Wait::none) return i;
    held |= path.lanes;
  }
  return -1;
}

bool release_early_lanes(Warp& warp) {
  Lanes held = 0;
  for (std::size_t i = warp.paths.size(); i-- > 0;) {
    Path& path = warp.paths[i];
    if ((path.lanes & held) != 0 && (path.lanes & ~held) != 0) {
      Path early = path;
      early.lanes &= ~held;
      path.lanes &= held;
      warp.paths.push_back(std::move(early));
      return true;
    }
    held |= path.lanes;
  }
  return false;
}

bool send_ahead(Warp& warp, std::size_t path, std::initializer_list<unsigned> lanes) {
  for (const unsigned lane : lanes) {
    Path& rest = warp.paths[path];
    if (!has_lane(rest.lanes, lane)) continue;
    if (rest.lanes == lane_bit(lane)) return false;
    Path ahead = rest;
    ahead.lanes = lane_bit(lane);
    rest.lanes &= ~ahead.lanes;
    warp.paths.insert(warp.paths.begin() + path + 1, std::move(ahead));
    return true;
  }
  return false;
}

void merge_paths(Warp& warp) {
  if (warp.paths.size() < 2) return;
  PerLane<Path*> running{};
  auto running_end = running.begin();
  Lanes held = 0;
  for (std::size_t i = warp.paths.size(); i-- > 0;) {
    Path& path = warp.paths[i];
    const bool waits_at_join = (path.lanes & held) != 0;
    held |= path.lanes;
    if (waits_at_join || path.wait != Path::Wait::none) continue;
    const auto twin = std::find_if(running.begin(), running_end, [&](const Path* other) {
      return other->frame == path.frame && other->pc == path.pc && other->stop == path.stop;
    });
    if (twin == running_end) {
      *running_end++ = &path;
    } else {
      (*twin)->lanes |= path.lanes;
      path.lanes = 0;
    }
  }
  retire(warp, 0);
}

}  // namespace cushrink::emulator
