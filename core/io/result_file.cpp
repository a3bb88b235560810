#include "io/result_file.hpp"

#include <cmath>
#include <mutex>

#include "base/error.hpp"
#include "io/cf.hpp"
#include "io/stored_layout.hpp"

namespace nijimi::io {
namespace {

constexpr int format_version = 1;

Hdf5File::Shape after(Count first, Hdf5File::Shape rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

void add_coordinate(Hdf5File& file, const Variable& variable) {
  const std::string& name = variable.name;
  file.add_array(name, variable.shape);
  file.set_attributes(name, variable.attributes);
  if (variable.shape.empty()) return file.write(name, {}, {}, std::array{variable.value_at(0)});
  if (variable.dimensions[0] == name)
    file.make_axis(name);
  else
    file.attach_axes(name, variable.dimensions);
  for (const Box& part : slabs({{0, 0, 0}, {static_cast<int>(variable.shape[0]), 1, 1}})) {
    std::vector<double> values;
    for (int n = part.lo[0]; n < part.hi[0]; ++n)
      values.push_back(variable.value_at ? variable.value_at(n) : NAN);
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

void write_structure(Hdf5File& file, const ResultLayout& layout) {
  const Variables variables = cf_variables(layout);
  file.set_format("result", format_version);
  file.set_attributes("/", variables.attributes);
  for (const Variable& coordinate : variables.coordinates) add_coordinate(file, coordinate);
  for (const Variable& field : variables.fields) {
    file.add_array(field.name, field.shape, storage_for(layout.is_single));
    file.set_attributes(field.name, field.attributes);
    file.mark_gaps(field.name);
    file.attach_axes(field.name, field.dimensions);
  }
  if (layout.grid.elevations) add_corners(file, layout.grid);
  add_picture_parts(file, layout);
}

}  // namespace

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
  times_ = {structure.start_of("time"), {1, 1, 1}, Storage::doubles};
  if (const auto count = static_cast<int>(layout.readings.size()); count > 0)
    readings_ = {structure.start_of(readings_name), {count, 1, 1}, Storage::doubles};
  if (layout.scene.needs_cell_regions())
    fields_[cell_regions] = {{structure.start_of(cell_regions), layout.grid.cells, Storage::bytes},
                             false};
  for (const ResultField& field : layout.fields)
    fields_[field.name] = {
        {structure.start_of(field.name), layout.cells_of(field).hi, storage_for(layout.is_single)},
        field.has_frames};
}

void ResultValues::write(const std::string& field, Count frame, const Box& box,
                         std::span<const double> values) {
  const auto& [array, has_frames] = fields_.at(field);
  array.frame(has_frames ? frame : 0).write(file_, box, values);
  // Left to itself, the system would keep most of a large result for the end.
  if (values.size_bytes() >= 1 << 22) file_.start_sync();
}

void ResultValues::write_readings(Count frame, std::span<const double> values) {
  readings_.frame(frame).write(file_, {{}, readings_.cells}, values);
}

void ResultValues::write_time(Count frame, double time) {
  times_.frame(frame).write(file_, Box::around({}), std::span(&time, 1));
}

void copy_frames(const Path& from, const Path& to, const ResultLayout& layout,
                 std::span<const double> times) {
  ResultValues target(to, layout);
  std::vector<double> values;
  const std::vector<std::string> names = field_names(from);
  const std::size_t columns = layout.readings.size();
  std::vector<double> readings = stored_readings(from, std::ssize(times));
  // Another release may have had others, or none.
  if (readings.size() != columns * times.size()) readings.assign(columns * times.size(), NAN);
  for (Count frame = 0; frame < std::ssize(times); ++frame) {
    for (const ResultField& field : layout.fields) {
      // A release may add a map, which is written at the end.
      if (!field.has_frames && (frame > 0 || std::ranges::count(names, field.name) == 0)) continue;
      const StoredField source(from, field.name, frame);
      for (const Box& slab : slabs(layout.cells_of(field))) {
        values.resize(slab.count());
        source.read(slab, values);
        target.write(field.name, frame, slab, values);
      }
    }
    target.write_readings(frame, std::span(readings).subspan(frame * columns, columns));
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

std::vector<double> stored_readings(const Path& path, Count frames) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  if (!file.has(readings_name)) return {};
  const Count columns = file.shape(readings_name).at(1);
  std::vector<double> values(frames * columns);
  file.read(readings_name, {0, 0}, {frames, columns}, values);
  return values;
}

std::vector<std::string> field_names(const Path& path) {
  std::vector<std::string> names = Hdf5File(path, Hdf5File::Mode::read).array_names();
  std::erase_if(names, is_coordinate_name);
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
