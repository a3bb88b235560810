// Near a cut cell or a contact, a probe is a plane through the nearest values that are known in its
// own material: at nodes, on skins, and where links cross surfaces.

#include "diffusion/readings/probe.hpp"

#include "base/error.hpp"
#include "diffusion/cut/ways.hpp"
#include "diffusion/physics/layer_rises.hpp"

namespace nijimi::diffusion {
namespace {

// The solid that a point is in or on.
struct Whereabouts {
  int material;
  Point inside;  // surely in it
  bool is_on_skin = false;
};

// Typed coordinates miss a curved surface by their last digit, so a solid may be a little way off.
Whereabouts locate(const DiffusionCase& problem, const Point& at) {
  const Grid& grid = problem.grid;
  const Cell home = grid.cells_touching(at).lo;
  const auto merit = [&](int material) {
    return std::pair{problem.contacts.empty() ? problem.materials[material].conductivity[0] : 0,
                     material};
  };
  for (const double reach : {1e-6, 1e-4, 1e-2}) {
    std::optional<Whereabouts> best;
    bool meets_outside = false;
    visit_cells(Box::around({}).grown(grid.margin(1)), [&](const Cell& way) {
      Point point = at;
      for (int axis = 0; axis < 3; ++axis)
        point[axis] += reach * way[axis] * grid.width(axis, home[axis]);
      const int material = material_at_point(problem, point);
      meets_outside = meets_outside || !problem.is_solid(material);
      if (problem.is_solid(material) && (!best || merit(material) > merit(best->material)))
        best = {material, point};
    });
    if (best) return {best->material, best->inside, meets_outside};
  }
  return {material_at_point(problem, Bounds::of(grid, grid.box()).nearest_to(at)), at};
}

class OutsideProbe : public PointProbe {
 public:
  OutsideProbe(const Grid& grid, const Value& value, const Point& at)
      : grid_(grid), value_(value), at_(at) {}

  Box cells() const override { return {}; }
  double value(std::span<const double> /*u*/, double time) const override {
    return value_.at(grid_, grid_.cells_touching(at_).lo, at_, time);
  }

 private:
  const Grid& grid_;
  const Value& value_;
  Point at_;
};

// The weights that give a weighted least-squares plane's value at the origin.
std::vector<double> plane_weights(const std::vector<Point>& places) {
  std::vector<double> weights;
  double total = 0;
  Point mean{};
  for (const Point& place : places) {
    const double nearness = 1 / (dot(place, place) + 0.01);
    weights.push_back(nearness * nearness);
    total += weights.back();
    mean = mean + weights.back() * place;
  }
  mean = 1 / total * mean;
  // Along a direction in which the places do not spread, the plane is level.
  std::array spread{1e-11 * unit_along(0), 1e-11 * unit_along(1), 1e-11 * unit_along(2)};
  for (std::size_t n = 0; n < places.size(); ++n) {
    weights[n] /= total;
    for (int axis = 0; axis < 3; ++axis)
      spread[axis] = spread[axis] + weights[n] * (places[n] - mean)[axis] * (places[n] - mean);
  }
  // Gauss-Jordan elimination, which a positive definite matrix allows in any order.
  Point slope = mean;
  for (int pivot = 0; pivot < 3; ++pivot) {
    for (int row = 0; row < 3; ++row) {
      const double factor = row == pivot ? 0 : spread[row][pivot] / spread[pivot][pivot];
      spread[row] = spread[row] - factor * spread[pivot];
      slope[row] -= factor * slope[pivot];
    }
  }
  for (int axis = 0; axis < 3; ++axis) slope[axis] /= spread[axis][axis];
  // Far beyond the places, as past the end of a thin layer, the plane says nothing.
  const double trust = std::min(1.0, 25 / dot(slope, mean));
  for (std::size_t n = 0; n < places.size(); ++n)
    weights[n] *= 1 - trust * dot(slope, places[n] - mean);
  return weights;
}

class CutProbe : public PointProbe {
 public:
  CutProbe(const DiffusionCase& problem, std::span<const double> volumes, const Mosaic& mosaic,
           const Box& near, const Point& at, const Whereabouts& where)
      : case_(problem), cells_(near.grown(problem.grid.margin(1))), where_(where) {
    const Grid& grid = problem.grid;
    const Cell home = grid.cells_touching(where.inside).lo;
    is_in_host_ = mosaic.material(home) == where.material;
    visit_cells(near.clipped(mosaic.cells()), [&](const Cell& cell) { add_samples(mosaic, cell); });
    const auto is_on_skin = [](const Sample& sample) {
      return sample.outlet && sample.is_outermost;
    };
    reads_skins_ = where.is_on_skin && std::ranges::any_of(samples_, is_on_skin);
    if (reads_skins_) std::erase_if(samples_, std::not_fn(is_on_skin));
    Rise own = reads_skins_ ? Rise{} : take_own_rise(mosaic, home);
    if (samples_.empty()) samples_.push_back({at, home, home, 0});

    std::vector<Point> places;
    std::vector<Rise> rises;
    for (const Sample& sample : samples_) {
      rises.push_back(sample.outlet ? sample.outlet->rise : Rise{});
      Point& place = places.emplace_back(sample.at - at);
      for (int axis = 0; axis < 3; ++axis) place[axis] /= grid.width(axis, home[axis]);
    }
    weights_ = plane_weights(places);
    rises.push_back(std::move(own));
    rises_ = std::make_unique<LayerRises>(problem, volumes, rises);
  }

