#include "io/result_file.hpp"

#include <cmath>
#include <mutex>

#include "base/error.hpp"

namespace nijimi::io {
namespace {

constexpr int format_version = 1;

Hdf5File::Shape after(Count first, Hdf5File::Shape rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

template <class ValueAt>
void add_coordinate(Hdf5File& file, const std::string& name, const std::string& units, Count length,
                    const ValueAt& value_at) {
  file.add_array(name, {length});
  file.make_axis(name);
  file.set_text(name, "units", units);
  for (const Box& part : slabs({{0, 0, 0}, {static_cast<int>(length), 1, 1}})) {
    std::vector<double> values;
    for (int n = part.lo[0]; n < part.hi[0]; ++n) values.push_back(value_at(n));
    file.write(name, {part.lo[0]}, {part.count()}, values);
  }
}

void add_corners(Hdf5File& file, const Grid& grid) {
  const Cell counts = corner_counts(grid);
  const bool has_y = grid.dimensions == 3;
  file.add_array(corners_name, {counts[2], counts[1], counts[0], 3});
  for (const Box& slab : slabs({{}, counts})) {
    std::vector<double> points;
    visit_cells(slab, [&](const Cell& corner) {
      double ground = 0;
      visit_cells({{-1, -1, 0}, {1, 1, 1}}, [&](const Cell& step) {
        ground += grid.elevation(std::clamp(corner[0] + step[0], 0, counts[0] - 2),
                                 std::clamp(corner[1] + step[1], 0, counts[1] - 2)) /
                  4;
      });
      points.insert(points.end(),
                    {grid.coordinate(0, corner[0]),
                     has_y ? grid.coordinate(1, corner[1]) : corner[1] * grid.spacing(0),
                     grid.height(ground, corner[2])});
    });
    file.write(corners_name, {slab.lo[2], slab.lo[1], slab.lo[0], 0},
               {slab.extent(2), slab.extent(1), slab.extent(0), 3}, points);
  }
}

Box whole_of(const ResultField& field, const Grid& grid) {
  return field.is_on_ground ? grid.ground_of(grid.box()) : grid.box();
}

void add_field(Hdf5File& file, const ResultLayout& layout, const ResultField& field) {
  const Grid& grid = layout.grid;
  const int dimensions = grid.dimensions - (field.is_on_ground ? 1 : 0);
  const auto shape = file_order(grid.cells, dimensions);
  file.add_array(field.name, field.has_frames ? after(layout.frames, shape) : shape,
                 layout.is_single);
  if (!field.units.empty()) file.set_text(field.name, "units", field.units);
  if (field.is_on_ground)
    file.set_text(field.name, "place", "ground");
  else if (grid.has_height && field.name != "height")
    file.set_text(field.name, "coordinates", "height");
  std::vector<std::string> axes(field.has_frames ? 1 : 0, "time");
  for (int axis = dimensions - 1; axis >= 0; --axis) axes.push_back(grid.axis_name(axis));
  file.attach_axes(field.name, axes);
}

void write_structure(Hdf5File& file, const ResultLayout& layout) {
  const Grid& grid = layout.grid;
  file.set_format("result", format_version);
  file.set_text("/", "case", layout.case_text);
  file.set_text("/", "field", layout.fields[0].name);
  if (!layout.coordinate_system.empty()) file.set_text("/", "crs_wkt", layout.coordinate_system);
  if (grid.coordinates != Coordinates::cartesian) {
    file.set_text("/", "geometry",
                  grid.coordinates == Coordinates::cylindrical ? "cylindrical" : "spherical");
  }
  add_coordinate(file, "time", "s", layout.frames, [](int) { return NAN; });
  for (int axis = grid.dimensions - 1; axis >= 0; --axis) {
    add_coordinate(file, grid.axis_name(axis), "m", grid.cells[axis],
                   [&](int n) { return grid.coordinate(axis, n + 0.5); });
    if (!grid.is_graded()) continue;
    add_coordinate(file, faces_name(grid.axis_name(axis)), "m", grid.cells[axis] + 1,
                   [&](int n) { return grid.coordinate(axis, n); });
  }
  for (const ResultField& field : layout.fields) add_field(file, layout, field);
  if (grid.elevations) add_corners(file, grid);
}

}  // namespace

std::string faces_name(const std::string& axis) { return axis + "_faces"; }

Cell corner_counts(const Grid& grid) {
  const auto [x, y, z] = grid.cells;
  return grid.has_height && grid.dimensions == 2 ? Cell{x + 1, 2, y + 1}
                                                 : Cell{x + 1, y + 1, z + 1};
}

bool is_result_name(const Path& path) {
  const std::string extension = extension_of(path);
  return extension == ".h5" || extension == ".hdf5" || extension == ".nc";
}

bool is_result(const Path& path) {
  return is_result_name(path) && File(path, File::Mode::read).contents().starts_with("\x89HDF") &&
         Hdf5File(path, Hdf5File::Mode::read).has_format("result");
}

void create_result_file(const Path& path, const ResultLayout& layout,
                        const std::function<void(Hdf5File&)>& annotate) {
  Hdf5File file(path, Hdf5File::Mode::create);
  write_structure(file, layout);
  annotate(file);
  file.close();
  File(path, File::Mode::update).reserve_disk_space();
}

ResultValues::ResultValues(const Path& path, const ResultLayout& layout)
    : file_(path, File::Mode::update) {
  const Hdf5File structure(path, Hdf5File::Mode::read);
  times_ = {structure.start_of("time"), {1, 1, 1}, false};
  for (const ResultField& field : layout.fields)
    fields_[field.name] = {
        {structure.start_of(field.name), whole_of(field, layout.grid).hi, layout.is_single},
        field.has_frames};
}

void ResultValues::write(const std::string& field, Count frame, const Box& box,
                         std::span<const double> values) {
  const auto& [array, has_frames] = fields_.at(field);
  array.frame(has_frames ? frame : 0).write(file_, box, values);
  // Left to itself, the system would keep most of a large result for the end.
  if (values.size_bytes() >= 1 << 22) file_.start_sync();
}

void ResultValues::write_time(Count frame, double time) {
  times_.frame(frame).write(file_, Box::around({}), std::span(&time, 1));
}

void copy_frames(const Path& from, const Path& to, const ResultLayout& layout,
                 std::span<const double> times) {
  ResultValues target(to, layout);
  std::vector<double> values;
  const std::vector<std::string> names = field_names(from);
  for (Count frame = 0; frame < std::ssize(times); ++frame) {
    for (const ResultField& field : layout.fields) {
      // A release may add a map, which is written at the end.
      if (!field.has_frames && (frame > 0 || std::ranges::count(names, field.name) == 0)) continue;
      const StoredField source(from, field.name, frame);
      for (const Box& slab : slabs(whole_of(field, layout.grid))) {
        values.resize(slab.count());
        source.read(slab, values);
        target.write(field.name, frame, slab, values);
      }
    }
    target.write_time(frame, times[frame]);
  }
}

std::vector<double> frame_times(const Path& path) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  file.require_format("result", format_version);
  std::vector<double> times(file.shape("time").at(0));
  file.read("time", {0}, {std::ssize(times)}, times);
  times.erase(std::find_if(times.begin(), times.end(), [](double t) { return std::isnan(t); }),
              times.end());
  return times;
}

std::vector<std::string> field_names(const Path& path) {
  std::vector<std::string> names = Hdf5File(path, Hdf5File::Mode::read).array_names();
  std::erase_if(names, [](const std::string& name) {
    return name == "time" || name.ends_with("_faces") || std::ranges::count(axis_names, name) > 0;
  });
  return names;
}

StoredField::StoredField(const Path& path, std::string name, Count frame)
    : file_(path, Hdf5File::Mode::read), name_(std::move(name)) {
  auto shape = file_.shape(file_.text("/", "field"));
  if (shape.size() > 2 && file_.has_attribute(name_, "place")) shape.erase(shape.begin() + 1);
  dimensions = std::clamp(static_cast<int>(shape.size()) - 1, 0, 3);
  std::copy_n(shape.rbegin(), dimensions, cells.begin());
  if (file_.shape(name_).size() == shape.size()) frame_ = frame;
  if (file_.has_attribute(name_, "units")) unit = file_.text(name_, "units");
  read_place();
}

void StoredField::read_place() {
  place = {{},
           {},
           dimensions,
           file_.has_attribute("/", "crs_wkt") ? file_.text("/", "crs_wkt") : "",
           ""};
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::string name(axis_names[axis == 1 && !file_.has("y") ? 2 : axis]);
    const auto centre = [&](Count index) {
      double value = 0;
      file_.read(name, {index}, {1}, std::span(&value, 1));
      return value;
    };
    place->spacing[axis] = (centre(cells[axis] - 1) - centre(0)) / std::max(cells[axis] - 1, 1);
    place->origin[axis] = centre(0) - place->spacing[axis] / 2;
    if (!file_.has(faces_name(name))) continue;
    std::vector<double>& faces = place->faces[axis];
    faces.resize(cells[axis] + 1);
    file_.read(faces_name(name), {0}, {std::ssize(faces)}, faces);
    place->origin[axis] = faces.front();
    place->spacing[axis] = (faces.back() - faces.front()) / cells[axis];
  }
}

