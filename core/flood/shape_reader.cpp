// Lines and polygons, as a case lists them or a file holds them.

#include "flood/reader.hpp"

namespace nijimi::flood {
namespace {

io::Shape listed_shape(const Entry& entry) {
  std::vector<Point> points;
  for (const Entry& item : entry.list()) {
    const auto pair = item.list();
    if (pair.size() != 2) item.refuse("each point is [x, y]");
    points.push_back({pair[0].number(), pair[1].number(), NAN});
  }
  if (Line(points).length() == 0) entry.refuse("needs two different points");
  return {{points}, false, {}};
}

}  // namespace

std::vector<io::Shape> FloodReader::shapes(const Entry& entry, const std::optional<Entry>& number) {
  io::LayerChoice choice{"", {}, problem.coordinate_system};
  if (number && number->is_table()) {
    number->allow_only({"attribute"});
    if (!entry.is_table()) number->refuse("an attribute needs a file");
    choice.attributes = {(*number)["attribute"].text()};
  }
  if (!entry.is_table()) return {listed_shape(entry)};

  const Entry file = entry["file"];
  if (entry["layer"]) choice.name = entry["layer"].text();
  const io::Path path = values.input(file);
  io::Layer layer = file.blame([&] { return io::read_layer(path, choice); });
  std::ranges::copy(layer.sidecars, std::back_inserter(problem.sidecar_files));
  std::array<Extremes, 2> bounds;
  for (const io::Shape& shape : layer.shapes) {
    for (const std::vector<Point>& points : shape.paths) {
      for (const Point& point : points) {
        if (!(std::abs(point[0]) + std::abs(point[1]) < 1e30))
          file.refuse(file.text() + " has a point that has no place in the terrain's coordinates");
        for (int axis = 0; axis < 2; ++axis) bounds[axis].add(point[axis]);
      }
    }
  }
  const double span = std::max(bounds[0].max - bounds[0].min, bounds[1].max - bounds[1].min);
  if (layer.is_in_degrees && span < std::min(problem.grid.spacing(0), 1.0))
    file.refuse(file.text() +
                " is in degrees, and the terrain has no coordinate system to convert it to");
  return std::move(layer.shapes);
}

Lines FloodReader::lines(const Entry& entry, const std::optional<Entry>& height) {
  if (entry.is_table()) entry.allow_only({"file", "layer"});
  Lines found;
  for (io::Shape& shape : shapes(entry, height)) {
    for (std::vector<Point>& points : shape.paths) {
      for (Point& point : points)
        point[2] = shape.attributes.empty() ? point[2] : shape.attributes[0];
      if (Line line(points); line.length() > 0) found.push_back(std::move(line));
    }
  }
  if (found.empty()) entry.refuse("needs two different points");
  return found;
}

}  // namespace nijimi::flood
