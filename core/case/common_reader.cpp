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

void read_output_times(const Entry& entry, const Time& time, Output& output) {
  if (const Entry every = entry["every"]) {
    output.every = every.positive();
    if (time.end / *output.every > Output::most_frames)
      every.refuse(fmt::format("gives more than {} outputs", Output::most_frames));
  }
  const Entry list = entry["times"];
  for (const Entry& item : list ? list.list() : std::vector<Entry>{}) {
    if (item.not_negative() > time.end) item.refuse("is after time.end");
    if (!output.times.empty() && item.number() <= output.times.back()) list.refuse("must increase");
    output.times.push_back(item.number());
    if (std::ssize(output.times) > static_cast<Count>(Output::most_frames))
      list.refuse(fmt::format("gives more than {} outputs", Output::most_frames));
  }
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
    for (const Entry& image : images.one_or_list())
      output.images.push_back(read_image(image, values));
  }
  if (entry["maps"]) output.maps = values.path(entry["maps"]);
  if (entry["probes"]) output.probes = values.path(entry["probes"]);
  if (entry["checkpoint_minutes"])
    output.checkpoint_minutes = entry["checkpoint_minutes"].not_negative();
  entry.allow_one_of({"every", "times"});
  for (const char* key : {"every", "times"}) {
    if (entry[key] && !problem.time) entry[key].refuse("needs [time]; a case without it is steady");
  }
  if (problem.time) read_output_times(entry, *problem.time, output);
  problem.start = values.clock().start();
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
