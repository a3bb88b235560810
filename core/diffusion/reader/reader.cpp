#include <fmt/format.h>

#include "case/common_reader.hpp"
#include "case/time_course.hpp"
#include "diffusion/kind.hpp"
#include "diffusion/laying/layout.hpp"
#include "diffusion/reader/parts.hpp"

namespace nijimi::diffusion {
namespace {

class DiffusionReader {
 public:
  DiffusionReader(ValueReader& values, DiffusionCase& problem)
      : values_(values), case_(problem), grid_(problem.grid) {}

  void read_boundary(const Entry& boundary) {
    std::vector<std::string> keys(side_names.begin(), side_names.begin() + 2L * grid_.dimensions);
    keys.insert(keys.end(), axis_names.begin(), axis_names.begin() + grid_.dimensions);
    boundary.allow_only(keys);
    for (int side = 0; side < 2 * grid_.dimensions; ++side) {
      const std::string axis(axis_names[axis_of(side)]);
      const std::string name(side_names[side]);
      boundary.allow_one_of({axis, name});
      if (boundary[axis])
        grid_.periodic[axis_of(side)] = boundary[axis].choice({"periodic"}) == "periodic";
      const Entry entry = boundary[name];
      if (entry && !entry.is_table())
        entry.refuse("must be a table, such as { value = 100.0 } or { flux = 0.0 }");
      entry.allow_only({"value", "flux", "convection", "ambient", "emissivity"});
      case_.sides[side] = condition(entry, "value", side);
      if (grid_.coordinates == Coordinates::cartesian || axis_of(side) > 0) continue;
      if (boundary[axis]) boundary[axis].refuse("x is the radius, so it cannot be periodic");
      if (side == 0 && grid_.origin[0] == 0 && !case_.sides[side].is_insulated())
        entry.refuse(
            "is at a radius of 0, where there is no surface; give grid.origin the inner radius");
    }
  }

  void read_materials(const Entry& list) {
    if (!list || list.list().empty())
      list.refuse("is missing; a case needs at least one [[material]]");
    if (list.list().size() > DiffusionCase::most_materials) {
      list.refuse(fmt::format("a case has at most {} materials", DiffusionCase::most_materials));
    }
    std::vector<std::string> names(side_names.begin(), side_names.end());
    for (const Entry& entry : list.list()) {
      for (const char* key : {"density", "specific_heat"}) {
        if (entry[key])
          entry[key].refuse("unknown key; give capacity, which is density times specific heat");
      }
      entry.allow_only({"name", "conductivity", "capacity", "melting", "source", "power", "box",
                        "ball", "cylinder", "stl", "where", "label", "held", "ambient",
                        "convection", "emissivity", "void"});
      Material material;
      material.origin = entry.origin();
      material.is_named = static_cast<bool>(entry["name"]);
      material.name = entry["name"] ? ValueReader::name(entry["name"], names)
                                    : fmt::format("material{}", case_.materials.size());
      material.region = read_region(entry, values_, case_);
      if (entry["void"] && !entry["void"].is_true() && !entry["void"].is_false())
        entry["void"].refuse("must be true or false");
      material.is_void = entry["void"].is_true();
      const bool is_fluid =
          entry["held"] || entry["ambient"] || entry["convection"] || entry["emissivity"];
      if (is_fluid && material.is_void) entry["void"].refuse("a void is neither held nor ambient");
      if (is_fluid || material.is_void) {
        for (const char* key : {"conductivity", "capacity", "melting", "source", "power"}) {
          if (entry[key])
            entry[key].refuse(is_fluid ? "has no meaning in a held or ambient region"
                                       : "has no meaning in a void");
        }
        material.boundary = condition(entry, "held", std::nullopt);
      } else {
        read_solid(entry, values_, case_, material);
      }
      case_.materials.push_back(std::move(material));
    }
  }

  void read_contacts(const Entry& list) {
    std::vector<std::string> names;
    for (const Material& material : case_.materials) names.push_back(material.name);
    const auto index_of = [&](const Entry& name) {
      const auto found = std::ranges::find(names, name.text());
      if (found == names.end())
        name.refuse("no material is called " + name.text() + suggestion(name.text(), names));
      return static_cast<int>(found - names.begin());
    };
    for (const Entry& entry : list.list()) {
      entry.allow_only({"between", "resistance"});
      const Entry between = entry["between"];
      const auto pair = between.list();
      if (pair.size() != 2 || index_of(pair[0]) == index_of(pair[1]))
        between.refuse("takes the names of two materials");
      const std::pair<int, int> key = std::minmax({index_of(pair[0]), index_of(pair[1])});
      if (!case_.is_solid(key.first) && !case_.is_solid(key.second))
        between.refuse("neither of them is a solid");
      if (case_.materials[key.first].is_void || case_.materials[key.second].is_void)
        between.refuse("no heat crosses into a void");
      if (!case_.contacts.emplace(key, entry["resistance"].not_negative()).second)
        between.refuse("these two already have a contact");
    }
  }

