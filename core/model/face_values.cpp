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

void add_at_centres(const formula::Program& program, const Grid& grid,
                    const TimeAverage::Part& part, const Faces& faces,
                    const Array<double>& values) {
  for_each_costly_index(
      "nijimi::formula::face_centres", std::ssize(faces), KOKKOS_LAMBDA(Count n) {
        constexpr int most_pieces = 200'000;
        const Point at = grid.face_centre(faces(n).cell, faces(n).side);
        const formula::Extent extent{{at[0], at[1], at[2], part.period.from},
                                     {at[0], at[1], at[2], part.period.to}};
        values(n) += part.weight * formula::Quadrature(program, extent).mean(most_pieces).value;
      });
}

Lowest find_lowest(const Array<double>& values) {
  return reduce_indices<Lowest>(
      "nijimi::value::lowest", std::ssize(values),
      KOKKOS_LAMBDA(Count n, Lowest & lowest) { lowest.add(values(n), n); });
}

}  // namespace

FaceValues::FaceValues(const Case& problem, const Value& value, const std::vector<Face>& faces,
                       const Box& block, int averaged_side)
    : grid_(problem.grid),
      value_(value),
      values_(zeroed_array<double>("nijimi::value::on_faces", std::ssize(faces))) {
  if (value.by_cell) {
    std::vector<double> values;
    for (const auto& [cell, side] : faces) {
      const Cell beyond = grid_.wrapped(across(cell, side));
      values.push_back(value.at(grid_, grid_.box().contains(beyond) ? beyond : cell,
                                grid_.face_centre(cell, side), 0));
    }
    copy_to_device(values_, values);
    return;
  }
  faces_ = to_device("nijimi::value::faces", faces);
  if (averaged_side == no_side) {
    at_centres_.emplace(*value.formula);
    return;
  }
  const CellMeans::Reach reach{layer_at(grid_.box(), averaged_side), averaged_side};
  means_.emplace(problem, value, reach, block);
}

const Array<double>& FaceValues::over(const TimeAverage& when) {
  if (value_.by_cell) return values_;
  fill(values_, 0.0);
  if (means_)
    means_->visit_terms(when, [&](const TermMeans& term) { add_face_term(term, faces_, values_); });
  for (const TimeAverage::Part& part : when.parts) {
    if (at_centres_) add_at_centres(at_centres_->program, grid_, part, faces_, values_);
  }

  if (const Lowest lowest = find_lowest(values_); lowest.is_below(value_.floor.least)) {
    const Face face = to_host(faces_)[lowest.position];
    value_.answer_for(pick(values_, {lowest.position})[0], grid_, face.cell,
                      grid_.face_centre(face.cell, face.side), when.whole());
  }
  return values_;
}

}  // namespace nijimi
