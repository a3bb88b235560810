#include "case/reader.hpp"

#include <fmt/format.h>

#include <sstream>

#include "case/overrides.hpp"
#include "case/physics_reader.hpp"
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

void read_grid(const Entry& entry, ValueReader& values, Case& problem) {
  Grid& grid = problem.grid;
  entry.allow_only({"cells", "size", "origin", "labels"});
  if (entry["cells"] || !entry["labels"]) read_cells(entry["cells"], grid);
  if (entry["labels"]) {
    const auto image = values.raster(entry["labels"]);
    if (entry["cells"] && image->cells != grid.cells) {
      entry["cells"].refuse(fmt::format(
          "the label image has [{}]",
          fmt::join(image->cells.begin(), image->cells.begin() + image->dimensions, ", ")));
    }
    if (!entry["cells"]) grid.dimensions = image->dimensions;
    grid.cells = image->cells;
    problem.label_at = [image, origin = entry["labels"].origin()](const Cell& cell) {
      const double label = image->at(cell);
      if (label != std::floor(label)) {
        throw InputError(fmt::format("{}: labels are whole numbers, but one is {}", origin, label));
      }
      return label;
    };
  }
  const Point size = values.point(entry["size"]);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (size[axis] < 1e-30 || size[axis] > 1e30)
      entry["size"].refuse("must be from 1e-30 to 1e30 metres");
    grid.size[axis] = size[axis];
  }
  if (entry["origin"]) grid.origin = values.point(entry["origin"]);
}

Time read_time(const Entry& entry) {
  entry.allow_only({"end", "step", "scheme"});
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
  entry.allow_only({"file", "every", "image", "probes", "checkpoint_minutes"});
  if (const Entry file = entry["file"]) {
    output.file = values.path(file);
    if (!io::is_result_name(output.file)) file.refuse("must end in .h5, .hdf5 or .nc");
  }
  if (const Entry image = entry["image"]) {
    output.image = values.path(image);
    const std::string extension = io::extension_of(output.image);
    if (extension != ".png" && extension != ".gif") image.refuse("must end in .png or .gif");
  }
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

void read_probes(const Entry& list, const ValueReader& values, Case& problem) {
  if (list.list().size() > Case::most_probes) {
    list.refuse(fmt::format("a case has at most {} probes", Case::most_probes));
  }
  const Grid& grid = problem.grid;
  std::vector<std::string> names;
  for (const Entry& entry : list.list()) {
    entry.allow_only({"name", "at"});
    const Probe probe{ValueReader::name(entry["name"], names), values.point(entry["at"])};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double part = (probe.at[axis] - grid.origin[axis]) / grid.size[axis];
      if (part >= -1e-9 && part <= 1 + 1e-9) continue;
      entry["at"].refuse(fmt::format("is outside the grid, where {} runs from {} to {}",
                                     axis_names[axis], brief(grid.origin[axis]),
                                     brief(grid.origin[axis] + grid.size[axis])));
    }
    problem.probes.push_back(probe);
  }
}

toml::table parse_toml(const std::string& text, const std::string& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", file, error.source().begin.line, error.description()));
  }
}

std::string identity_of(toml::table settings) {
  if (toml::table* output = settings["output"].as_table()) {
    output->erase("checkpoint_minutes");
    if (output->empty()) settings.erase("output");
  }
  std::ostringstream text;
  text << settings;
  return text.str();
}

}  // namespace

Case parse_case(const std::string& text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides) {
  toml::table settings = parse_toml(text, path.string());
  for (const std::string& setting : overrides) apply_override(settings, setting);

  const Entry root(settings, path.string());
  root.allow_only({"model", "temperature_unit", "grid", "material", "initial", "boundary", "time",
                   "output", "probe"});
  if (root["model"]) root["model"].choice({"diffusion"});
  Case problem;
  ValueReader values(problem, path.parent_path());
  read_grid(root["grid"], values, problem);
  if (root["time"]) problem.time = read_time(root["time"]);
  read_physics(root, values, problem);
  read_output(root["output"], values, problem);
  if (root["probe"]) read_probes(root["probe"], values, problem);

  std::ostringstream merged;
  merged << settings;
  problem.text = overrides.empty() ? text : merged.str();
  problem.file = path;
  problem.identity = identity_of(settings);
  return problem;
}

Case read_case(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  return parse_case(io::read_text(path), path, overrides);
}

}  // namespace nijimi
