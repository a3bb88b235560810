#include "diffusion/cut/apertures.hpp"

namespace nijimi::diffusion {

std::vector<double> cuts_of(const CellContents& own, const CellContents* other, int axis) {
  std::vector<double> cuts = own.cuts[axis];
  if (other != nullptr) cuts.insert(cuts.end(), other->cuts[axis].begin(), other->cuts[axis].end());
  return cuts;
}

Apertures apertures_of(const DiffusionCase& problem, const CellContents& own,
                       const CellContents* other, int side) {
  const int axis = axis_of(side);
  const auto [inner, outer] = axes_across(axis);
  const double plane = plane_of(own.inner, side);
  const Bounds face = own.inner.with_range(axis, plane, plane);
  const Layers wall(problem, problem.material_count());
  const Layers& beyond = other != nullptr ? other->layers : wall;
  const double far_plane = other != nullptr ? plane_of(other->inner, side ^ 1) : plane;

  Apertures apertures;
  double total = 0;
  for (const LineSample& c :
       samples_between(face.lo[outer], face.hi[outer], cuts_of(own, other, outer))) {
    const Bounds line = face.with_range(outer, c.at, c.at);
    for (const Leg& near : own.layers.trace(line.lo, line.hi)) {
      for (const Leg& far : beyond.trace(with_coordinate(near.from, axis, far_plane),
                                         with_coordinate(near.to, axis, far_plane))) {
        const double length = problem.grid.dimensions > 1 ? far.to[inner] - far.from[inner] : 1;
        const double area =
            c.weight * length * (axis == 0 ? 1 : problem.grid.girth(far.from[0], far.to[0]));
        if (!(area > 0)) continue;
        Aperture& aperture = apertures[{near.material, far.material}];
        aperture.area += area;
        aperture.moment = aperture.moment + area * with_coordinate(0.5 * (far.from + far.to), axis,
                                                                   plane_of(own.bounds, side));
        total += area;
      }
    }
  }
  const double scale = problem.grid.area(own.cell, side) / total;
  for (auto& [materials, aperture] : apertures)
    aperture = {scale * aperture.area, scale * aperture.moment};
  std::erase_if(apertures, [](const auto& entry) { return entry.second.area == 0; });
  return apertures;
}

}  // namespace nijimi::diffusion
