// What diffusion's readings mean, and what is drawn over its fields.

#include "diffusion/case.hpp"

namespace nijimi::diffusion {

std::vector<ReadingKind> DiffusionCase::reading_kinds() const {
  using enum ReadingKind::Rank;
  const bool is_heat = !temperature_unit.empty();
  const std::string u = is_heat ? "temperature" : "u";
  const std::string flow = is_heat ? "heat flow" : "flow";
  const std::string heat = is_heat ? "heat" : "amount";
  const std::string degrees = unit_of_u();
  const std::string watts = is_heat ? grid.unit_of_total("W") : "";
  const std::string joules = is_heat ? grid.unit_of_total("J") : "";
  // A surface, and a probe on it, may lie beyond the cells' values.
  const std::string where = laying || material_count() > 1 ? "" : " of a cell";
  return {{"MAX", "highest " + u + where, u, degrees, headline},
          {"MIN", "lowest " + u + where, u, degrees, headline},
          {"PROBE.*", u + " at *", u, degrees, curve},
          {"PEAK.*", "peak at *", u, degrees, headline},
          {"MAX.*", "highest in *", u, degrees, material_count() > 1 ? headline : detail},
          {"FLOW.*", flow + " in from *", flow, watts, curve},
          {"MIN.*", "lowest in *", u, degrees},
          {"MEAN.*", "mean in *", u, degrees},
          {"MAX_PEAK.*", "peak in *", u, degrees},
          {"SURFACE_MIN.*", "lowest on *", u, degrees},
          {"SURFACE_MAX.*", "highest on *", u, degrees},
          {"POWER.*", "source in *", flow, watts},
          {"TOTAL.*", heat + " in from *", heat, joules},
          {"MASS", heat + " held", heat, joules},
          {"SIZE.*", "volume of *", "volume", grid.unit_of_total("m3")}};
}

io::Scene DiffusionCase::scene() const {
  using enum io::Region::Fill;
  io::Scene scene;
  for (const Material& material : materials) {
    scene.regions.push_back({material.is_named ? material.name : "",
                             material.is_void    ? nothing
                             : material.boundary ? surroundings
                                                 : solid,
                             material.region.recipe});
  }
  return scene;
}

}  // namespace nijimi::diffusion
