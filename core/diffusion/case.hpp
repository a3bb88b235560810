#pragma once

#include <functional>

#include "model/model_run.hpp"
#include "shape/shape.hpp"

namespace nijimi::diffusion {

// What lies beyond a face: a side of the grid, or a held or ambient region. It is a Dirichlet
// condition if the value is held, a Neumann one with only a flux, and a Robin one with convection.
// By default it is insulated.
struct BoundaryCondition {
  bool is_dirichlet = false;
  Value outside;  // the held or ambient value
  Value flux;     // into the domain
  Value convection;
  double emissivity = 0;

  bool has_outside() const { return is_dirichlet || !convection.is_zero() || emissivity > 0; }
  bool is_insulated() const { return !has_outside() && flux.is_zero(); }
  std::array<const Value*, 3> values() const { return {&outside, &flux, &convection}; }

  static BoundaryCondition dirichlet(Value value) {
    BoundaryCondition boundary;
    boundary.is_dirichlet = true;
    boundary.outside = std::move(value);
    return boundary;
  }
};

// A shape, or else the whole cells that have a label or pass a test.
struct Region {
  std::optional<double> label{};
  std::function<bool(const Cell&)> test{};
  std::shared_ptr<const shape::Shape> shape{};
  std::shared_ptr<const shape::Recipe> recipe{};  // of that
  std::optional<Value> where{};                   // the formula of the shape, if it has one
};

struct TablePoint {
  double u;
  double value;
};

struct Melting {
  double from, to;
  double latent_heat;  // per volume

  // A range of 0 is widened until u tells how much has melted to eleven digits.
  double range(double capacity) const {
    return std::max({to - from, 1e-5 * std::abs(from), 1e-6 * latent_heat / capacity});
  }
};

// A part of a source that depends on u: its weight, which does not, times its response.
struct Reaction {
  Value weight;
  std::shared_ptr<const formula::Formula> response;
};

struct Material {
  std::string name;
  bool is_named = false;
  std::string origin;
  Region region;
  Point conductivity{};  // by axis, unless there is a field; of a table, the largest
  std::optional<Value> conductivity_field;
  std::vector<TablePoint> conductivity_table;
  double capacity = 1;  // of a table, the least
  std::vector<TablePoint> capacity_table;
  std::optional<Melting> melting;
  Value source;
  bool is_source_a_power = false;  // of the whole region, and not per volume
  std::vector<Reaction> reactions;
  // Of a held, ambient or void region, which is not solved. A void's is insulated.
  std::optional<BoundaryCondition> boundary;
  bool is_void = false;

  // What turns the source, as it was given, into one per volume.
  double source_per_value(double volume) const {
    if (!is_source_a_power) return 1;
    return volume > 0 ? 1 / volume : 0;
  }
  bool has_constant_conductivity() const {
    return !conductivity_field && conductivity_table.empty();
  }
  bool has_constant_capacity() const { return !melting && capacity_table.empty(); }
};

// A patch is a side, or side_count plus the index of a region's material.
constexpr int patch_at(int side, int material_beyond, int material_count) {
  return material_beyond == material_count ? side : side_count + material_beyond;
}

struct DiffusionCase : ModelCase {
  static constexpr int most_materials = 255;

  std::function<double(const Cell&)> label_at;
  std::vector<Material> materials;  // the first fills the grid; later ones paint over it
  std::map<std::pair<int, int>, double> contacts;  // the resistance between materials, lower first
  std::array<BoundaryCondition, side_count> sides;
  Value initial;
  std::string temperature_unit;  // "K", "C" or empty

  int material_count() const { return static_cast<int>(materials.size()); }
  int patch_count() const { return side_count + material_count(); }
  const BoundaryCondition* boundary_of(int patch) const;  // null for a solid
  bool is_solid(int material) const {
    return material < material_count() && !materials[material].boundary;
  }
  double contact_resistance(int a, int b) const;

  // The index of the material that a cell has if shapes are left out, and of that at its centre.
  int material_under_shapes(const Cell& cell) const;
  int material_at(const Cell& cell) const;

  // A box round the cells of a material.
  Box bounds_of(int material) const;

  bool any_material(const std::function<bool(const Material&)>& test) const {
    return std::ranges::any_of(materials, test);
  }
  bool has_reactions() const;
  bool has_varying_capacity() const;
  bool reports_peaks() const;
  bool wants_field(const std::string& name) const {
    return std::ranges::count(output.fields, name) > 0;
  }

  // Whether any value passes the test: sources, sides and regions, but not the initial field.
  bool any_value(const std::function<bool(const Value&)>& test) const;
  bool any_boundary(const std::function<bool(const BoundaryCondition&)>& test) const;
  bool has_boundary_regions() const;
  bool varies_in_time() const {
    return any_value([](const Value& value) { return value.varies_in_time; });
  }

  std::string unit_of_u() const { return temperature_unit == "C" ? "degC" : temperature_unit; }
  double kelvin_at_zero() const { return temperature_unit == "C" ? 273.15 : 0; }

  std::unique_ptr<ModelCase> refined(const Laying& wanted) const override;
  bool can_refine() const override { return true; }
  std::vector<ReadingKind> reading_kinds() const override;
  io::Scene scene() const override;

 private:
  std::unique_ptr<Model> make_model(const Context& context, const Method& method) const override;
};

}  // namespace nijimi::diffusion
