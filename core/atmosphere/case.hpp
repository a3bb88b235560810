#pragma once

#include "atmosphere/air.hpp"
#include "atmosphere/side.hpp"
#include "model/model_run.hpp"

namespace nijimi::atmosphere {

// A quantity by height. It throws, naming its key, rather than give a number that will not do.
using Profile = std::function<double(double height)>;

// The undisturbed air. Water is in kg for each kg of dry air.
struct Air {
  Profile theta, temperature;  // one of them
  std::string origin;          // of that one
  double pressure = reference_pressure;
  double pressure_height = 0;
  std::array<Profile, 2> wind;  // none for calm
  Profile vapour, humidity;     // the lesser holds
  Profile water;                // or this, which is cloud beyond saturation

  bool is_moist() const { return vapour || humidity || water; }
};

// How the air differs from that at the start. Formulas take true heights.
struct Disturbance {
  Value theta, temperature, pressure, vapour;
  std::array<Value, 2> wind;
  bool is_hydrostatic = false;  // the pressure follows from the rest
};

enum class Clouds { kessler, no_rain };
enum class Mixed { changes, whole };
enum class Friction { slip, no_slip, rough };

class BaseProfile;

struct AtmosphereCase : ModelCase {
  static constexpr int most_levels = 1000;
  static constexpr Count most_columns = Count{1} << 28;
  static constexpr double steepest_slope = 1;

  Air air;
  Disturbance initial;
  double gravity = standard_gravity;
  double coriolis = 0;
  bool has_eddies = false;  // Smagorinsky's, in place of the next two
  double viscosity = 0;
  double diffusivity = 0;  // of heat and water
  std::optional<Mixed> mixed;
  Clouds clouds = Clouds::kessler;

  std::array<SideKind, 4> sides{};
  Friction friction = Friction::slip;
  double roughness = 0;
  struct {
    double width = 0, rate = 0;
    std::array<bool, 2> is_along{};
  } sponge;
  struct {
    double from = 0, rate = 0;
  } absorber;

  std::shared_ptr<const BaseProfile> profile;  // of `air`
  std::vector<std::string> notes;

  int levels() const { return grid.cells[grid.vertical()]; }
  int columns_along(int axis) const { return axis < grid.vertical() ? grid.cells[axis] : 1; }
  double spacing(int axis) const { return axis < grid.vertical() ? grid.spacing(axis) : 1; }
  double column_area() const { return spacing(0) * spacing(1); }
  bool mixes() const { return has_eddies || viscosity > 0 || diffusivity > 0; }
  // The ground drags on the whole wind, so the stress from above must be of the whole wind too.
  bool mixes_base_wind() const {
    return mixed ? mixed == Mixed::whole : friction != Friction::slip;
  }
  bool has_open_side() const { return std::ranges::count(sides, SideKind::open) > 0; }
  bool needs_mean_fluxes() const { return air.is_moist() || has_open_side(); }
  Side side(int n) const {
    return {sides[n], axis_of(n), direction_of(n), columns_along(axis_of(n))};
  }
  // Whether anything can cross it.
  bool varies_along(int axis) const {
    return columns_along(axis) > 1 || side(2 * axis).is_open() || side(2 * axis + 1).is_open();
  }

  // Of any column, which beyond a side is an image of one within.
  int source_along(int axis, int index) const {
    if (index >= 0 && index < columns_along(axis)) return index;
    return side(2 * axis + (index < 0 ? 0 : 1)).source_of(index);
  }
  double elevation(int i, int j) const {
    return grid.elevation(source_along(0, i), source_along(1, j));
  }

  FieldTable fields() const;
  std::vector<ReadingKind> reading_kinds() const override;

 private:
  std::unique_ptr<Model> make_model(const Context& context, const Method& method) const override;
};

}  // namespace nijimi::atmosphere
