#include <fmt/format.h>

#include "atmosphere/reader/parts.hpp"
#include "atmosphere/reader/sounding_text.hpp"

namespace nijimi::atmosphere {

void read_sounding(const Entry& air_entry, ValueReader& values, bool is_on_map,
                   AtmosphereCase& problem) {
  const Entry entry = air_entry["sounding"];
  if (entry.is_table()) entry.allow_only({"file", "zero"});
  const Entry file = entry.is_table() ? entry["file"] : entry;
  const io::Path path = values.input(file);
  const std::string text = file.blame([&] { return io::read_text(path); });
  Sounding sounding;
  try {
    sounding = parse_sounding(text);
  } catch (const InputError& error) {
    file.refuse(file.text() + ": " + error.what());
  }

  const double station = sounding.theta.heights.front();
  const bool is_told = entry.is_table() && entry["zero"];
  const bool is_from_sea = is_told ? entry["zero"].choice({"sea", "station"}) == "sea" : is_on_map;
  const double zero = is_from_sea ? 0 : station;
  if (zero != 0 && !is_told) {
    problem.notes.push_back(
        fmt::format("z = 0 is the sounding's station, {} m above the sea; zero = \"sea\" in "
                    "air.sounding takes heights as they are",
                    zero));
  }
  const double lid = problem.grid.lid();
  const auto top_of = [&](const Curve& curve) { return curve.heights.back() - zero; };
  if (top_of(sounding.theta) < lid) {
    file.refuse(fmt::format("{} ends at z = {} m, below the lid at {} m; lower the lid",
                            file.text(), brief(top_of(sounding.theta)), brief(lid)));
  }
  const auto profile_of = [zero](const Curve& curve) -> Profile {
    if (curve.empty()) return {};
    return [curve, zero](double height) { return curve.at(height + zero); };
  };
  Air& air = problem.air;
  air.theta = profile_of(sounding.theta);
  air.origin = file.origin();
  air.pressure = sounding.pressure;
  air.pressure_height = station - zero;
  air.wind = {profile_of(sounding.wind[0]), profile_of(sounding.wind[1])};
  air.vapour = profile_of(sounding.vapour);
  if (!sounding.vapour.empty() && std::ranges::max(sounding.vapour.values) < 5e-5)
    problem.notes.emplace_back("the sounding has almost no vapour; its unit is g/kg");
  const double lowest = problem.grid.elevations ? std::ranges::min(*problem.grid.elevations) : 0;
  if (lowest < air.pressure_height - 100) {
    problem.notes.push_back(
        fmt::format("the ground is up to {:.0f} m below the sounding, and takes its first theta, "
                    "vapour and wind",
                    air.pressure_height - lowest));
  }
  if (!sounding.is_observed) return;

  const auto note_end = [&](const Curve& curve, const char* what) {
    if (top_of(curve) < lid)
      problem.notes.push_back(
          fmt::format("the sounding's {} ends at z = {} m, and is held above that", what,
                      brief(top_of(curve))));
  };
  if (!air_entry["wind"]) {
    if (sounding.wind[0].empty() || top_of(sounding.wind[0]) < lid / 2)
      file.refuse(file.text() + " has no wind as high as half way to the lid; give air.wind");
    note_end(sounding.wind[0], "wind");
  }
  if (sounding.vapour.empty()) {
    problem.notes.emplace_back("the sounding has no humidity");
    return;
  }
  note_end(sounding.vapour, "humidity");
  // Vapour that was linear between rows, or held above them, would make cloud that was not there.
  air.humidity = [top = top_of(sounding.vapour), last = sounding.last_humidity](double height) {
    return height > top ? last : 1;
  };
}

}  // namespace nijimi::atmosphere
