#include "atmosphere/storage.hpp"

#include "atmosphere/metrics.hpp"
#include "parallel/host_threads.hpp"
#include "parallel/loop.hpp"

namespace nijimi::atmosphere {
namespace {

// Arrays that all began at one place in a page would fight for one set of a CPU's cache.
constexpr Count stagger_bytes = NIJIMI_ON_HOST ? 13 * 64 : 0;

Count plane_size(const Layout& layout) { return layout.stride[1] * layout.stored.extent(2); }

}  // namespace

template <class Real>
std::vector<Real**> Arrays<Real>::needed_by(const AtmosphereCase& problem) {
  std::vector<Real**> all{&base.mass,    &base.theta,    &base.pressure,       &now.mass,
                          &now.heat,     &next.mass,     &next.heat,           &air.omega,
                          &air.theta,    &air.stiffness, &air.frozen_pressure, &slow.heat,
                          &fast_pressure};
  const auto add = [&](auto&... groups) {
    (std::ranges::for_each(groups, [&](Real*& array) { all.push_back(&array); }), ...);
  };
  add(base.wind, now.momentum, next.momentum, air.wind, slow.momentum);
  if (problem.air.is_moist()) {
    add(now.water, next.water, air.water, allowance);
    all.insert(all.end(), {&base.water[vapour], &base.water[rain]});
  }
  if (problem.air.water) all.push_back(&base.water[cloud]);
  if (problem.needs_mean_fluxes()) add(mean_flux);
  if (problem.mixes()) all.push_back(&viscosity);
  if (problem.has_eddies) all.push_back(&mixing_area);
  return all;
}

template <class Real>
double Storage<Real>::bytes_for(const Domain& domain) {
  const Layout& layout = domain.local.layout;
  const auto arrays = std::ssize(Arrays<Real>().needed_by(domain.problem));
  const Count each = layout.size * sizeof(Real) + arrays * stagger_bytes / 2;
  const Count column_bytes = sizeof(GroundPlanes<Real>) + 2 * sizeof(double);
  return static_cast<double>(arrays * each + column_bytes * plane_size(layout));
}

template <class Real>
Storage<Real>::Storage(const Domain& domain) {
  const AtmosphereCase& problem = domain.problem;
  const Layout& layout = domain.local.layout;
  if (layout.size > std::numeric_limits<Offset>::max())
    throw InputError("one GPU takes under 2^31 cells of air; use more ranks");
  for (Real** array : this->needed_by(problem)) {
    const Count lead = std::ssize(memory_) * stagger_bytes / sizeof(Real);
    *array =
        memory_.emplace_back(zeroed_array<Real>("nijimi::atmosphere::field", lead + layout.size))
            .data() +
        lead;
  }
  // The base state has no rain, and those zeros serve for cloud that it lacks too.
  if (!problem.air.water) this->base.water[cloud] = this->base.water[rain];
  levels_ = to_device("nijimi::atmosphere::levels", levels_of<Real>(problem));

  const bool has_y = problem.grid.dimensions == 3;
  const Cell& first = domain.block.lo;
  mesh.first_i = first[0];
  mesh.first_j = first[2];
  mesh.origin = static_cast<Offset>(layout.offset(first));
  mesh.up = static_cast<Offset>(layout.stride[1]);
  mesh.north = static_cast<Offset>(has_y ? layout.stride[2] : 0);
  mesh.column_north = has_y ? mesh.up : 0;
  mesh.column_origin = halo_width + halo_width * mesh.column_north;
  for (int axis = 0; axis < 2; ++axis)
    mesh.per_spacing[axis] =
        static_cast<Real>(problem.varies_along(axis) ? 1 / problem.spacing(axis) : 0);
  mesh.gravity = static_cast<Real>(problem.gravity);
  mesh.levels = levels_.data() + 1;
  mixing = {this->viscosity, static_cast<Real>(problem.has_eddies ? 1 : problem.viscosity),
            static_cast<Real>(problem.has_eddies ? 1 / eddy_prandtl_number : problem.diffusivity),
            static_cast<Real>(!problem.mixes_base_wind()),
            static_cast<Real>(problem.mixed != Mixed::whole)};
  lay_ground(domain);
}

template <class Real>
void Storage<Real>::lay_ground(const Domain& domain) {
  const Count size = plane_size(domain.local.layout);
  GroundPlanes<std::vector<Real>> planes;
  planes.pair_with(planes, [&](auto& plane, auto& /*same*/) { plane.resize(size); });
  std::vector<double> heights(size);
  const Box feet = Domain::lowest(domain.stored());
  for_each_on_host(feet.count(), [&](Count n) {
    const auto [i, level, j] = feet.cell_at(n);
    const Offset column = mesh.column_at(i, j);
    const GroundPlanes<double> own = ground_at(domain.problem, i, j);
    planes.pair_with(own,
                     [&](auto& plane, double value) { plane[column] = static_cast<Real>(value); });
    heights[column] = domain.problem.elevation(i, j);
  });
  planes.pair_with(mesh.ground, [&](const auto& plane, const Real*& on_device) {
    on_device = memory_.emplace_back(to_device("nijimi::atmosphere::ground", plane)).data();
  });
  elevations_ = to_device("nijimi::atmosphere::elevation", heights);
  elevation = elevations_.data();
  rainfall = zeroed_array<double>("nijimi::atmosphere::rainfall", size);
}

template class Storage<float>;
template class Storage<double>;

}  // namespace nijimi::atmosphere