void StoredField::read(const Box& box, std::span<double> values) const {
  const auto start = file_order(box.lo, dimensions);
  const auto shape = file_shape(box, dimensions);
  file_.read(name_, frame_ ? after(*frame_, start) : start, frame_ ? after(1, shape) : shape,
             values);
}

double StoredField::stored(const Cell& cell) {
  auto& [box, values] = loaded_.own();
  if (!box.contains(cell)) {
    constexpr int run = 4096;
    box = Box::around(cell).with_range(0, cell[0], std::min(cell[0] + run, cells[0]));
    values.resize(box.count());
    static std::mutex in_hdf5;
    const std::lock_guard lock(in_hdf5);
    read(box, values);
  }
  return values[box.position(cell)];
}

std::shared_ptr<Raster> open_last_frame(const Path& path,
                                        const std::optional<std::string>& quantity) {
  const Count frames = std::ssize(frame_times(path));
  if (frames == 0) throw InputError(path.string() + " has no whole frame");
  const auto names = field_names(path);
  const std::string main = Hdf5File(path, Hdf5File::Mode::read).text("/", "field");
  // Fields beside diffusion's u only describe it.
  const bool is_chosen = quantity && names.size() > 1 && main != "u";
  if (is_chosen && std::ranges::count(names, *quantity) == 0)
    throw InputError(path.string() + " has several fields, but no field for this key");
  return std::make_shared<StoredField>(path, is_chosen ? *quantity : main, frames - 1);
}

}  // namespace nijimi::io
