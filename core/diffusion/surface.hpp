#pragma once

#include "diffusion/exterior.hpp"
#include "diffusion/medium.hpp"

namespace nijimi::diffusion {

// A patch is a side, or side_count plus the index of a region's material.
constexpr int patch_at(int side, int material_beyond, int material_count) {
  return material_beyond == material_count ? side : side_count + material_beyond;
}

// The faces where solved cells meet a side, or a held or ambient region, grouped by cell.
struct SurfaceFaces {
  struct Face {
    std::uint16_t patch;
    std::uint8_t side;
  };
  struct Local {
    double outside;
    double flux;
  };

  Medium medium;
  Point per_spacing{};
  Array<Count> cells;
  Array<Count> first_face;  // by position in `cells`, and one more
  Array<Face> faces;
  Array<FaceLaw> laws;  // by patch, with the values that are the same all over it
  Array<Local> locals;  // by face, the values that are not; empty if there are none

  KOKKOS_INLINE_FUNCTION FaceLaw law_at(Count face) const {
    FaceLaw law = laws(faces(face).patch);
    if (locals.size() > 0) {
      law.outside += locals(face).outside;
      law.flux += locals(face).flux;
    }
    return law;
  }

  // What one face gives its cell, per volume.
  KOKKOS_INLINE_FUNCTION FaceFlux gain(Count face, Count cell, double u) const {
    return gain(law_at(face), axis_of(faces(face).side), cell, u);
  }
  KOKKOS_INLINE_FUNCTION FaceFlux gain(const FaceLaw& law, int axis, Count cell, double u) const {
    double conductivity = medium.conductivity(cell, axis);
    const Substance& own = medium.substance(cell);
    if (own.table_rows > 0 && law.is_held) {
      conductivity =
          (conductivity + look_up(&medium.tables(own.table_first), own.table_rows, law.outside)) /
          2;
    }
    const FaceFlux flux = law.through(2 * conductivity * per_spacing[axis], u);
    return {flux.inflow * per_spacing[axis], flux.slope * per_spacing[axis]};
  }

  KOKKOS_INLINE_FUNCTION double steepest(Count face, Count cell) const {
    const int axis = axis_of(faces(face).side);
    const double contact = 2 * medium.conductivity(cell, axis) * per_spacing[axis];
    return laws(faces(face).patch).steepest(contact) * per_spacing[axis];
  }
};

class Surface {
 public:
  Surface(const DiffusionCase& problem, const Medium& medium, const Painting& painting);

  const SurfaceFaces& on_device() const { return device_; }
  void set_time(double time);

  // By patch, with the values that are the same all over it.
  std::vector<FaceLaw> laws_at(double time) const;

  // The rate of inflow through each patch, over all ranks.
  template <class Real>
  std::vector<double> patch_flows(const Field<Real>& u) const;

 private:
  struct Place {
    Cell cell;
    int side;
    int patch;
  };

  const Exterior* exterior_of(int patch) const;
  std::vector<Place> find_faces(const Painting& painting) const;

  void sample_locals(double time);

  const DiffusionCase& case_;
  SurfaceFaces device_;
  std::vector<Place> places_;  // by face; kept only if they must be sampled again
  bool laws_vary_ = false;
};

}  // namespace nijimi::diffusion
