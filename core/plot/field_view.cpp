#include "plot/field_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "plot/page.hpp"
#include "shape/space.hpp"

namespace nijimi::plot {
namespace {

constexpr int longest_side = 640;

const io::ResultField& chosen_field(const io::ResultLayout& layout, const Choice& choice,
                                    bool is_of_frames) {
  const auto& fields = layout.fields;
  const auto map = std::ranges::find_if(fields, &io::ResultField::is_map);
  if (choice.field.empty()) return is_of_frames || map == fields.end() ? fields.front() : *map;
  std::vector<std::string> names;
  for (const io::ResultField& field : fields) {
    if (is_of_frames && field.is_map) continue;
    if (field.name == choice.field) return field;
    names.push_back(field.name);
  }
  const bool is_there = std::ranges::count(fields, choice.field, &io::ResultField::name) > 0;
  throw InputError(fmt::format("{}: {} (it has: {})", choice.origin,
                               is_there ? choice.field + " sums up a whole run, so it has no frames"
                                        : "this run has no field " + choice.field + " to draw",
                               fmt::join(names, ", ")));
}

// The highest value of some cells. Of equal ones, that nearest to the middle of the grid.
struct Summit {
  double value = -std::numeric_limits<double>::infinity();
  double off_centre = 0;
  Cell cell{};

  void join(const Summit& other) {
    if (std::tuple(-other.value, other.off_centre, other.cell) <
        std::tuple(-value, off_centre, cell))
      *this = other;
  }
};

struct FieldSurvey {
  Summit highest, lowest;  // the latter of the negated values
  double integral = 0, volume = 0;

  void join(const FieldSurvey& other) {
    highest.join(other.highest);
    lowest.join(other.lowest);
    integral += other.integral;
    volume += other.volume;
  }
};

void survey_slab(const Grid& grid, const Box& slab, std::span<const double> values,
                 FieldSurvey& survey) {
  std::array<std::vector<double>, 3> widths, off_centre;
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = slab.lo[axis]; n < slab.hi[axis]; ++n) {
      widths[axis].push_back(grid.width(axis, n));
      off_centre[axis].push_back(
          std::abs((grid.coordinate(axis, n + 0.5) - grid.origin[axis]) / grid.size[axis] - 0.5));
    }
  }
  const double* next = values.data();
  visit_cells(slab, [&](const Cell& cell) {
    const double value = *next++;
    if (std::isnan(value)) return;
    const Cell own{cell[0] - slab.lo[0], cell[1] - slab.lo[1], cell[2] - slab.lo[2]};
    const double volume = widths[0][own[0]] * widths[1][own[1]] * widths[2][own[2]];
    survey.integral += volume * value;
    survey.volume += volume;
    if (value < survey.highest.value && -value < survey.lowest.value) return;
    const double off = off_centre[0][own[0]] + off_centre[1][own[1]] + off_centre[2][own[2]];
    survey.highest.join({value, off, cell});
    survey.lowest.join({-value, off, cell});
  });
}

}  // namespace

FieldView::FieldView(const io::ResultLayout& layout, Choice choice, bool is_of_frames)
    : layout_(&layout),
      choice_(std::move(choice)),
      field_(&chosen_field(layout, choice_, is_of_frames)),
      scene_(layout.scene) {
  most_samples_.fill(longest_side * density_of(choice_.file));
  const auto refuse = [&](const std::string& why) {
    throw InputError(choice_.origin + ": " + why);
  };
  const Grid& grid = layout.grid;
  for (const auto& [axis, at] : choice_.slices) {
    if (field_->is_on_ground) refuse(field_->name + " lies on the ground, so it has no slice");
    if (grid.dimensions < 3)
      refuse(fmt::format("{} chooses a slice, which needs a 3-D grid", axis_names[axis]));
    if (std::isnan(at) || !grid.holds(with_coordinate(grid.origin, axis, at))) {
      refuse(fmt::format("{} = {} is outside the grid, where it runs from {:.10g} to {:.10g} m",
                         axis_names[axis], at, grid.origin[axis],
                         grid.origin[axis] + grid.size[axis]));
    }
  }
  // The plan comes first.
  std::ranges::sort(choice_.slices, std::greater(), &Slice::axis);
}