  Box cells() const override { return cells_; }

  double value(std::span<const double> u, double time) const override {
    const std::vector<double> rises = rises_->over(Period::at(time));
    double sum = rises.back();
    for (std::size_t n = 0; n < samples_.size(); ++n) {
      const Sample& sample = samples_[n];
      const double own = u[cells_.position(sample.cell)];
      sum += weights_[n] *
             (sample.outlet
                  ? beside_outlet(sample, own + rises[n], time) - (reads_skins_ ? 0 : rises[n])
                  : own + sample.part * (u[cells_.position(sample.other)] - own));
    }
    return sum;
  }

 private:
  // As a Gauge.
  struct Sample {
    Point at;
    Cell cell, other;
    double part;
    std::optional<Outlet> outlet{};
    int host = 0;
    double conductivity = 0;
    bool is_outermost = false;
  };

  // If the probe is in a heated stack, it keeps only the samples on the line that the rise is
  // measured from.
  Rise take_own_rise(const Mosaic& mosaic, const Cell& home) {
    const auto stack = stack_through(case_, mosaic, home, where_.material, where_.inside);
    if (!stack) return {};
    const int axis = axis_of(stack->side());
    std::erase_if(samples_, [&](const Sample& sample) {
      if (sample.outlet) return sample.outlet->skin.side != stack->side();
      if (sample.cell == sample.other) return !is_in_host_;
      return !stack->ends_at_node() || sample.cell[axis] == sample.other[axis];
    });
    return stack->rise_at(where_.material, where_.inside);
  }

  void add_samples(const Mosaic& mosaic, const Cell& cell) {
    const CellWays ways(case_, mosaic, cell);
    const CellContents& contents = *ways.contents;
    Point shift{};
    for (int axis = 0; axis < 3; ++axis)
      shift[axis] = (cell[axis] - contents.cell[axis]) * case_.grid.spacing(axis);
    const auto add = [&](int material, const Point& in_it, Sample sample) {
      if (material != where_.material || (shift == Point{} && !is_in_sight(in_it))) return;
      sample.at = sample.at + shift;
      samples_.push_back(std::move(sample));
    };

    // Samples leave out the rise in heated layers, which a host's nodes do not.
    const auto suits = [&](const Mark& mark, int side) {
      const Stack stack(case_, mosaic, cell, side, mark.at);
      return !is_in_host_ || !stack.is_heated() || stack.is_host_heated();
    };

    add(contents.host, contents.anchor, {contents.node, cell, cell, 0});
    for (int side = 1; side < side_count; side += 2) {
      for (const Mark& mark : ways.joints[side].marks) {
        if (suits(mark, side))
          add(mark.material, mark.at, {mark.at, cell, across(cell, side), mark.part});
      }
    }
    for (const Outlet& outlet : ways.outlets) {
      const Skin& skin = outlet.skin;
      const double k = contents.conductivity(contents.host, unit_along(axis_of(skin.side)));
      add(skin.material, skin.sample, {skin.at, cell, cell, 1, outlet, contents.host, k, true});
      for (const Mark& mark : outlet.marks) {
        if (suits(mark, skin.side))
          add(mark.material, mark.at, {mark.at, cell, cell, mark.part, outlet, contents.host, k});
      }
    }
  }

