#pragma once

// A case as plain, checked values.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/grid.hpp"
#include "case/value.hpp"

namespace nijimi {

// What lies beyond a face: a side of the grid, or a held or ambient region. Insulated by default.
struct Exterior {
  bool is_held = false;
  Value outside;  // the held or ambient value
  Value flux;     // into the domain
  double convection = 0;
  double emissivity = 0;

  bool is_insulated() const {
    return !is_held && convection == 0 && emissivity == 0 && flux.is_zero();
  }

  static Exterior held(Value value) {
    Exterior exterior;
    exterior.is_held = true;
    exterior.outside = std::move(value);
    return exterior;
  }
};

// The cells within `bounds` that have the label, if one is given, and pass the test, if any.
struct Region {
  Box bounds;
  std::optional<double> label;
  std::function<bool(const Cell&)> test;
};

struct TablePoint {
  double u;
  double conductivity;
};

struct Material {
  std::string name;
  std::string origin;
  Region region;
  Point conductivity{};  // by axis, unless there is a field or a table
  std::optional<Value> conductivity_field;
  std::vector<TablePoint> conductivity_table;
  double capacity = 1;
  Value source;
  std::optional<Exterior> exterior;  // for a held or ambient region, which is not solved for

  bool has_constant_conductivity() const {
    return !conductivity_field && conductivity_table.empty();
  }
};

enum class Scheme { automatic, explicit_steps, implicit_steps };

struct Time {
  double end = 0;
  std::optional<double> step;
  std::string step_origin;
  Scheme scheme = Scheme::automatic;
};

struct Output {
  static constexpr double most_frames = 100'000;

  std::filesystem::path file, image, probes;  // empty if not wanted
  std::optional<double> every;
  double checkpoint_minutes = 10;  // 0 for none but on a signal
};

struct Probe {
  std::string name;
  Point at{};
};

struct Case {
  static constexpr int most_materials = 255;
  static constexpr int most_probes = 1000;

  Grid grid;
  std::function<double(const Cell&)> label_at;
  std::vector<Material> materials;  // the first fills the grid; later ones paint over it
  std::array<Exterior, side_count> sides;
  Value initial;
  std::string temperature_unit;  // "K", "C" or empty
  std::optional<Time> time;      // without it, the steady state
  Output output;
  std::vector<Probe> probes;

  std::vector<double> series_times;  // of every row of every series, in order
  std::vector<double> jumps;         // the times that a series repeats, in order

  std::filesystem::path file;
  std::string text;      // as the user wrote it, with overrides
  std::string identity;  // the settings that decide the result, in a canonical form
  std::vector<std::filesystem::path> input_files;

  // The index of the material in a cell.
  int material_at(const Cell& cell) const;

  // Whether any value passes the test: sources, sides and regions, but not the initial field.
  bool any_value(const std::function<bool(const Value&)>& test) const;

  bool any_exterior(const std::function<bool(const Exterior&)>& test) const;
  bool has_exterior_regions() const;

  std::string units() const { return temperature_unit == "C" ? "degC" : temperature_unit; }
  double kelvin_at_zero() const { return temperature_unit == "C" ? 273.15 : 0; }

  // 0, every multiple of output.every, and the end.
  std::vector<double> output_times() const;

  // The times that steps land on, after 0: the outputs and the jumps.
  std::vector<double> stop_times() const;
};

// How a case is computed. No choice changes what it means.
struct Method {
  bool is_tuned = true;
  bool is_single = false;
  // A steady solve ends when both are this small: the residual beside the first one, and the net
  // inflow beside the gross flows.
  double steady_residual = 1e-12;
  double steady_balance = 1e-9;
};

// The fewest equal steps, none longer than `step` beyond round-off, that cover a span of time.
Count steps_across(double span, double step);

}  // namespace nijimi
