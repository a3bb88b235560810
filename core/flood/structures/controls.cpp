#include "flood/structures/controls.hpp"

namespace nijimi::flood {
namespace {

template <int Order>
NIJIMI_INLINE double plain_outflow(const SurfaceState& land, const Face& face) {
  const int axis = axis_of(face.side);
  const Stencil<Order, double, WaterFields> stencil{land.terrain, land.water, axis};
  const bool is_after = direction_of(face.side) > 0;
  return direction_of(face.side) *
         stencil.flow_after(is_after ? face.cell : shifted(face.cell, axis, -1), wall_height)
             .volume;
}

}  // namespace

Controls::Controls(std::vector<Control> controls, const Grid& grid, Surface& surface,
                   const double* pool_levels)
    : spacing_{grid.spacing(0), grid.spacing(1)}, pool_levels_(pool_levels) {
  std::ranges::sort(controls, {}, [&](const Control& control) {
    return std::pair{grid.box().position(control.face.cell), control.face.side};
  });
  std::vector<Cell> cells;
  std::vector<std::uint8_t> sides;
  std::vector<int> firsts;
  for (int n = 0; n < std::ssize(controls); ++n) {
    const auto [cell, side] = controls[n].face;
    if (cells.empty() || cells.back() != cell) {
      cells.push_back(cell);
      sides.push_back(0);
      firsts.push_back(n);
    }
    sides.back() |= 1 << side;
  }
  firsts.push_back(static_cast<int>(controls.size()));
  surface.set_controls(cells, sides);
  controls_ = to_device("nijimi::flood::control_faces", controls);
  firsts_ = to_device("nijimi::flood::first_controls", firsts);
  gains_ = Array<ControlGain>("nijimi::flood::control_gains", cells.size());
}

void Controls::set(const std::vector<ControlSetting>& settings) {
  if (settings == settings_) return;
  if (settings_.empty())
    settings_on_device_ = Array<ControlSetting>("nijimi::flood::control_settings", settings.size());
  copy_to_device(settings_on_device_, settings_ = settings);
}

const ControlGain* Controls::apply(const SurfaceState& land, double time,
                                   std::array<double, 2> fastest) const {
  const ControlLaws laws{land, settings_on_device_.data(), pool_levels_, fastest};
  const std::array<double, 2> spacing = spacing_;
  Control* const controls = controls_.data();
  const int* const firsts = firsts_.data();
  ControlGain* const gains = gains_.data();
  for_each_index(
      "nijimi::flood::controls", std::ssize(gains_), KOKKOS_LAMBDA(Count slot) {
        ControlGain gain{};
        for (int n = firsts[slot]; n < firsts[slot + 1]; ++n) {
          Control& control = controls[n];
          const int axis = axis_of(control.face.side);
          const Outflow out = laws.outflow(control);
          gain.volume -= out.volume / spacing[axis];
          (axis == 0 ? gain.along : gain.across) -=
              direction_of(control.face.side) * out.momentum / spacing[axis];
          (axis == 0 ? gain.across : gain.along) -= out.momentum_across / spacing[axis];
          if (control.law != Control::Law::weir)
            control.crossed.add(-out.volume * spacing[1 - axis] * time);
        }
        gains[slot] = gain;
      });
  return gains;
}

BoundaryVolumes Controls::take_volumes() {
  const Array<Control> controls = controls_;
  return reduce_indices<BoundaryVolumes>(
      "nijimi::flood::edge_volumes", std::ssize(controls),
      KOKKOS_LAMBDA(Count n, BoundaryVolumes & total) {
        total.join(controls(n).crossed);
        controls(n).crossed = {};
      });
}

std::vector<double> Controls::outflows(const SurfaceState& land, const std::vector<Face>& faces,
                                       int order) const {
  const ControlLaws laws{
      land, settings_on_device_.data(), pool_levels_, {wall_height, wall_height}};
  const Control* const controls = controls_.data();
  const int* const firsts = firsts_.data();
  const Array<Face> places = to_device("nijimi::flood::gauged_faces", faces);
  const auto flows = uninitialised_array<double>("nijimi::flood::gauged_flows", std::ssize(faces));
  for_each_index(
      "nijimi::flood::gauge_faces", std::ssize(faces), KOKKOS_LAMBDA(Count n) {
        const Face face = places(n);
        const Terrain& terrain = laws.land.terrain;
        const Count cell = terrain.layout.offset(face.cell);
        if ((terrain.marks_of(cell).controls() >> face.side & 1) == 0) {
          flows(n) =
              order == 1 ? plain_outflow<1>(laws.land, face) : plain_outflow<2>(laws.land, face);
          return;
        }
        const Control* control = controls + firsts[terrain.control_slots[cell]];
        while (control->face.side != face.side) ++control;
        flows(n) = laws.outflow(*control).volume;
      });
  return to_host(flows);
}

}  // namespace nijimi::flood
