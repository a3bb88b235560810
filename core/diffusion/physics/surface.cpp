#include "diffusion/physics/surface.hpp"

#include "base/sum.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::diffusion {
namespace {

void scatter_locals(const Array<double>& values, const Array<Count>& faces,
                    double SurfaceFaces::Local::*part, const Array<SurfaceFaces::Local>& locals) {
  for_each_index(
      "nijimi::surface::set_locals", std::ssize(faces),
      KOKKOS_LAMBDA(Count n) { locals(faces(n)).*part = values(n); });
}

}  // namespace

// Of the regular cells in a part of the block.
std::vector<Surface::Site> Surface::find_faces(const MaterialMap& material_map,
                                               const Box& cells) const {
  const Layout& layout = device_.medium.material.layout;
  std::vector<Site> sites;
  const auto examine = [&](const Cell& cell) {
    const Count offset = layout.offset(cell);
    const std::uint8_t material = material_map.material[offset];
    if (!case_.is_solid(material)) return;
    for (int side = 0; side < 2 * case_.grid.dimensions; ++side) {
      const int patch =
          patch_at(side, material_map.material[offset + layout.step(side)], case_.material_count());
      const BoundaryCondition* boundary = case_.boundary_of(patch);
      if (boundary == nullptr || boundary->is_insulated() || material_map.cuts.has(offset))
        continue;
      sites.push_back(
          {cell, -1, static_cast<std::uint16_t>(patch), static_cast<std::uint8_t>(side), material});
    }
  };

  const bool has_regions = case_.has_boundary_regions();
  const Box inner = layout.block.grown(case_.grid.margin(-1));
  visit_rows(cells, [&](const Cell& row) {
    const int length = cells.extent(0);
    const bool only_ends = !has_regions && length > 1 && inner.contains(shifted(row, 0, 1));
    for (int i = 0; i < length; i += only_ends ? length - 1 : 1) examine(shifted(row, 0, i));
  });
  return sites;
}

std::vector<Surface::Site> Surface::find_faces(const MaterialMap& material_map) const {
  const Layout& layout = device_.medium.material.layout;
  std::vector<Site> sites;
  for (int skin = 0; const auto& [cell, outlet] : material_map.cuts.skins) {
    sites.push_back({cell, skin++, static_cast<std::uint16_t>(outlet.skin.patch),
                     static_cast<std::uint8_t>(outlet.skin.side),
                     static_cast<std::uint8_t>(outlet.skin.material), outlet.is_sure,
                     outlet.is_whole_face});
  }
  const auto by_piece = map_pieces_on_host(
      layout.block, [&](const Box& piece) { return find_faces(material_map, piece); });
  for (const std::vector<Site>& part : by_piece)
    sites.insert(sites.end(), part.begin(), part.end());
  std::ranges::inplace_merge(sites, sites.begin() + std::ssize(material_map.cuts.skins), {},
                             [&](const Site& site) { return layout.offset(site.cell); });
  return sites;
}

std::vector<Rise> Surface::rises_by_face(const CutPlan& cuts) const {
  std::vector<Rise> rises(cuts.skins.empty() ? 0 : sites_.size());
  for (std::size_t n = 0; n < rises.size(); ++n) {
    if (sites_[n].skin >= 0) rises[n] = cuts.skins[sites_[n].skin].outlet.rise;
  }
  return rises;
}

void Surface::set_sizes(const CutPlan& cuts) {
  const Grid& grid = case_.grid;
  std::vector<SurfaceFaces::Size> sizes;
  for (const Site& site : sites_) {
    if (site.skin < 0) {
      sizes.push_back(
          device_.size_of(axis_of(site.side), FaceShape::of(grid, site.cell, site.side)));
      continue;
    }
    const Outlet& outlet = cuts.skins[site.skin].outlet;
    sizes.push_back({1 / outlet.length, outlet.skin.area / grid.cell_volume(), outlet.resistance});
    skin_places_.push_back(outlet.skin.at);
  }
  device_.sizes = to_device("nijimi::surface::sizes", sizes);
}

