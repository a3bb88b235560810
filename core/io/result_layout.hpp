#pragma once

// All that a result says beside its values. A picture needs no more than this.

#include <optional>

#include "grid/grid.hpp"
#include "io/date.hpp"
#include "shape/recipe.hpp"

namespace nijimi::io {

// What kind of picture suits a field.
enum class Style {
  warm,       // from indigo through red to pale yellow
  layer,      // from pale cyan to navy by the square root, and clear where it is thin
  diverging,  // from blue through white, at 0, to red
  relief,     // lit from the north-west, beneath the others
};

struct ResultField {
  std::string name;
  std::string units{};
  std::string long_name{};
  std::string standard_name{};  // in the CF conventions' table, if that has one
  Style style = Style::warm;
  bool has_frames = true;  // or else one value per cell for the whole run
  bool is_map = false;     // which sums up that run
  bool is_on_ground = false;
};

struct ResultReading {
  std::string name;
  std::string label;
  std::string quantity;  // readings with the same one share an axis
  std::string units;
  bool is_drawn = false;  // by default
};

// A material. Each paints over those before it.
struct Region {
  enum class Fill { solid, surroundings, nothing };

  std::string name;  // empty if the case gives none
  Fill fill = Fill::solid;
  std::shared_ptr<const shape::Recipe> shape{};  // without one, it is made of whole cells
};

struct Landmark {
  enum class Kind { probe, inflow, levee, breach, culvert, transect, river };

  Kind kind = Kind::probe;
  std::string name;
  std::vector<Point> path;
};

// What is drawn over a field.
struct Scene {
  std::vector<Region> regions{};
  std::vector<Landmark> landmarks{};

  // Whether the shapes do not say all, so that each cell's region must be read.
  bool needs_cell_regions() const {
    return regions.size() > 1 &&
           (regions[0].fill != Region::Fill::solid ||
            std::any_of(regions.begin() + 1, regions.end(), [](const Region& region) {
              return !region.shape || region.fill != Region::Fill::solid;
            }));
  }
};

// The name by which a model or a result is asked for the index of each cell's region.
inline constexpr const char* cell_regions = "nijimi/regions";

struct ResultLayout {
  Grid grid;
  std::string coordinate_system{};
  std::optional<Date> start{};        // of time 0
  Count frames = 1;                   // just one in a steady state
  std::vector<ResultField> fields{};  // the first is the main one
  std::vector<ResultReading> readings{};
  Scene scene{};
  bool is_single = false;
  std::string case_text{};

  int dimensions_of(const ResultField& field) const {
    return grid.dimensions - (field.is_on_ground ? 1 : 0);
  }
  std::vector<Count> shape_of(const ResultField& field) const {  // of a frame, with x last
    return {grid.cells.rend() - dimensions_of(field), grid.cells.rend()};
  }
  Box cells_of(const ResultField& field) const {
    return field.is_on_ground ? grid.ground_of(grid.box()) : grid.box();
  }
  const ResultField* terrain() const {
    const auto found = std::ranges::find(fields, Style::relief, &ResultField::style);
    return found == fields.end() ? nullptr : &*found;
  }
};

}  // namespace nijimi::io
