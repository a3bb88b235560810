#pragma once

#include "diffusion/physics/face_condition.hpp"
#include "diffusion/physics/layer_rises.hpp"
#include "diffusion/physics/medium.hpp"
#include "model/face_values.hpp"

namespace nijimi::diffusion {

// The faces where solved cells meet a side, or a held or ambient region, grouped by cell.
struct SurfaceFaces {
  struct Face {
    std::uint16_t patch;
    std::uint8_t side;
  };
  struct Local {
    double outside = 0;
    double flux = 0;
    double convection = 0;
    double radiance = 0;  // the mean of the fourth power of the ambient in kelvin, if that varies
  };

  // A face's measures: 2 / the cell's width, and the area over the mean cell's volume.
  struct Size {
    double per_half_width;
    double area;
    double resistance = 0;  // between a cut cell's host and its skin
  };

  Medium medium;
  Point per_spacing{};
  Array<const Count> cells;
  Array<const Count> first_face;  // by position in `cells`, and one more
  Array<const Face> faces;
  Array<FaceCondition> conditions;  // by patch, with the values that are the same all over it
  Array<Local> locals;              // by face, the values that are not; empty if there are none

  Array<const Size> sizes;  // by face; empty unless some cells are irregular
  Array<double> rises;      // by face, as an Outlet's; empty if there are none

  KOKKOS_FORCEINLINE_FUNCTION double with_rise(Count face, double u) const {
    return rises.size() > 0 ? u + rises(face) : u;
  }

  KOKKOS_INLINE_FUNCTION FaceCondition condition_on(Count face) const {
    FaceCondition condition = conditions(faces(face).patch);
    if (locals.size() > 0) {
      condition.outside += locals(face).outside;
      condition.flux += locals(face).flux;
      condition.convection = greater(condition.convection + locals(face).convection, 0);
      const double far = condition.outside + condition.kelvin_at_zero;
      if (const double radiance = locals(face).radiance; radiance != 0)
        condition.flux += condition.emission * (radiance - (far * far) * (far * far));
    }
    return condition;
  }
  // As its cell's host meets it.
  KOKKOS_INLINE_FUNCTION FaceCondition condition_at(Count face, double u) const {
    return condition_on(face).behind(sizes.size() > 0 ? sizes(face).resistance : 0, u);
  }

  KOKKOS_FORCEINLINE_FUNCTION Size size_of(int axis, const FaceShape& shape) const {
    return {2 * per_spacing[axis] * shape.per_near_width, per_spacing[axis] * shape.area};
  }
  KOKKOS_FORCEINLINE_FUNCTION Size size_of(Count face, Count cell) const {
    if (sizes.size() > 0) return sizes(face);
    const int side = faces(face).side;
    return medium.sizes.are_equal() ? size_of(axis_of(side), FaceShape{})
                                    : size_of(axis_of(side), medium.sizes.face(cell, side));
  }

  // What one face gives its cell.
  KOKKOS_FORCEINLINE_FUNCTION FaceFlux gain(Count face, Count cell, double at_node) const {
    const double u = with_rise(face, at_node);
    const FaceCondition condition = condition_at(face, u);
    const int axis = axis_of(faces(face).side);
    const Conductor own = medium.conductor(cell, axis);
    const auto [per_half_width, area, resistance] = size_of(face, cell);
    const FaceFlux flux = condition.through(condition.contact_with(own, per_half_width, u), u);
    return {flux.inflow * area, flux.slope * area};
  }

  KOKKOS_INLINE_FUNCTION FaceCondition::State state(Count face, Count cell, double u) const {
    const Size size = size_of(face, cell);
    return condition_on(face).state(medium.conductor(cell, axis_of(faces(face).side)),
                                    size.per_half_width, size.resistance, with_rise(face, u));
  }

