#include "case/common_reader.hpp"

#include <fmt/format.h>

#include "io/result_file.hpp"

namespace nijimi {
namespace {

void read_cells(const Entry& entry, Grid& grid) {
  const auto counts = entry && !entry.is_list() ? std::vector{entry} : entry.list();
  if (counts.empty() || counts.size() > 3) entry.refuse("takes one, two or three numbers");
  grid.dimensions = static_cast<int>(counts.size());
  double total = 1;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double count = counts[axis].whole_number();
    if (count < 1 || count > Grid::most_cells_per_axis) {
      entry.refuse(fmt::format("must be from 1 to {} along each axis", Grid::most_cells_per_axis));
    }
    grid.cells[axis] = static_cast<int>(count);
    total *= count;
  }
  if (total > static_cast<double>(Grid::most_cells)) {
    entry.refuse(fmt::format("a grid has at most {} cells", Grid::most_cells));
  }
}

// A name, or { file = ..., field = ..., z = ... }
Image read_image(const Entry& entry, const ValueReader& values, const Grid& grid) {
  const Entry file = entry.is_table() ? entry["file"] : entry;
  Image image{values.path(file), entry.origin()};
  const std::string extension = io::extension_of(image.file);
  if (extension != ".png" && extension != ".gif") file.refuse("must end in .png or .gif");
  if (!entry.is_table()) return image;
  entry.allow_only({"file", "field", "x", "y", "z"});
  entry.allow_one_of({"x", "y", "z"});
  if (entry["field"]) image.field = entry["field"].text();
  for (int axis = 0; axis < 3; ++axis) {
    const Entry at = entry[std::string(axis_names[axis])];
    if (!at) continue;
    if (grid.dimensions < 3) at.refuse("chooses a slice, which needs a 3-D grid");
    Point place = grid.origin;
    place[axis] = at.number();
    if (!grid.holds(place)) at.refuse("is outside the grid");
    image.slice = {axis, at.number()};
  }
  return image;
}

}  // namespace

void read_grid(const Entry& entry, bool has_cells, const ValueReader& values, Grid& grid,
               bool has_size) {
  const Grid given = grid;
  if (entry["cells"] || !has_cells) read_cells(entry["cells"], grid);
  if (has_cells && (has_size ? grid.dimensions != given.dimensions : grid.cells != given.cells))
    entry["cells"].refuse("the file that gives the grid has " + given.describe_cells());
  const Point size = has_size && !entry["size"] ? grid.size : values.point(entry["size"]);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (size[axis] < 1e-30 || size[axis] > 1e30)
      entry["size"].refuse("must be from 1e-30 to 1e30 metres");
    grid.size[axis] = size[axis];
  }
  if (entry["origin"]) grid.origin = values.point(entry["origin"]);
}

void read_graded_axis(const Entry& entry, int axis, bool has_cells, Grid& grid) {
  const Entry list = entry[grid.axis_name(axis)];
  const Grid given = grid;
  std::vector<double> faces;
  for (const Entry& face : list.list()) faces.push_back(face.number());
  list.blame([&] { grid.set_faces(axis, std::move(faces)); });
  if (!has_cells) return;
  if (axis >= given.dimensions) list.refuse(fmt::format("the grid is {}-D", given.dimensions));
  const auto differs = [&](double a, double b) { return std::abs(a - b) > 1e-9 * grid.size[axis]; };
  if (grid.cells != given.cells || differs(grid.size[axis], given.size[axis]) ||
      (entry["origin"] && differs(grid.origin[axis], given.origin[axis]))) {
    list.refuse(fmt::format("makes {} cells from {} to {}, unlike cells, size and origin",
                            grid.cells[axis], brief(grid.origin[axis]),
                            brief(grid.origin[axis] + grid.size[axis])));
  }
}

Time read_time(const Entry& entry) {
  entry.allow_only({"start", "end", "step", "scheme"});
  Time time{entry["end"].positive(), std::nullopt, entry["step"].origin(), Scheme::automatic};
  if (entry["step"]) time.step = entry["step"].positive();
  const std::string scheme =
      entry["scheme"] ? entry["scheme"].choice({"auto", "explicit", "implicit"}) : "auto";
  if (scheme != "auto")
    time.scheme = scheme == "explicit" ? Scheme::explicit_steps : Scheme::implicit_steps;
  return time;
}

void read_output(const Entry& entry, const ValueReader& values, Case& problem) {
  Output& output = problem.output;
  if (const Entry file = entry["file"]) {
    output.file = values.path(file);
    if (!io::is_result_name(output.file)) file.refuse("must end in .h5, .hdf5 or .nc");
  }
  if (const Entry images = entry["image"]) {
    for (const Entry& image : images.is_list() ? images.list() : std::vector{images})
      output.images.push_back(read_image(image, values, problem.grid));
  }
  if (entry["maps"]) output.maps = values.path(entry["maps"]);
  if (entry["probes"]) output.probes = values.path(entry["probes"]);
  if (entry["checkpoint_minutes"])
    output.checkpoint_minutes = entry["checkpoint_minutes"].not_negative();
  if (const Entry every = entry["every"]) {
    if (!problem.time) every.refuse("needs [time]; a case without it is steady");
    output.every = every.positive();
    if (problem.time->end / *output.every > Output::most_frames) {
      every.refuse(fmt::format("gives more than {} outputs", Output::most_frames));
    }
  }
}

void read_probes(const Entry& list, const ValueReader& values, Case& problem,
                 const std::optional<std::string>& anchor_key) {
  if (list.list().size() > Case::most_probes)
    list.refuse(fmt::format("a case has at most {} probes", Case::most_probes));
  std::vector<std::string> keys{"name", "at"};
  if (anchor_key) keys.push_back(*anchor_key);
  std::vector<std::string> names;
  for (const Entry& entry : list.list()) {
    entry.allow_only(keys);
    const std::string name = ValueReader::name(entry["name"], names);
    const Entry at = entry["at"];
    problem.probes.push_back(
        {name, anchor_key && entry[*anchor_key] ? values.point(at) : values.point_in_grid(at, name),
         at.origin()});
  }
}

}  // namespace nijimi