Surface::Surface(const DiffusionCase& problem, const Medium& medium,
                 const MaterialMap& material_map, double reference)
    : case_(problem),
      reference_(reference),
      device_{medium, {}, {}, {}, {}, {}, {}, {}, {}},
      sites_(find_faces(material_map)),
      rises_(problem, material_map.volumes, rises_by_face(material_map.cuts)) {
  const CutPlan& cuts = material_map.cuts;
  std::vector<Count> cells;
  std::vector<Count> first_face;
  std::vector<SurfaceFaces::Face> faces;
  for (const Site& site : sites_) {
    const Count cell = medium.material.layout.offset(site.cell);
    if (cells.empty() || cells.back() != cell) {
      cells.push_back(cell);
      first_face.push_back(std::ssize(faces));
    }
    faces.push_back({site.patch, site.side});
  }
  first_face.push_back(std::ssize(faces));

  for (int axis = 0; axis < 3; ++axis) device_.per_spacing[axis] = 1 / problem.grid.spacing(axis);
  device_.cells = to_device("nijimi::surface::cells", cells);
  device_.first_face = to_device("nijimi::surface::first_face", first_face);
  device_.faces = to_device("nijimi::surface::faces", faces);
  if (!cuts.skins.empty()) set_sizes(cuts);
  if (rises_.exist()) device_.rises = to_device("nijimi::surface::rises", rises_.over(Period{}));
  device_.conditions =
      Array<FaceCondition>("nijimi::surface::conditions", side_count + problem.materials.size());

  std::vector<FaceCondition> conditions(device_.conditions.size());
  for (int patch = 0; patch < std::ssize(conditions); ++patch) {
    const BoundaryCondition* boundary = case_.boundary_of(patch);
    if (boundary == nullptr) continue;
    conditions[patch] = face_condition_of(*boundary, case_, reference_);
    if (boundary->outside.varies_in_space) add_outside(cuts, patch, *boundary);
    if (boundary->flux.varies_in_space)
      add_locals(cuts, patch, boundary->flux, &SurfaceFaces::Local::flux,
                 FaceValues::Reading::mean);
    if (boundary->convection.varies_in_space)
      add_locals(cuts, patch, boundary->convection, &SurfaceFaces::Local::convection,
                 FaceValues::Reading::mean);
    for (const Value* value : boundary->values()) {
      conditions_vary_ = conditions_vary_ || (value->varies_in_time && !value->varies_in_space);
    }
  }
  // What varies in time waits for a time, since it need not have a value at 0.
  copy_to_device(device_.conditions, conditions_vary_ ? conditions : conditions_at(Period{}));
}

// A Dirichlet value is read at the centre of each face. Convection takes the mean ambient over the
// face, and radiation the mean of its fourth power; but a formula that may be undefined on part of
// a face is read at the centre too.
void Surface::add_outside(const CutPlan& cuts, int patch, const BoundaryCondition& boundary) {
  using formula::Op;
  const Value& outside = boundary.outside;
  const Grid& grid = case_.grid;
  const formula::Extent domain =
      extent_of(grid, grid.box(), patch < side_count ? patch : no_side, case_.whole_run());
  const bool is_averaged = !boundary.is_dirichlet && outside.formula &&
                           formula::enclose(outside.formula->program(), domain, 0).defined ==
                               formula::Enclosure::Defined::everywhere;
  const auto reading = is_averaged ? FaceValues::Reading::mean : FaceValues::Reading::at_centre;
  add_locals(cuts, patch, outside, &SurfaceFaces::Local::outside, reading);
  if (!is_averaged || boundary.emissivity == 0) return;

  const formula::Expression kelvin(Op::add,
                                   {outside.formula->expression(), case_.kelvin_at_zero()});
  Value radiance = outside;
  radiance.formula =
      std::make_shared<formula::Formula>(formula::Expression(Op::power, {kelvin, 4.0}));
  add_locals(cuts, patch, radiance, &SurfaceFaces::Local::radiance, reading);
}

void Surface::add_locals(const CutPlan& cuts, int patch, const Value& value, Part part,
                         FaceValues::Reading reading) {
  if (device_.locals.size() == 0)
    device_.locals =
        zeroed_array<SurfaceFaces::Local>("nijimi::surface::locals", std::ssize(sites_));
  std::vector<FaceValues::Face> faces;
  std::vector<FaceValues::Spot> spots;
  std::vector<Count> indices;
  for (Count n = 0; n < std::ssize(sites_); ++n) {
    const Site& site = sites_[n];
    if (site.patch != patch) continue;
    faces.push_back({site.cell, site.side});
    if (patch >= side_count && !cuts.skins.empty())
      spots.push_back(
          {site.skin >= 0 && !cuts.skins[site.skin].outlet.is_whole_face, place_of(site)});
    indices.push_back(n);
  }
  const Box& block = device_.medium.material.layout.block;
  LocalValue local{
      {case_, value, faces, block, reading, patch < side_count ? patch : no_side, spots},
      to_device("nijimi::surface::local_faces", indices),
      part};
  if (!value.varies_in_time) return set_locals(local, Period{});
  changing_locals_.push_back(std::move(local));
}

