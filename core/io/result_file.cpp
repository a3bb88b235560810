#include "io/result_file.hpp"

#include <cmath>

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
  file.set_text(name, "units", units);
  for (const Box& part : slabs({{0, 0, 0}, {static_cast<int>(length), 1, 1}})) {
    std::vector<double> values;
    for (int n = part.lo[0]; n < part.hi[0]; ++n) values.push_back(value_at(n));
    file.write(name, {part.lo[0]}, {part.count()}, values);
  }
}

void write_structure(const Path& path, const ResultLayout& layout) {
  const Grid& grid = layout.grid;
  Hdf5File file(path, Hdf5File::Mode::create);
  file.set_format("result", format_version);
  file.set_text("/", "case", layout.case_text);
  file.set_text("/", "field", layout.fields[0].name);
  if (!layout.coordinate_system.empty()) file.set_text("/", "crs_wkt", layout.coordinate_system);
  add_coordinate(file, "time", "s", layout.frames, [](int) { return NAN; });
  std::vector<std::string> axes{"time"};
  for (int axis = grid.dimensions - 1; axis >= 0; --axis) {
    add_coordinate(file, axes.emplace_back(axis_names[axis]), "m", grid.cells[axis],
                   [&](int n) { return grid.coordinate(axis, n + 0.5); });
  }
  const auto shape = file_order(grid.cells, grid.dimensions);
  for (const ResultField& field : layout.fields) {
    file.add_array(field.name, field.has_frames ? after(layout.frames, shape) : shape,
                   layout.is_single);
    if (!field.units.empty()) file.set_text(field.name, "units", field.units);
    file.attach_axes(field.name, {axes.begin() + (field.has_frames ? 0 : 1), axes.end()});
  }
  file.close();
}

class LastFrame : public Raster {
 public:
  LastFrame(const Path& path, const std::optional<std::string>& quantity)
      : frame_(std::ssize(frame_times(path)) - 1),
        file_(path, Hdf5File::Mode::read),
        field_(file_.text("/", "field")) {
    if (frame_ < 0) throw InputError(path.string() + " has no whole frame");
    const auto shape = file_.shape(field_);
    dimensions = std::clamp(static_cast<int>(shape.size()) - 1, 0, 3);
    std::copy_n(shape.rbegin(), dimensions, cells.begin());

    const bool is_flood = field_ == "depth";
    has_gaps = is_flood;
    if (is_flood && quantity) {
      if (quantity->empty())
        throw InputError(path.string() + " is a flood's result, which has no field for this key");
      field_ = *quantity;
    }
    has_frames_ = file_.shape(field_).size() == shape.size();
  }

  double at(const Cell& cell) override {
    if (!loaded_.contains(cell)) {
      constexpr int run = 4096;
      loaded_ = Box::around(cell).with_range(0, cell[0], std::min(cell[0] + run, cells[0]));
      values_.resize(loaded_.count());
      const auto start = file_order(cell, dimensions);
      const auto shape = file_shape(loaded_, dimensions);
      file_.read(field_, has_frames_ ? after(frame_, start) : start,
                 has_frames_ ? after(1, shape) : shape, values_);
    }
    return values_[loaded_.position(cell)];
  }

 private:
  Count frame_;
  Hdf5File file_;
  std::string field_;
  bool has_frames_ = true;
  Box loaded_;
  std::vector<double> values_;
};

}  // namespace

bool is_result_name(const Path& path) {
  const std::string extension = extension_of(path);
  return extension == ".h5" || extension == ".hdf5" || extension == ".nc";
}

void create_result_file(const Path& path, const ResultLayout& layout) {
  const AsideGuard guard(path);
  write_structure(aside(path), layout);
  File(aside(path), File::Mode::update).reserve_disk_space();
  put_in_place(path);
}

void write_field_part(Hdf5File& file, const ResultLayout& layout, int field, Count frame,
                      const Box& box, std::span<const double> values) {
  const ResultField& target = layout.fields[field];
  const auto start = file_order(box.lo, layout.grid.dimensions);
  const auto shape = file_shape(box, layout.grid.dimensions);
  file.write(target.name, target.has_frames ? after(frame, start) : start,
             target.has_frames ? after(1, shape) : shape, values);
}

void write_frame_time(Hdf5File& file, Count frame, double time) {
  file.write("time", {frame}, {1}, std::span(&time, 1));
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

std::shared_ptr<Raster> open_last_frame(const Path& path,
                                        const std::optional<std::string>& quantity) {
  return std::make_shared<LastFrame>(path, quantity);
}

}  // namespace nijimi::io