  // Whether no layer lies between it and the probe.
  bool is_in_sight(const Point& point) const {
    const int under = case_.material_under_shapes(case_.grid.cells_touching(where_.inside).lo);
    Legs legs =
        Layers::all_over(case_, under).trace(where_.inside, point + 1e-7 * (point - where_.inside));
    remove_shortcuts(legs);
    return std::ranges::count(legs, where_.material, &Leg::material) <= 1;
  }

  double beside_outlet(const Sample& sample, double u, double time) const {
    const Outlet& outlet = sample.outlet.value_or(Outlet{});
    const Skin& skin = outlet.skin;
    const auto table = pieces_of(case_.materials[sample.host].conductivity_table, 0);
    const auto [value, inflow] =
        condition_beside(case_, *case_.boundary_of(skin.patch), case_.grid.wrapped(sample.cell),
                         skin.side, skin.at, time)
            .state({sample.conductivity, table.data(), static_cast<int>(table.size())},
                   1 / outlet.length, outlet.resistance, u);
    if (!sample.is_outermost) return value - sample.part * inflow;
    return value - inflow * case_.contact_resistance(skin.material, skin.patch - side_count);
  }

  const DiffusionCase& case_;
  Box cells_;
  Whereabouts where_;
  std::vector<Sample> samples_;
  std::vector<double> weights_;
  bool is_in_host_ = false;
  bool reads_skins_ = false;
  std::unique_ptr<LayerRises> rises_;  // of the samples' outlets, and then the probe's own
};

}  // namespace

FaceCondition condition_beside(const DiffusionCase& problem, const BoundaryCondition& boundary,
                               const Cell& cell, int side, const Point& at, double time) {
  const Grid& grid = problem.grid;
  const Cell beyond = grid.wrapped(across(cell, side));
  const Cell source = grid.box().contains(beyond) ? beyond : cell;
  FaceCondition condition = face_condition_of(boundary, problem);
  condition.outside = boundary.outside.at(grid, source, at, time);
  condition.convection = boundary.convection.at(grid, source, at, time);
  condition.flux = boundary.flux.over_face(grid, cell, side, time);
  return condition;
}

std::unique_ptr<PointProbe> make_probe(const DiffusionCase& problem,
                                       std::span<const double> volumes, const Probe& probe) {
  const Grid& grid = problem.grid;
  const Whereabouts where = locate(problem, probe.at);
  const Material& material = problem.materials[where.material];
  if (material.is_void)
    throw InputError(probe.origin + ": " + probe.name + " is in " + material.name +
                     ", which is void");
  if (material.boundary)
    return std::make_unique<OutsideProbe>(grid, material.boundary->outside, probe.at);

  const Box near = grid.cells_touching(probe.at).grown(grid.margin(1));
  const Mosaic mosaic(problem, near.grown(grid.margin(1)));
  bool is_regular = false;
  visit_cells(grid.cells_touching(probe.at), [&](const Cell& cell) {
    is_regular = is_regular || problem.is_solid(mosaic.material(cell));
  });
  visit_cells(near.clipped(mosaic.cells()), [&](const Cell& cell) {
    is_regular = is_regular && !mosaic.is_cut(cell);
    for (int side = 0; side < 2 * grid.dimensions; ++side)
      is_regular =
          is_regular && problem.contact_resistance(mosaic.material(cell),
                                                   mosaic.material(across(cell, side))) == 0;
  });
  if (is_regular) return make_regular_probe(problem, probe.at);
  return std::make_unique<CutProbe>(problem, volumes, mosaic, near, probe.at, where);
}

}  // namespace nijimi::diffusion