void Surface::set_locals(LocalValue& local, const TimeAverage& when) const {
  scatter_locals(local.values.over(when), local.faces, local.part, device_.locals);
}

void Surface::set_time(const TimeAverage& when) {
  if (conditions_vary_) copy_to_device(device_.conditions, conditions_at(when));
  if (rises_.exist() && case_.time) copy_to_device(device_.rises, rises_.over(when));
  for (LocalValue& local : changing_locals_) set_locals(local, when);
}

std::vector<FaceCondition> Surface::conditions_at(const TimeAverage& when) const {
  const auto uniform_part = [&](const Value& value) {
    return value.varies_in_space ? 0 : value.mean(case_.grid, when);
  };
  std::vector<FaceCondition> conditions(device_.conditions.size());
  for (int patch = 0; patch < std::ssize(conditions); ++patch) {
    const BoundaryCondition* boundary = case_.boundary_of(patch);
    if (boundary == nullptr) continue;
    conditions[patch] = face_condition_of(*boundary, case_, reference_);
    conditions[patch].outside += uniform_part(boundary->outside);
    conditions[patch].flux += uniform_part(boundary->flux);
    if (conditions[patch].does_convection_vary)
      conditions[patch].convection = std::max(uniform_part(boundary->convection), 0.0);
  }
  return conditions;
}

Array<double> Surface::new_face_values() const {
  return zeroed_array<double>("nijimi::surface::by_face", std::ssize(sites_));
}

template <class Real>
void Surface::add_flows(const Field<const Real>& u, double weight,
                        const Array<double>& by_face) const {
  const SurfaceFaces surface = device_;
  for_each_index(
      "nijimi::surface::face_flows", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = surface.cells(n);
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face)
          by_face(face) += weight * surface.gain(face, cell, u[cell]).inflow;
      });
}

std::vector<double> Surface::sum_by_patch(const Array<double>& by_face) const {
  std::vector<CompensatedSum> sums(case_.patch_count());
  const std::vector<double> values = to_host(by_face);
  for (std::size_t face = 0; face < sites_.size(); ++face)
    sums[sites_[face].patch].add(values[face]);
  std::vector<double> totals(sums.size());
  std::ranges::transform(sums, totals.begin(), &CompensatedSum::value);
  return totals;
}

template <class Real>
std::vector<double> Surface::patch_flows(const Communicator& ranks,
                                         const Field<const Real>& u) const {
  const Array<double> gains = new_face_values();
  add_flows(u, 1, gains);
  std::vector<double> flows = sum_by_patch(gains);
  flows.push_back(0);
  for (const double gain : to_host(gains)) flows.back() += std::abs(gain);
  for (double& flow : flows) flow *= case_.grid.cell_volume();
  ranks.sum(flows);
  return flows;
}

template <class Real>
std::vector<Surface::FaceState> Surface::states(const Field<const Real>& u) const {
  const SurfaceFaces surface = device_;
  const auto by_face =
      uninitialised_array<FaceState>("nijimi::surface::states", std::ssize(sites_));
  for_each_index(
      "nijimi::surface::face_states", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = surface.cells(n);
        const Count first = surface.first_face(n);
        const Count end = surface.first_face(n + 1);
        const bool has_corner = end > first + 1 && surface.medium.irregular.find(cell) == nullptr;
        for (Count face = first; face < end; ++face) {
          const FaceCondition::State state = surface.state(face, cell, u[cell]);
          by_face(face) = {
              state,
              has_corner ? surface.corner_value(face, first, end, cell, u[cell]) : state.value,
              surface.with_rise(face, 0)};
        }
      });
  return to_host(by_face);
}

template void Surface::add_flows(const Field<const double>&, double, const Array<double>&) const;
template std::vector<double> Surface::patch_flows(const Communicator& ranks,
                                                  const Field<const float>&) const;
template std::vector<double> Surface::patch_flows(const Communicator& ranks,
                                                  const Field<const double>&) const;
template std::vector<Surface::FaceState> Surface::states(const Field<const float>&) const;
template std::vector<Surface::FaceState> Surface::states(const Field<const double>&) const;

}  // namespace nijimi::diffusion