void FieldView::keep_to_first_release() {
  const Grid& grid = layout_->grid;
  const double scale =
      longest_side / std::max(grid.size[0], grid.dimensions > 1 ? grid.size[1] : 0);
  for (int axis = 0; axis < 2; ++axis) {
    most_samples_[axis] = static_cast<int>(
        std::lround(std::clamp<double>(grid.size[axis] * scale, 160, longest_side)));
  }
  if (grid.dimensions == 3) choice_.slices = {{2, grid.centre({0, 0, grid.cells[2] / 2})[2]}};
  if (scene_.needs_cell_regions()) scene_.regions.clear();
}

std::vector<Section> FieldView::sections(const Snapshot& snapshot) const {
  std::vector<std::optional<Slice>> slices(choice_.slices.begin(), choice_.slices.end());
  for (int axis = 2; axis >= 0 && follows_extreme(); --axis)
    slices.emplace_back(Slice{axis, snapshot.extreme[axis]});
  if (slices.empty()) slices.emplace_back();
  std::vector<Section> all;
  all.reserve(slices.size());
  for (const auto& slice : slices)
    all.emplace_back(layout_->grid, field_->is_on_ground, slice, most_samples_);
  return all;
}

Pooling FieldView::pooling_for(std::span<const double> values) const {
  if (field_->style == io::Style::layer || field_->style == io::Style::diverging) return {0};
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return {sum / std::max(count, 1.0)};
}

// People look for the highest value, unless the lowest stands out far more.
Point FieldView::find_extreme(const Source& source) const {
  const Grid& grid = layout_->grid;
  FieldSurvey own;
  visit_solid_values(source, scene_, field_->name, grid.box(),
                     [&](const Box& slab, std::span<const double> values) {
                       survey_slab(grid, slab, values, own);
                     });
  const auto [highest, lowest, integral, volume] = source.ranks.join(own);
  const bool is_signed = field_->style == io::Style::diverging;
  const double usual = is_signed ? 0 : integral / volume;
  const bool is_low = usual + lowest.value > (is_signed ? 1 : 2) * (highest.value - usual);
  const Cell cell = (is_low ? lowest : highest).cell;
  Point centre = grid.centre(cell);
  if (grid.has_height) centre[2] = grid.height(grid.elevation(cell[0], cell[1]), cell[2] + 0.5);
  return centre;
}

Snapshot FieldView::take(const Source& source) const {
  Snapshot snapshot;
  if (follows_extreme())
    std::ranges::copy(find_extreme(source), std::back_inserter(snapshot.extreme));
  for (const Section& section : sections(snapshot)) {
    const std::vector<Extremes> ranges = section.gather(source, scene_, field_->name);
    std::vector<double> middles;
    middles.reserve(ranges.size());
    for (const Extremes& range : ranges)
      middles.push_back(range.min > range.max ? NAN : std::midpoint(range.min, range.max));
    const Pooling pooling = pooling_for(middles);
    for (const Extremes& range : ranges) snapshot.values.push_back(pooling.of(range));
    if (!scene_.needs_cell_regions()) continue;
    for (const Extremes& range : section.gather(source, scene_, io::cell_regions))
      snapshot.regions.push_back(range.max);
  }
  return snapshot;
}

std::vector<double> FieldView::take_relief(const Source& source) const {
  const io::ResultField* terrain = layout_->terrain();
  std::vector<double> heights;
  if (terrain == nullptr || terrain->is_on_ground != field_->is_on_ground ||
      layout_->dimensions_of(*field_) != 2)
    return heights;
  for (const Extremes& range : sections({})[0].gather(source, scene_, terrain->name))
    heights.push_back(range.min > range.max ? NAN : range.max);
  return heights;
}

Snapshot FieldView::blank() const {
  Snapshot snapshot;
  snapshot.extreme.resize(follows_extreme() ? 3 : 0);
  Count count = 0;
  for (const Section& section : sections(snapshot)) count += section.samples().count();
  snapshot.values.resize(count);
  snapshot.regions.resize(scene_.needs_cell_regions() ? count : 0);
  return snapshot;
}

}  // namespace nijimi::plot