  // The value where a regular cell's face meets its others, of those from `first` to `end`. Each
  // acts on what the last has left, which is exact for convection at a corner.
  NIJIMI_ROUTINE double corner_value(Count face, Count first, Count end, Count cell,
                                     double u) const {
    unsigned axes_taken = 1U << axis_of(faces(face).side);
    const Count own = face;
    u = state(face, cell, u).value;
    for (Count other = first; other < end && !conditions(faces(face).patch).is_dirichlet; ++other) {
      const unsigned axis = 1U << axis_of(faces(other).side);
      if ((axes_taken & axis) != 0) continue;
      axes_taken |= axis;
      u = state(other, cell, u).value;
      face = other;
      // A held value that varies is that of its face's middle, half a cell from the corner.
      if (conditions(faces(face).patch).is_dirichlet && locals.size() > 0 &&
          locals(face).outside != 0)
        u = state(own, cell, u).value;
    }
    return u;
  }

  // A face between equal cells without a table, as all are under temporal blocking.
  struct PlainFace {
    int patch;
    double contact, area;

    KOKKOS_FORCEINLINE_FUNCTION double gain(const FaceCondition& condition, double u) const {
      return condition.through(contact, u).inflow * area;
    }
  };
  KOKKOS_FORCEINLINE_FUNCTION PlainFace plain_face(int patch, int axis, Count cell) const {
    const auto [per_half_width, area, resistance] = size_of(axis, FaceShape{});
    return {patch, per_half_width * medium.conductivity(cell, axis), area};
  }

  KOKKOS_INLINE_FUNCTION double steepest(Count face, Count cell) const {
    const int axis = axis_of(faces(face).side);
    const auto [per_half_width, area, resistance] = size_of(face, cell);
    return conditions(faces(face).patch)
               .steepest(per_half_width * medium.conductivity(cell, axis)) *
           area;
  }
};

class Surface {
 public:
  // A face on the host.
  struct Site {
    Cell cell;
    int skin;  // in the CutPlan, or −1 for a regular cell's
    std::uint16_t patch;
    std::uint8_t side;
    std::uint8_t material;
    bool is_sure = true;
    bool is_whole_face = true;
  };

  Surface(const DiffusionCase& problem, const Medium& medium, const MaterialMap& material_map,
          double reference);

  const SurfaceFaces& on_device() const { return device_; }
  const std::vector<Site>& sites() const { return sites_; }
  Point place_of(const Site& site) const {
    return site.skin < 0 ? case_.grid.face_centre(site.cell, site.side) : skin_places_[site.skin];
  }

  void set_time(const TimeAverage& when);

  // By patch, with the values that are the same all over it.
  std::vector<FaceCondition> conditions_at(const TimeAverage& when) const;

  Array<double> new_face_values() const;

  // Adds the rate of inflow through each face, times a weight.
  template <class Real>
  void add_flows(const Field<const Real>& u, double weight, const Array<double>& by_face) const;

  // Over this rank's faces.
  std::vector<double> sum_by_patch(const Array<double>& by_face) const;

  // The rate of inflow through each patch, over all ranks. After them, that through all either way.
  template <class Real>
  std::vector<double> patch_flows(const Communicator& ranks, const Field<const Real>& u) const;

  struct FaceState : FaceCondition::State {
    double at_corner;
    double rise;
  };
  template <class Real>
  std::vector<FaceState> states(const Field<const Real>& u) const;

 private:
  using Part = double SurfaceFaces::Local::*;
  // A value that varies along a patch.
  struct LocalValue {
    FaceValues values;
    Array<Count> faces;
    Part part;
  };

  std::vector<Site> find_faces(const MaterialMap& material_map) const;
  std::vector<Site> find_faces(const MaterialMap& material_map, const Box& cells) const;
  std::vector<Rise> rises_by_face(const CutPlan& cuts) const;
  void set_sizes(const CutPlan& cuts);
  void add_locals(const CutPlan& cuts, int patch, const Value& value, Part part,
                  FaceValues::Reading reading);
  void add_outside(const CutPlan& cuts, int patch, const BoundaryCondition& boundary);
  void set_locals(LocalValue& local, const TimeAverage& when) const;

  const DiffusionCase& case_;
  double reference_;
  SurfaceFaces device_;
  std::vector<Site> sites_;
  std::vector<Point> skin_places_;
  LayerRises rises_;  // by face
  std::vector<LocalValue> changing_locals_;
  bool conditions_vary_ = false;
};

}  // namespace nijimi::diffusion
