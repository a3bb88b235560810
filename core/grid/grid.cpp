#include "grid/grid.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace nijimi {
namespace {

double index_at(const Geometry& grid, int axis, double coordinate) {
  if (!grid.is_graded(axis)) return (coordinate - grid.origin[axis]) / grid.spacing(axis);
  const double* first = grid.faces[axis];
  const auto cell = static_cast<int>(
      std::upper_bound(first + 1, first + grid.cells[axis], coordinate) - first - 1);
  return cell + (coordinate - first[cell]) / grid.width(axis, cell);
}

}  // namespace

void Grid::set_faces(int axis, std::vector<double> coordinates) {
  const auto is_out_of_order = [](double low, double high) { return !(low < high); };
  if (coordinates.size() < 2 || !std::isfinite(coordinates.back() - coordinates.front()) ||
      std::ranges::adjacent_find(coordinates, is_out_of_order) != coordinates.end()) {
    throw InputError("the faces along " + axis_name(axis) +
                     " must be two or more numbers that increase");
  }
  dimensions = std::max(dimensions, axis + 1);
  cells[axis] = static_cast<int>(coordinates.size() - 1);
  origin[axis] = coordinates.front();
  size[axis] = coordinates.back() - coordinates.front();
  own_faces_[axis] = std::make_shared<const std::vector<double>>(std::move(coordinates));
  faces[axis] = own_faces_[axis]->data();
  narrowest_[axis] = 0;
  for (int index = 1; index < cells[axis]; ++index) {
    if (width(axis, index) < width(axis, narrowest_[axis])) narrowest_[axis] = index;
  }
}

std::vector<double> Grid::faces_along(int axis) const {
  std::vector<double> all;
  for (int face = 0; face <= cells[axis]; ++face) all.push_back(coordinate(axis, face));
  return all;
}

Grid Grid::subdivided(int parts) const {
  Grid finer = *this;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (Count{cells[axis]} * parts > most_cells_per_axis)
      throw InputError("a grid finer than " + describe_cells() + " would have too many cells");
    finer.cells[axis] *= parts;
    if (!is_graded(axis)) continue;
    std::vector<double> all;
    for (int face = 0; face <= finer.cells[axis]; ++face)
      all.push_back(coordinate(axis, static_cast<double>(face) / parts));
    finer.set_faces(axis, std::move(all));
  }
  return finer;
}

Point Grid::in_cells(const Point& point) const {
  Point place{0.5, 0.5, 0.5};
  for (int axis = 0; axis < dimensions; ++axis) {
    const double index = std::clamp<double>(index_at(*this, axis, point[axis]), 0, cells[axis]);
    place[axis] = std::abs(index - std::round(index)) < 1e-7 ? std::round(index) : index;
  }
  return place;
}

std::vector<double> Grid::centres_along(int axis) const {
  std::vector<double> all(cells[axis]);
  for (int n = 0; n < cells[axis]; ++n) all[n] = coordinate(axis, n + 0.5);
  return all;
}

double Grid::level_at(double ground, double height) const {
  return index_at(*this, vertical(), (height - ground) / (1 - ground / lid()));
}

Box Grid::cells_touching(const Point& point) const {
  Box touching;
  const Point place = in_cells(point);
  for (int axis = 0; axis < 3; ++axis) {
    touching = touching.with_range(axis, static_cast<int>(std::ceil(place[axis])) - 1,
                                   static_cast<int>(place[axis]) + 1);
  }
  return touching.clipped(box());
}

bool Grid::holds(const Point& point) const {
  for (int axis = 0; axis < dimensions; ++axis) {
    if (std::abs((point[axis] - origin[axis]) / size[axis] - 0.5) > 0.5 + 1e-9) return false;
  }
  return true;
}

Box Grid::cells_between(const Point& min, const Point& max) const {
  const Point from = in_cells(min);
  const Point to = in_cells(max);
  Box between;
  for (int axis = 0; axis < 3; ++axis) {
    between = between.with_range(axis, static_cast<int>(std::ceil(from[axis] - 0.5 - 1e-9)),
                                 static_cast<int>(std::floor(to[axis] + 0.5 + 1e-9)));
  }
  return between;
}

std::string Grid::describe(const Point& point) const {
  std::string words;
  for (int axis = 0; axis < dimensions; ++axis) {
    // A map's coordinates have six digits before the point.
    words += fmt::format("{}{} = {:.{}g}", axis > 0 ? ", " : "", axis_name(axis), point[axis],
                         std::abs(point[axis]) < 1e5 ? 6 : 9);
  }
  return words;
}

std::string Grid::describe_cells() const {
  std::string words = std::to_string(cells[0]);
  for (int axis = 1; axis < dimensions; ++axis) words += "x" + std::to_string(cells[axis]);
  return words;
}

}  // namespace nijimi
