// What a flood's readings mean, and what is drawn over its maps.

#include "flood/case.hpp"

namespace nijimi::flood {

std::vector<ReadingKind> FloodCase::reading_kinds() const {
  using enum ReadingKind::Rank;
  const std::string volume = grid.dimensions == 2 ? "m3" : "m3/m";
  return {{"MAX", "deepest water", "depth", "m", headline},
          {"MIN", "shallowest water", "depth", "m"},
          {"PEAK.*", "peak depth at *", "depth", "m", headline},
          {"PEAK_TIME.*", "time of the peak at *", "time", "s", headline},
          {"PROBE.*", "depth at *", "depth", "m", curve},
          {"DISCHARGE.*", "discharge of *", "discharge", volume + "/s", curve},
          {"LEVEL.*", "level at *", "water level", "m"},
          {"SPEED.*", "speed at *", "speed", "m/s"},
          {"VOLUME.surface", "water on the surface", "volume", volume, headline},
          {"VOLUME.river", "water in rivers", "volume", volume, headline},
          {"VOLUME.*", "* so far", "volume", volume, headline},
          {"MASS", "all water", "volume", volume}};
}

io::Scene FloodCase::scene() const {
  using enum io::Landmark::Kind;
  io::Scene scene;
  const auto add = [&](io::Landmark::Kind kind, const std::string& name, const Lines& lines) {
    for (const Line& line : lines) scene.landmarks.push_back({kind, name, line.points()});
  };
  for (const Reach& reach : reaches) add(river, reach.name, {reach.path});
  for (const NamedLines& each : transects) add(transect, each.name, each.lines);
  for (const Edge& each : edges) {
    if (!each.name.empty()) add(transect, each.name, each.lines);
  }
  for (const NamedLines& each : levees) add(levee, each.name, each.lines);
  for (const Breach& each : breaches) {
    const Line& line = levees[each.levee].lines[each.line];
    const auto point = [&](double part) {
      return line.at(std::clamp(each.along + part * each.width, 0.0, line.length())).at;
    };
    scene.landmarks.push_back({breach, "", {point(-0.5), point(0), point(0.5)}});
  }
  for (const Culvert& each : culverts)
    scene.landmarks.push_back({culvert, each.name, {each.ends[0], each.ends[1]}});
  for (const Inflow& each : inflows) {
    add(inflow, each.name, each.lines);
    if (each.lines.empty()) scene.landmarks.push_back({inflow, each.name, {each.at}});
  }
  return scene;
}

}  // namespace nijimi::flood
