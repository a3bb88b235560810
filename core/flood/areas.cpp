// Polygons that change the ground or its roughness, in the cells whose centres they hold.

#include "flood/reader.hpp"

namespace nijimi::flood {
namespace {

// A number in some of the cells, kept as runs along rows.
class Patches {
 public:
  explicit Patches(int rows) : rows_(rows) {}

  // Over what is there.
  void paint(int j, int first, int end, double value) {
    const double beyond = at({end, j, 0});
    std::map<int, double>& changes = rows_[j];
    changes.erase(changes.lower_bound(first), changes.lower_bound(end));
    changes[first] = value;
    changes[end] = beyond;
  }

  // NaN outside them.
  double at(const Cell& cell) const {
    const std::map<int, double>& changes = rows_[cell[1]];
    const auto next = changes.upper_bound(cell[0]);
    return next == changes.begin() ? NAN : std::prev(next)->second;
  }

 private:
  std::vector<std::map<int, double>> rows_;
};

// By the even-odd rule, so holes are left out. Returns whether it holds any centre.
bool paint_polygon(const io::Shape& polygon, const Grid& grid, double value, Patches& patches) {
  const auto first_centre_from = [&](double place, int axis) {
    const double index = std::ceil((place - grid.origin[axis]) / grid.spacing(axis) - 0.5);
    return static_cast<int>(std::clamp<double>(index, 0, grid.cells[axis]));
  };
  std::vector<std::pair<int, int>> crossings;  // a row, and a place in it
  for (const std::vector<Point>& ring : polygon.paths) {
    for (std::size_t n = 0; n < ring.size(); ++n) {
      const auto [low, high] = std::ranges::minmax(ring[n], ring[(n + 1) % ring.size()], {},
                                                   [](const Point& point) { return point[1]; });
      for (int j = first_centre_from(low[1], 1); j < first_centre_from(high[1], 1); ++j) {
        const double part = (grid.centre({0, j, 0})[1] - low[1]) / (high[1] - low[1]);
        crossings.emplace_back(j, first_centre_from(std::lerp(low[0], high[0], part), 0));
      }
    }
  }
  std::ranges::sort(crossings);
  bool holds_any = false;
  for (std::size_t n = 0; n + 1 < crossings.size(); n += 2) {
    const auto [j, first] = crossings[n];
    if (first == crossings[n + 1].second) continue;
    patches.paint(j, first, crossings[n + 1].second, value);
    holds_any = true;
  }
  return holds_any;
}

// Gives a value what `change` makes of it wherever there is a patch.
template <class Change>
void apply_patches(Patches patches, const Grid& grid, Value& value, const Change& change) {
  const Value before = value;
  value.formula = nullptr;
  value.varies_in_space = true;
  value.by_cell = [=, patches = std::make_shared<Patches>(std::move(patches))](const Cell& cell) {
    const auto own = [&] { return before.unchecked(cell, grid.centre(cell), 0); };
    const double patch = patches->at(cell);
    return std::isnan(patch) ? own() : change(own, patch);
  };
}

void read_area(const Entry& entry, FloodReader& reader) {
  entry.allow_only({"name", "file", "layer", "polygon", "raise", "manning"});
  entry.allow_one_of({"file", "polygon"});
  entry.allow_one_of({"layer", "polygon"});
  FloodCase& problem = reader.problem;
  const Grid& grid = problem.grid;
  if (grid.dimensions != 2) entry.refuse("needs a 2-D terrain");
  if (!entry["raise"] && !entry["manning"]) entry.refuse("needs raise or manning, or both");
  const Entry source = entry["polygon"] ? entry["polygon"] : entry;
  for (const std::string key : {"raise", "manning"}) {
    const Entry given = entry[key];
    if (!given) continue;
    Patches patches(grid.cells[1]);
    bool holds_any = false;
    for (const io::Shape& shape : reader.shapes(source, given)) {
      const std::vector<Point>& outline = shape.paths[0];
      if (entry["file"] && !shape.is_polygon &&
          distance_in_plan(outline.front(), outline.back()) > 0)
        entry["file"].refuse("has a line that is not closed; a wall is a [[levee]]");
      const double value = given.is_table() ? shape.attributes[0] : given.number();
      if (key == "manning" && value < 0) given.refuse("must be 0 or more");
      if (key == "manning" && value > roughest.most) given.refuse(roughest.complaint);
      holds_any |= paint_polygon(shape, grid, value, patches);
    }
    if (!holds_any)
      entry.refuse("holds the centre of no cell; is it in the terrain's coordinates?");
    if (key == "raise") {
      apply_patches(std::move(patches), grid, problem.elevation,
                    [](const auto& ground, double rise) { return ground() + rise; });
    } else {
      apply_patches(std::move(patches), grid, problem.manning,
                    [](const auto& /*before*/, double manning) { return manning; });
    }
  }
}

}  // namespace

void read_areas(const Entry& root, FloodReader& reader) {
  for (const Entry& entry : items(root["area"])) read_area(entry, reader);
}

}  // namespace nijimi::flood
