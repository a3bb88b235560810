// A case gives the same fields on any ranks, with any pauses, and along either axis.

#include <fmt/format.h>

#include "solved.hpp"

namespace nijimi::atmosphere {
namespace {

const std::string storm = R"toml(
model = "atmosphere"
grid = { cells = [27, 25, 7], size = [27e3, 20e3, 7e3] }
terrain.elevation = "300 + 200 * sin(x / 3000) * cos(y / 2000)"
initial.vapour_change = "0.02 * (sin(x / 2000 + y / 3000) > 0.5 && z < 2500)"
probe = [{ name = "seam", at = [13e3, 9.6e3, 1500] }]
time.end = 40
[air]
temperature = "295 - 0.007 * z"
relative_humidity = 0.95
wind = ["z / 500 - 4", 3]
viscosity = "smagorinsky"
coriolis = 1e-3
[boundary]
ground = { roughness = 0.5 }
absorber = { from = 4500 }
sponge = { width = 3000, rate = 0.01 }
)toml";

std::vector<std::string> with_sides(const char* along_x, const char* along_y) {
  return {fmt::format("boundary.x_min={}", along_x), fmt::format("boundary.x_max={}", along_x),
          fmt::format("boundary.y_min={}", along_y), fmt::format("boundary.y_max={}", along_y)};
}

void expect_as_alone_step_by_step(const std::vector<std::string>& settings,
                                  const Method& method = {}) {
  const Solved together(storm, settings, method);
  const ModelRun run(parse_case(storm, "case.toml", settings), Context{}, method);
  Model& alone = run.start();
  while (alone.clock().time < together.clock.time) alone.advance(together.clock.time, 1);
  for (const FieldInfo& field : with_role(alone.fields(), FieldInfo::Role::frames)) {
    const Box all = field.among(together.grid.box(), together.grid);
    std::vector<double> values(all.count());
    alone.read(field.name, all, values);
    EXPECT_TRUE(values == together.fields.at(field.name)) << field.name;
  }
  for (const Reading& reading : alone.readings()) {
    const bool is_sum = reading.name.starts_with("DRAG") || reading.name.starts_with("VOLUME");
    EXPECT_NEAR(together.readings.at(reading.name), reading.value,
                is_sum ? 1e-13 * std::abs(reading.value) : 0);
  }
}

TEST(AirBits, WithPeriodicSides) { expect_as_alone_step_by_step({}); }
TEST(AirBits, WithOpenSides) { expect_as_alone_step_by_step(with_sides("open", "open")); }
TEST(AirBits, InSinglePrecision) {
  expect_as_alone_step_by_step(with_sides("periodic", "open"), {.is_single = true});
}

TEST(AirBits, InDryAirBetweenWalls) {
  std::vector<std::string> settings = with_sides("wall", "wall");
  settings.insert(settings.end(),
                  {"air={theta=300, viscosity=500}", "boundary.ground=no-slip",
                   "initial={theta_change='sin(x * y / 1e7)', wind_change=[1, 'x / 1e4']}"});
  expect_as_alone_step_by_step(settings);
}

// Wide enough for each rank to have an interior, which it works on while messages travel.
TEST(AirBits, InASection) {
  expect_as_alone_step_by_step({"grid={cells=[410,7], size=[4e5,7e3]}",
                                "terrain.elevation=200 * sin(x / 3000)", "probe=[]",
                                "initial.vapour_change=0.02 * (sin(x / 2000) > 0.5 && z < 2500)",
                                "boundary.x_min=open", "boundary.x_max=open"});
}

TEST(AirBits, ASectionTurnedIntoYZIsTheSame) {
  for (const char* side : {"periodic", "open", "wall"}) {
    const auto along = [&](char axis, const char* grid, const char* wind) {
      return Solved(storm,
                    {grid, "probe=[]", "time.end=100", fmt::format("air.wind={}", wind),
                     fmt::format("terrain.elevation=300 * sin({} / 3000)", axis),
                     fmt::format("initial.vapour_change=0.02 * ({} < 9000 && z < 2500)", axis),
                     fmt::format("boundary.{}_min={}", axis, side),
                     fmt::format("boundary.{}_max={}", axis, side)});
    };
    const bool is_shut = side == std::string("wall");
    const Solved in_x =
        along('x', "grid={cells=[27,7], size=[27e3,7e3]}", is_shut ? "[0,3]" : "[8,3]");
    const Solved in_y =
        along('y', "grid={cells=[1,27,7], size=[500,27e3,7e3]}", is_shut ? "[-3,0]" : "[-3,8]");
    for (const auto& [name, values] : in_x.fields) {
      const auto& turned = in_y.fields.at(name == "u" ? "v" : name == "v" ? "u" : name);
      const double size = std::max(std::ranges::max(values), -std::ranges::min(values));
      for (std::size_t n = 0; n < values.size(); ++n)
        ASSERT_NEAR(values[n], name == "v" ? -turned[n] : turned[n], 1e-12 * size) << name << side;
    }
    EXPECT_GT(in_x.readings.at("MAX.rain"), 0);
  }
}

}  // namespace
}  // namespace nijimi::atmosphere
