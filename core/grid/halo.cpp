#include "grid/halo.hpp"

namespace nijimi {

std::vector<Link> halo_links(const LocalGrid& local, const HaloShape& shape) {
  const Grid& grid = local.grid();
  const Layout& layout = local.layout;
  const Box& block = layout.block;
  // What lies beyond a wall travels with the cells beside it: ghosts, and the wall's own faces.
  Box with_ghosts = block;
  for (int side = 0; side < 2 * grid.dimensions; ++side) {
    if (local.partition.neighbour(across({}, side))) continue;
    (direction_of(side) < 0 ? with_ghosts.lo : with_ghosts.hi)[axis_of(side)] +=
        direction_of(side) * shape.wall_width;
  }

  const Box directions = Box::around({0, 0, 0}).grown(grid.margin(1));
  std::vector<Link> links;
  visit_cells(directions, [&](const Cell& direction) {
    const auto axes_crossed = 3 - std::count(direction.begin(), direction.end(), 0);
    const auto peer = local.partition.neighbour(direction);
    if (!peer || axes_crossed == 0 || (axes_crossed > 1 && !shape.has_corners)) return;

    Box send = with_ghosts;
    Box receive = with_ghosts;
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] == 0) continue;
      const int first = direction[axis] < 0 ? block.lo[axis] : block.hi[axis] - shape.width;
      const int beyond = first + direction[axis] * shape.width;
      send = send.with_range(axis, first, first + shape.width);
      receive = receive.with_range(axis, beyond, beyond + shape.width);
    }
    const auto tag = static_cast<int>(directions.position(direction));
    Link link{*peer, tag, static_cast<int>(directions.count()) - 1 - tag, {}, {}};
    visit_cells(send,
                [&](const Cell& cell) { link.send.push_back(layout.offset(grid.wrapped(cell))); });
    visit_cells(receive, [&](const Cell& cell) { link.receive.push_back(layout.offset(cell)); });
    links.push_back(std::move(link));
  });
  return links;
}

Halo::Halo(const LocalGrid& local, const HaloShape& shape)
    : exchange_(local.ranks, halo_links(local, shape)), interior_(local.layout.block) {
  const Partition& partition = local.partition;
  const Box& block = local.layout.block;
  // A CPU loses more on a rim of short rows, or of many steps' margins, than it does by waiting.
  const auto is_slow_rim = [&](int axis) {
    return NIJIMI_ON_HOST && (axis == 0 || shape.width >= 8);
  };
  // Short rows are slow, so along x the rim is as wide as a GPU's strip if there is room.
  constexpr int strip_width = 14 * Layout::alignment;
  const Cell width{
      block.extent(0) >= 4 * strip_width ? strip_width : round_up(shape.width, Layout::alignment),
      shape.width, shape.width};
  Box inner = block.grown({-width[0], -width[1], -width[2]});
  inner.hi[0] -= block.extent(0) % Layout::alignment;

  for (int side = side_count - 1; side >= 0; --side) {
    const int axis = axis_of(side);
    if (partition.blocks_per_axis()[axis] == 1 || !partition.neighbour(across({0, 0, 0}, side)))
      continue;
    if (block.extent(axis) < 4 * width[axis] || is_slow_rim(axis)) {
      rim_ = {block};
      interior_ = {};
      return;
    }
    const bool is_low = direction_of(side) < 0;
    int& edge = is_low ? interior_.lo[axis] : interior_.hi[axis];
    const int old_edge = std::exchange(edge, is_low ? inner.lo[axis] : inner.hi[axis]);
    rim_.push_back(interior_.with_range(axis, std::min(edge, old_edge), std::max(edge, old_edge)));
  }
}

}  // namespace nijimi
