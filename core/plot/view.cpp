#include "plot/view.hpp"

namespace nijimi::plot {
namespace {

constexpr int longest_side = 640;
constexpr int shortest_side = 160;

}  // namespace

View::View(const Grid& grid, bool is_on_ground, const std::optional<Slice>& slice)
    : grid_(grid),
      is_aloft_(grid.has_height && !is_on_ground),
      is_curve_(grid.dimensions == (is_on_ground ? 2 : 1)),
      is_sliced_(grid.dimensions == 3 && !is_on_ground) {
  if (is_sliced_) {
    const int normal = slice ? slice->axis : is_aloft_ ? 1 : 2;
    axes_ = {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2, normal};
    if (slice) slice_at_ = slice->at;
  }
  // A map keeps its proportions, unless that would make it too thin to read.
  const double scale = longest_side / std::max(grid.size[axes_[0]], grid.size[axes_[1]]);
  for (int direction = 0; direction < 2; ++direction) {
    const int along = axes_[direction];
    const bool is_height = is_aloft_ && along == grid.vertical();
    pixels_[direction] = is_curve_
                             ? longest_side * (direction == 0 ? 8 : 5) / 8
                             : std::max(static_cast<int>(std::lround(grid.size[along] * scale)),
                                        (is_height ? 2 : 1) * shortest_side);
    if (is_curve_ && direction == 1) continue;
    samples_.hi[direction] = grid.is_graded(along) || (is_height && grid.elevations)
                                 ? pixels_[direction]
                                 : std::min(grid.cells[along], pixels_[direction]);
  }
}

std::optional<Cell> View::cell_of(const Cell& sample) const {
  Point place = grid_.origin;
  Cell cell{};
  for (int direction = 0; direction < (is_sliced_ ? 3 : is_curve_ ? 1 : 2); ++direction) {
    const int along = axes_[direction];
    const double middle = sample[direction] + 0.5;
    const bool is_given = direction == 2 && slice_at_;
    place[along] = is_given
                       ? *slice_at_
                       : place[along] + middle * grid_.size[along] / samples_.extent(direction);
    const double index = is_given || grid_.is_graded(along)
                             ? grid_.in_cells(place)[along]
                             : middle * grid_.cells[along] / samples_.extent(direction);
    cell[along] = std::min(static_cast<int>(index), grid_.cells[along] - 1);
  }
  if (!is_aloft_ || !grid_.elevations) return cell;
  const int up = grid_.vertical();
  const double level = grid_.level_at(grid_.elevation(cell[0], cell[1]), place[up]);
  if (level < 0) return std::nullopt;
  cell[up] = std::min(static_cast<int>(level), grid_.cells[up] - 1);
  return cell;
}

std::string View::describe_slice() const {
  if (!is_sliced_) return "";
  const int normal = axes_[2];
  const bool is_height = is_aloft_ && normal == 2;
  const Cell highest = cell_of({0, samples_.hi[1] - 1, 0}).value_or(Cell{});
  const double at =
      is_height ? slice_at_.value_or(0) : grid_.coordinate(normal, highest[normal] + 0.5);
  return grid_.axis_name(normal) + " = " + brief(at) + " m";
}

}  // namespace nijimi::plot
