#include "model/face_values.hpp"

#include "formula/quadrature.hpp"

namespace nijimi {
namespace {

using Faces = Array<FaceValues::Face>;

void add_face_term(const TermMeans& term, const Faces& faces, const Array<double>& values) {
  for_each_index(
      "nijimi::formula::add_face_term", std::ssize(faces), KOKKOS_LAMBDA(Count n) {
        const Cell& cell = faces(n).cell;
        if (term.support.contains(cell)) values(n) += term(cell[0], cell[1], cell[2]);
      });
}

void add_face_by_face(const formula::Program& program, const Geometry& grid, bool is_mean,
                      const TimeAverage::Part& part, const Faces& faces,
                      const Array<FaceValues::Spot>& spots, const Array<double>& values) {
  for_each_costly_index(
      "nijimi::formula::face_by_face", std::ssize(faces), KOKKOS_LAMBDA(Count n) {
        constexpr int most_pieces = 200'000;
        const auto [cell, side] = faces(n);
        const bool is_inside = spots.size() > 0 && spots(n).is_inside;
        const Point at = is_inside ? spots(n).at : grid.face_centre(cell, side);
        formula::Extent extent = extent_of(grid, Box::around(cell), side, part.period);
        for (int axis = 0; axis < 3 && (is_inside || !is_mean); ++axis)
          extent.lo[axis] = extent.hi[axis] = at[axis];
        values(n) += part.weight * formula::Quadrature(program, extent).mean(most_pieces).value;
      });
}

Lowest find_lowest(const Array<double>& values) {
  return reduce_indices<Lowest>(
      "nijimi::value::lowest", std::ssize(values),
      KOKKOS_LAMBDA(Count n, Lowest & lowest) { lowest.add(values(n), n); });
}

}  // namespace

FaceValues::FaceValues(const Case& problem, Value value, const std::vector<Face>& faces,
                       const Box& block, Reading reading, int grid_side,
                       const std::vector<Spot>& spots)
    : grid_(problem.grid),
      geometry_(grid_),
      value_(std::move(value)),
      reading_(reading),
      values_(zeroed_array<double>("nijimi::value::on_faces", std::ssize(faces))) {
  if (value_.by_cell) {
    std::vector<double> values;
    for (const auto& [cell, side] : faces) {
      const Cell beyond = grid_.wrapped(across(cell, side));
      values.push_back(value_.at(grid_, grid_.box().contains(beyond) ? beyond : cell,
                                 grid_.face_centre(cell, side), 0));
    }
    copy_to_device(values_, values);
    return;
  }
  faces_ = to_device("nijimi::value::faces", faces);
  spots_ = to_device("nijimi::value::spots", spots);
  if (reading == Reading::at_centre || grid_side == no_side) {
    face_by_face_.emplace(*value_.formula);
    return;
  }
  const CellMeans::Reach reach{layer_at(grid_.box(), grid_side), grid_side};
  means_.emplace(problem, value_, reach, block);
}

const Array<double>& FaceValues::over(const TimeAverage& when) {
  if (value_.by_cell) return values_;
  fill(values_, 0.0);
  if (means_)
    means_->visit_terms(when, [&](const TermMeans& term) { add_face_term(term, faces_, values_); });
  for (const TimeAverage::Part& part : when.parts) {
    if (face_by_face_)
      add_face_by_face(face_by_face_->program, geometry_.geometry, reading_ == Reading::mean, part,
                       faces_, spots_, values_);
  }

  if (const Lowest lowest = find_lowest(values_); lowest.is_below(value_.floor.least)) {
    const Face face = to_host(faces_)[lowest.position];
    value_.answer_for(pick(values_, {lowest.position})[0], grid_, face.cell,
                      grid_.face_centre(face.cell, face.side), when.whole());
  }
  return values_;
}

}  // namespace nijimi
