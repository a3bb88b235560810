#include "plot/section.hpp"

namespace nijimi::plot {
namespace {

struct SampleRange {
  Count sample;
  Extremes range;
};

}  // namespace

void visit_solid_values(const Source& source, const io::Scene& scene, const std::string& field,
                        const Box& cells,
                        const std::function<void(const Box&, std::span<const double>)>& visit) {
  const bool has_gaps = scene.needs_cell_regions() && field != io::cell_regions;
  std::vector<double> values;
  std::vector<double> regions;
  for (const Box& slab : slabs(cells.clipped(source.block))) {
    values.resize(slab.count());
    source.read(field, slab, values);
    regions.resize(has_gaps ? values.size() : 0);
    if (has_gaps) source.read(io::cell_regions, slab, regions);
    for (std::size_t n = 0; n < regions.size(); ++n) {
      if (scene.regions.at(static_cast<int>(regions[n])).fill != io::Region::Fill::solid)
        values[n] = NAN;
    }
    visit(slab, values);
  }
}

Section::Section(const Grid& grid, bool is_on_ground, const std::optional<Slice>& slice,
                 const Counts& most_samples)
    : grid_(&grid),
      is_aloft_(grid.has_height && !is_on_ground),
      is_line_(grid.dimensions == (is_on_ground ? 2 : 1)),
      cells_(is_on_ground ? grid.ground_of(grid.box()) : grid.box()) {
  if (slice) {
    const int normal = slice->axis;
    axes_ = {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2};
    slice_ = slice;
    if (normal == 2 && grid.elevations) {
      crosses_levels_ = true;
      Extremes levels;
      visit_cells(grid.ground_of(cells_),
                  [&](const Cell& column) { levels.add(std::fmax(level_in(column), 0)); });
      cells_ = cells_.with_range(2, static_cast<int>(levels.min),
                                 static_cast<int>(std::ceil(levels.max)) + 1);
    } else {
      Point place = grid.origin;
      place[normal] = slice->at;
      const int layer = grid.cells_touching(place).hi[normal] - 1;
      cells_ = cells_.with_range(normal, layer, layer + 1);
      slice_ = {normal, grid.coordinate(normal, layer + 0.5)};
    }
  }
  for (int direction = 0; direction < 2; ++direction)
    samples_.hi[direction] = std::min(cells_.extent(axes_[direction]), most_samples[direction]);
}

int Section::sample_of(int direction, int cell) const {
  return static_cast<int>(Count{cell} * samples_.hi[direction] / grid_->cells[axes_[direction]]);
}

int Section::first_cell(int direction, int sample) const {
  return static_cast<int>(
      divide_up<Count>(Count{sample} * grid_->cells[axes_[direction]], samples_.hi[direction]));
}

double Section::edge(int direction, int sample) const {
  return grid_->coordinate(axes_[direction], first_cell(direction, sample));
}

int Section::sample_at(int direction, double coordinate) const {
  int first = 0;
  for (int end = samples_.hi[direction]; end - first > 1;) {
    const int between = (first + end) / 2;
    (edge(direction, between) <= coordinate ? first : end) = between;
  }
  return first;
}

double Section::ground_under(int column) const {
  Cell cell = cells_.lo;
  cell[axes_[0]] = (first_cell(0, column) + first_cell(0, column + 1) - 1) / 2;
  return grid_->elevation(cell[0], cell[1]);
}

Point Section::point_at(double across, double up) const {
  Point point{};
  if (slice_) point[slice_->axis] = slice_->at;
  point[axes_[0]] = across;
  if (!is_line_) point[axes_[1]] = up;
  return point;
}

double Section::level_in(const Cell& column) const {
  if (is_lowest_level()) return 0;
  const double ground = grid_->elevation(column[0], column[1]);
  const double height = slice_.value_or(Slice{}).at;
  if (height < ground) return NAN;
  const auto centre = [&](int level) { return grid_->height(ground, level + 0.5); };
  const int below =
      std::clamp(static_cast<int>(grid_->level_at(ground, height) - 0.5), 0, grid_->cells[2] - 2);
  return below +
         std::clamp((height - centre(below)) / (centre(below + 1) - centre(below)), 0.0, 1.0);
}

// The nearest level's values would show the terrain's contours as rings. No rank has part of a
// column.
void Section::gather_between_levels(const Source& source, const std::string& field,
                                    const std::function<void(const Cell&, double)>& add) const {
  const Box columns = grid_->ground_of(source.block);
  std::vector<double> levels;
  visit_cells(columns, [&](const Cell& column) { levels.push_back(level_in(column)); });
  std::vector<double> sums(levels.size());
  visit_solid_values(source, {}, field, cells_,
                     [&](const Box& slab, std::span<const double> values) {
                       visit_cells(slab, [&](const Cell& cell) {
                         const Count n = columns.position({cell[0], cell[1], 0});
                         const double weight = 1 - std::abs(levels[n] - cell[2]);
                         if (weight > 0) sums[n] += weight * values[slab.position(cell)];
                       });
                     });
  visit_cells(columns, [&](const Cell& column) {
    if (!std::isnan(levels[columns.position(column)])) add(column, sums[columns.position(column)]);
  });
}

std::vector<Extremes> Section::gather(const Source& source, const io::Scene& scene,
                                      const std::string& field) const {
  std::vector<Extremes> ranges(samples_.count());
  const auto add = [&](const Cell& cell, double value) {
    if (std::isnan(value)) return;
    ranges[samples_.position({sample_of(0, cell[axes_[0]]), sample_of(1, cell[axes_[1]]), 0})].add(
        value);
  };
  const auto add_slab = [&](const Box& slab, std::span<const double> values) {
    const double* next = values.data();
    visit_cells(slab, [&](const Cell& cell) { add(cell, *next++); });
  };
  if (crosses_levels_)
    gather_between_levels(source, field, add);
  else
    visit_solid_values(source, scene, field, cells_, add_slab);
  if (source.ranks.count() == 1) return ranges;
  std::vector<SampleRange> own;
  for (Count n = 0; n < std::ssize(ranges); ++n) {
    if (ranges[n].min <= ranges[n].max) own.push_back({n, ranges[n]});
  }
  for (const auto& [sample, range] : source.ranks.concatenate(own)) ranges[sample].join(range);
  return ranges;
}

}  // namespace nijimi::plot
