#include "atmosphere/fields.hpp"

#include "atmosphere/description.hpp"
#include "parallel/loop.hpp"

namespace nijimi::atmosphere {
namespace {

// A cell of a dense array in users' axes.
struct Dense {
  Box box;
  bool has_y;

  NIJIMI_INLINE Count position(int i, int level, int j) const {
    return box.position(has_y ? Cell{i, j, level} : Cell{i, level, 0});
  }
};

template <class Source>
struct Gather {
  Source source;
  Dense dense;
  double* values;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    values[dense.position(i, level, j)] = source(i, level, j);
  }
};

template <class Real>
struct StateAt {
  Mesh<Real> mesh;
  const Real* array;

  NIJIMI_INLINE double operator()(int i, int level, int j) const {
    return array[mesh.site(i, level, j).cell];
  }
};

template <class Real>
struct Scatter {
  Mesh<Real> mesh;
  Dense dense;
  const double* values;
  Real* array;  // null for the rainfall
  double* rainfall;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = mesh.site(i, level, j);
    const double value = values[dense.position(i, level, j)];
    if (array == nullptr)
      rainfall[at.column] = value;
    else
      array[at.cell] = static_cast<Real>(value);
  }
};

template <class Source>
void gather(const Domain& domain, const Source& source, const Box& box, std::span<double> values) {
  const auto dense = uninitialised_array<double>("nijimi::atmosphere::dense", box.count());
  for_each_cell("nijimi::atmosphere::gather", domain.turned(box),
                Gather<Source>{source, {box, domain.problem.grid.dimensions == 3}, dense.data()});
  Kokkos::deep_copy(HostSpan<double>(values.data(), box.count()), dense);
}

template <class Real>
struct FindExtremes {
  QuantityAt<Real> quantity;

  NIJIMI_INLINE void operator()(int i, int level, int j, Extremes& total) const {
    total.add(quantity(i, level, j));
  }
};

template <class Real>
struct PickCells {
  QuantityAt<Real> quantity;
  Box block;
  const ProbeTerms* probes;
  double* values;

  NIJIMI_INLINE void operator()(Count n) const {
    const Cell& cell = probes[n / 8][n % 8].cell;
    values[n] = block.contains(cell) ? quantity(cell[0], cell[1], cell[2]) : 0;
  }
};

template <class Real>
struct AddUp {
  QuantityAt<Real> air;
  double area;
  std::array<double, 3> to_ground;  // weights that extrapolate from the lowest levels

  NIJIMI_INLINE void operator()(int i, int level, int j, Totals& total) const {
    const Stage<Real>& stage = air.stage;
    const auto [cell, column, own] = stage.mesh.site(i, level, j);
    const double volume = area / own->per_depth;
    total.base_air += volume * stage.base.mass[cell];
    total.more_air.add(volume * stage.state.mass[cell]);
    total.water.add(volume * air.water(cell));
    if (level > 0) return;
    total.fallen.add(area * air.rainfall[column]);
    double pressure = 0;
    for (int n = 0; n < 3; ++n)
      pressure += to_ground[n] * stage.pressure_change(cell + n * stage.mesh.up);
    const double force = area * pressure * stage.mesh.ground.jacobian[column];
    total.drag[0].add(force * stage.mesh.ground.tilt[0][column]);
    total.drag[1].add(force * stage.mesh.ground.tilt[1][column]);
  }
};

std::array<double, 3> weights_to_ground(const Grid& grid) {
  std::array<double, 3> weights{1, 1, 1};
  for (int n = 0; n < 3; ++n) {
    for (const int other : {(n + 1) % 3, (n + 2) % 3})
      weights[n] *=
          grid.height(0, other + 0.5) / (grid.height(0, other + 0.5) - grid.height(0, n + 0.5));
  }
  return weights;
}

}  // namespace

template <class Real>
QuantityAt<Real> Fields<Real>::quantity(const std::string& name) const {
  const FieldTable& table = shown_fields();
  return {storage_.stage(storage_.now), base_, storage_.rainfall.data(),
          static_cast<Quantity>(std::ranges::find(table, name, &FieldInfo::name) - table.begin())};
}

template <class Real>
Real* Fields<Real>::array_of(const std::string& name) const {
  const auto arrays = std::bit_cast<std::array<Real*, state_names.size()>>(storage_.now);
  const auto found = std::find(state_names.begin(), state_names.end(), name);
  return found == state_names.end() ? nullptr : arrays[found - state_names.begin()];
}

template <class Real>
void Fields<Real>::read(const std::string& name, const Box& box, std::span<double> values) const {
  gather(domain_, quantity(name), box, values);
}

template <class Real>
void Fields<Real>::read_state(const std::string& name, const Box& box,
                              std::span<double> values) const {
  if (array_of(name) == nullptr) return read(name, box, values);
  gather(domain_, StateAt<Real>{storage_.mesh, array_of(name)}, box, values);
}

template <class Real>
void Fields<Real>::write_state(const std::string& name, const Box& box,
                               std::span<const double> values) {
  const auto dense = uninitialised_array<double>("nijimi::atmosphere::dense", box.count());
  Kokkos::deep_copy(dense, HostSpan<const double>(values.data(), box.count()));
  for_each_cell("nijimi::atmosphere::scatter", domain_.turned(box),
                Scatter<Real>{storage_.mesh,
                              {box, domain_.problem.grid.dimensions == 3},
                              dense.data(),
                              array_of(name),
                              storage_.rainfall.data()});
  fence();
}

template <class Real>
Extremes Fields<Real>::extremes(const std::string& name) const {
  const QuantityAt<Real> at = quantity(name);
  const bool is_flat = at.quantity == Quantity::rainfall;
  return domain_.local.ranks.join(reduce_cells<Extremes>(
      "nijimi::atmosphere::extremes", is_flat ? Domain::lowest(domain_.block) : domain_.block,
      FindExtremes<Real>{at}));
}

template <class Real>
std::vector<double> Fields<Real>::at_probes(const std::string& name,
                                            const std::vector<ProbeTerms>& probes) const {
  if (probes.empty()) return {};
  const auto terms = to_device("nijimi::atmosphere::probes", probes);
  const auto picked =
      uninitialised_array<double>("nijimi::atmosphere::probes", 8 * std::ssize(probes));
  for_each_index("nijimi::atmosphere::probes", std::ssize(picked),
                 PickCells<Real>{quantity(name), domain_.block, terms.data(), picked.data()});
  std::vector<double> cells = to_host(picked);
  domain_.local.ranks.sum(cells);
  std::vector<double> readings(probes.size());
  for (std::size_t n = 0; n < cells.size(); ++n)
    readings[n / 8] += probes[n / 8][n % 8].weight * cells[n];
  return readings;
}

template <class Real>
Totals Fields<Real>::totals() const {
  const AtmosphereCase& problem = domain_.problem;
  return domain_.local.ranks.join(reduce_cells<Totals>(
      "nijimi::atmosphere::totals", domain_.block,
      AddUp<Real>{quantity("w"), problem.column_area(), weights_to_ground(problem.grid)}));
}

template class Fields<float>;
template class Fields<double>;

}  // namespace nijimi::atmosphere
