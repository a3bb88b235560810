#pragma once

#include "base/inline.hpp"
#include "grid/face_shape.hpp"
#include "grid/layout.hpp"
#include "parallel/kokkos.hpp"

namespace nijimi {

// Out of line, and out of a kernel's arguments, so that equal cells pay only for a test.
struct GradedCells {
  // A layer of cells across one axis, beside the mean cell's. It has any girth of that axis.
  struct Layer {
    double thickness;
    double per_width;
    double lower_area, per_lower_distance;
  };

  Layout layout;
  std::array<const Layer*, 3> layers;  // from the first that is stored, and one more

  NIJIMI_ROUTINE FaceShape face(Count cell, int side) const {
    const auto own = layers_of(cell);
    const int axis = axis_of(side);
    const Layer& at_face = own[axis][side % 2];
    return {own[(axis + 1) % 3]->thickness * own[(axis + 2) % 3]->thickness * at_face.lower_area,
            own[axis]->per_width, own[axis][direction_of(side)].per_width,
            at_face.per_lower_distance};
  }
  NIJIMI_ROUTINE double volume(Count cell) const {
    const auto own = layers_of(cell);
    return own[0]->thickness * own[1]->thickness * own[2]->thickness;
  }

 private:
  constexpr std::array<const Layer*, 3> layers_of(Count cell) const {
    const Count place = cell - layout.offset(layout.stored.lo);
    const Count k = place / layout.stride[2];
    const Count in_plane = place - k * layout.stride[2];
    const Count j = in_plane / layout.stride[1];
    return {layers[0] + (in_plane - j * layout.stride[1]), layers[1] + j, layers[2] + k};
  }
};

// The relative sizes of a block's cells and faces, by offset, for kernels.
class CellSizes {
 public:
  CellSizes(const Geometry& grid, const Layout& layout) {
    if (grid.has_equal_cells()) return;
    std::vector<GradedCells::Layer> layers;
    std::array<std::size_t, 3> first{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = layers.size() + 1;
      const double spacing = grid.spacing(axis);
      for (int n = layout.stored.lo[axis] - 1; n <= layout.stored.hi[axis]; ++n) {
        const auto girth = [&](int last) {
          return axis == 0 ? grid.girth_between_faces(n, last) : 1;
        };
        layers.push_back({grid.width(axis, n) / spacing * girth(n + 1),
                          spacing / grid.width(axis, n), girth(n),
                          spacing / grid.distance(shifted({}, axis, n), 2 * axis)});
      }
    }
    layers_ = to_device("nijimi::grid::layers", layers);
    const GradedCells::Layer* all = layers_.data();
    graded_ = to_device(
        "nijimi::grid::geometry",
        std::vector{GradedCells{layout, {all + first[0], all + first[1], all + first[2]}}});
  }

  KOKKOS_FORCEINLINE_FUNCTION bool are_equal() const { return graded_.data() == nullptr; }

  KOKKOS_FORCEINLINE_FUNCTION FaceShape face(Count cell, int side) const {
    return are_equal() ? FaceShape{} : graded_(0).face(cell, side);
  }
  KOKKOS_FORCEINLINE_FUNCTION double volume(Count cell) const {
    return are_equal() ? 1 : graded_(0).volume(cell);
  }

 private:
  Array<const GradedCells::Layer> layers_;
  Array<const GradedCells> graded_;
};

}  // namespace nijimi
