#include "flood/structures/edge_section.hpp"

namespace nijimi::flood {

EdgeSection::EdgeSection(const Domain& domain, const std::vector<Control>& own,
                         WatchedCells& watched)
    : watched_(watched) {
  std::vector<Control> all = domain.ranks().concatenate(own);
  std::ranges::sort(all, {}, [](const Control& control) {
    return std::tuple{control.face.cell[1], control.face.cell[0], control.face.side};
  });
  for (const Control& control : all) {
    const auto [cell, side] = control.face;
    const int index = watched.add(cell);
    const double length = domain.problem.grid.spacing(1 - axis_of(side));
    slices_.push_back({index, side, watched.ground(index), length, length * control.part});
  }
  std::ranges::stable_sort(slices_, {}, &Slice::ground);
}

// Under the level that would hold the water that is there, or else the critical flow of a
// discharge.
EdgeSection::WetPart EdgeSection::wet_part(double critical_discharge) const {
  double wet_area = 0;
  for (const Slice& slice : slices_) wet_area += watched_.depth(slice.cell) * slice.width;
  WetPart part{0, 0, 0};
  for (std::size_t n = 0; n < slices_.size(); ++n) {
    part.width += slices_[n].width;
    const double room =
        n + 1 < slices_.size() ? slices_[n + 1].ground - slices_[n].ground : wall_height;
    if (room == 0) continue;
    const double wanted = std::max(
        wet_area, cube_root(critical_discharge * critical_discharge * part.width / gravity));
    const double rise = std::min(room, std::max(wanted - part.area, 0.0) / part.width);
    part.level = slices_[n].ground + rise;
    part.area += rise * part.width;
    if (rise < room) break;
  }
  return part;
}

ControlSetting EdgeSection::shared(double level, double outflow) const {
  constexpr double least_depth = 1e-6;
  level = std::max(level, slices_[0].ground + least_depth);
  double conveyance = 0;
  for (const Slice& slice : slices_) {
    if (slice.ground >= level) break;
    conveyance += slice.width * conveying_depth(level - slice.ground);
  }
  return {level, outflow / conveyance};
}

ControlSetting EdgeSection::for_inflow(double discharge) const {
  return shared(wet_part(discharge).level, -discharge);
}

// The curve holds at the edge, where the level is what the wave that leaves it makes of the cells'.
// So however steep the curve is, the outflow does not chatter.
ControlSetting EdgeSection::for_rating(const std::vector<RatingRow>& rating) const {
  const WetPart wet = wet_part(0);
  if (!(wet.area > still_depth * wet.width)) return shared(wet.level, 0);
  double arriving = 0;
  for (const Slice& slice : slices_) {
    const Water<double> water = watched_.water(slice.cell);
    arriving += direction_of(slice.side) * slice.length * water.depth *
                (axis_of(slice.side) == 0 ? water.along : water.across);
  }
  const double admittance = std::sqrt(gravity * wet.area * wet.width);
  const auto excess = [&](const RatingRow& row) {
    return row.discharge - arriving + admittance * (row.level - wet.level);
  };
  RatingRow low{std::min(slices_[0].ground, rating[0].level), 0};
  auto high = rating.begin();
  while (high + 1 != rating.end() && excess(*high) < 0) low = *high++;
  if (excess(low) >= 0) return shared(wet.level, 0);
  return shared(wet.level, std::lerp(low.discharge, high->discharge,
                                     excess(low) / (excess(low) - excess(*high))));
}

double EdgeSection::inflow_wave(const ControlSetting& setting) const {
  return 2 *
         cube_root(-gravity * setting.factor * conveying_depth(setting.level - slices_[0].ground));
}

}  // namespace nijimi::flood