  Value temperature(const Entry& entry, std::optional<int> side = std::nullopt) {
    const std::string unit = case_.unit_of_u();
    Value value = values_.in(unit.empty() ? io::unstated_temperature : unit).value(entry, side);
    if (!case_.temperature_unit.empty())
      ValueReader::set_floor(entry, {-case_.kelvin_at_zero(), "is below absolute zero"}, value);
    return value;
  }

 private:
  BoundaryCondition condition(const Entry& entry, const std::string& held_key,
                              std::optional<int> side) {
    for (const char* key : {"flux", "convection", "ambient", "emissivity"}) {
      entry.allow_one_of({held_key, key});
    }
    if (entry[held_key]) return BoundaryCondition::dirichlet(temperature(entry[held_key], side));

    BoundaryCondition boundary;
    boundary.flux = values_.in("W/m2").value(entry["flux"], side);
    boundary.outside = temperature(entry["ambient"], side);
    const bool has_coefficient = entry["convection"] || entry["emissivity"];
    if (entry["ambient"] && !has_coefficient)
      entry["ambient"].refuse("needs convection or emissivity");
    if (has_coefficient && !entry["ambient"]) {
      entry["ambient"].refuse("is missing; convection and radiation need the surroundings' value");
    }
    boundary.convection = values_.in("W/m2/K").value(entry["convection"], side);
    ValueReader::set_floor(
        entry["convection"],
        {0, boundary.convection.is_constant() ? "must be 0 or more" : "is negative"},
        boundary.convection);
    if (const Entry emissivity = entry["emissivity"]) {
      boundary.emissivity = emissivity.not_negative();
      if (boundary.emissivity > 1) emissivity.refuse("must be from 0 to 1");
      if (case_.temperature_unit.empty()) {
        emissivity.refuse(
            R"(radiation needs temperature_unit = "K" or "C" at the top of the file)");
      }
    }
    return boundary;
  }

  ValueReader& values_;
  DiffusionCase& case_;
  Grid& grid_;
};

void read_labels(const Entry& entry, ValueReader& values, DiffusionCase& problem) {
  const auto image = values.raster(entry);
  problem.grid.dimensions = image->dimensions;
  problem.grid.cells = image->cells;
  problem.label_at = [image, origin = entry.origin()](const Cell& cell) {
    const double label = image->at(cell);
    if (std::isnan(label))
      throw InputError(origin +
                       ": every cell needs a label, but one is transparent or has no data");
    if (label != std::floor(label))
      throw InputError(fmt::format("{}: labels are whole numbers, but one is {}", origin, label));
    return label;
  };
}

// A narrow melting range is widened upwards, unless that would freeze a liquid that starts there.
void keep_liquids_liquid(DiffusionCase& problem) {
  const auto [low, high] = range_of({&problem.initial, true, problem.grid.box()}, problem.grid, {});
  for (Material& material : problem.materials) {
    if (!material.melting) continue;
    Melting& melting = *material.melting;
    const double range = melting.range(material.capacity);
    for (const double start : {low, high}) {
      if (start > melting.to && start < melting.from + range) melting.from = melting.to - range;
    }
  }
}

void read_fields(const Entry& entry, Output& output) {
  if (output.file.empty()) entry.refuse("needs output.file, which they go into");
  for (const Entry& field : entry.one_or_list())
    output.fields.push_back(field.choice({"flux", "material"}));
}

std::unique_ptr<ModelCase> read_case(const Entry& root, const io::Path& folder) {
  root.allow_only({"model", "temperature_unit", "grid", "material", "contact", "initial",
                   "boundary", "time", "output", "probe"});
  root["grid"].allow_only(
      {"cells", "size", "origin", "labels", "x", "y", "z", "geometry", "tolerance"});
  root["output"].allow_only(
      {"file", "every", "times", "image", "probes", "fields", "checkpoint_minutes"});
  DiffusionCase problem;
  ValueReader values(root, problem, folder);
  if (root["grid"]["labels"]) read_labels(root["grid"]["labels"], values, problem);
  read_geometry(root["grid"], values, problem);
  if (root["time"]) problem.time = read_time(root["time"]);
  if (root["temperature_unit"])
    problem.temperature_unit = root["temperature_unit"].choice({"K", "C"});
  DiffusionReader reader(values, problem);
  reader.read_boundary(root["boundary"]);
  reader.read_materials(root["material"]);
  if (root["contact"]) reader.read_contacts(root["contact"]);
  root["initial"].allow_only({"value"});
  problem.initial = reader.temperature(root["initial"]["value"]);
  keep_liquids_liquid(problem);
  read_output(root["output"], values, problem);
  if (root["output"]["fields"]) read_fields(root["output"]["fields"], problem.output);
  if (root["probe"]) read_probes(root["probe"], values, problem);
  if (problem.laying) {
    problem.laying->horizon = problem.whole_run().to;
    problem.grid = root["grid"].blame([&] { return lay_grid(problem, *problem.laying); });
  }
  return std::make_unique<DiffusionCase>(std::move(problem));
}

}  // namespace

ModelKind kind() { return {"diffusion", read_case, {"PROBE", "FLOW"}}; }

}  // namespace nijimi::diffusion
