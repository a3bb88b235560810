// Diffusion on cells of unequal size. These also run on several ranks.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "diffusion/case.hpp"
#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

// The case with its faces moved: the one at a part p of the way along each axis goes to warp(p).
DiffusionCase graded(const std::string& text, const std::vector<std::string>& overrides,
                     const std::function<double(double)>& warp) {
  DiffusionCase problem = dynamic_cast<DiffusionCase&>(*parse_case(text, "case.toml", overrides));
  Grid& grid = problem.grid;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    std::vector<double> faces;
    for (int n = 0; n <= grid.cells[axis]; ++n)
      faces.push_back(grid.size[axis] * warp(1.0 * n / grid.cells[axis]));
    grid.set_faces(axis, faces);
  }
  return problem;
}

// The last cell is about twenty times as wide as the first.
double stretch(double part) { return std::expm1(3 * part) / std::expm1(3); }
// Keeps the middle where it is, with narrow cells on one side of it and wide ones on the other.
double two_stretches(double part) {
  return part <= 0.5 ? stretch(2 * part) / 2 : (1 + stretch(2 * part - 1)) / 2;
}

const std::string layers = R"(
  grid = { cells = [12, 6, 8], size = [1, 2, 3] }
  material = [{ conductivity = 1 }, { conductivity = 4, where = "x > 0.5" }]
  boundary = { x_min = { value = 0 }, x_max = { convection = 8, ambient = 1 } }
  probe = [{ name = "joint", at = [0.5, 0.7, 1.1] }, { name = "inside", at = [0.3, 2, 0] }])";

TEST(Graded, LayersInSeriesAreExact) {
  const Solved solved(graded(layers, {}, two_stretches));
  const double flux = 1 / (0.5 / 1 + 0.5 / 4 + 1.0 / 8);
  EXPECT_NEAR(solved.flow("x_max"), 2 * 3 * flux, 1e-8);
  EXPECT_NEAR(solved.probe("joint"), 0.5 * flux, 1e-9);
  EXPECT_NEAR(solved.probe("inside"), 0.3 * flux, 1e-9);
}

// With k = 1 + u up to the joint, (u + u² / 2) / 0.5 = 4 (1 − u) / 0.5 there.
TEST(Graded, ATableMeetsAnotherMaterialExactly) {
  std::vector<std::string> settings{"material.0.conductivity={table=[[0,1],[1,2]]}",
                                    "boundary.x_max={value=1}"};
  const double joint = std::sqrt(33.0) - 5;
  EXPECT_NEAR(Solved(graded(layers, settings, two_stretches)).flow("x_max"),
              2 * 3 * 8 * (1 - joint), 1e-7);
  settings.insert(settings.end(),
                  {"grid={cells=[12],size=[1]}", "probe=[{name='joint',at=[0.5]}]"});
  EXPECT_NEAR(Solved(graded(layers, settings, two_stretches)).probe("joint"), joint, 1e-9);
}

const std::string decaying_mode = R"toml(
  grid = { cells = [12, 12], size = [1, 1] }
  material = [{ conductivity = 2, capacity = 4 }]
  initial.value = "sin(pi * x) * cos(pi * y)"
  boundary = { x_min.value = 0, x_max.value = 0 }
  time = { end = 0.05, scheme = "explicit" })toml";

TEST(Graded, IsSecondOrderInBothSchemes) {
  const auto gentle = [](double part) { return std::expm1(part) / std::expm1(1); };
  for (const char* time :
       {"time.scheme=explicit", "time={end=0.05,step=0.0025,scheme='implicit'}"}) {
    const auto error = [&](const char* cells) {
      return Solved(graded(decaying_mode, {time, cells}, gentle))
          .error_from("sin(pi * x) * cos(pi * y) * exp(-pi^2 * t)");
    };
    EXPECT_NEAR(std::log2(error("grid.cells=[12,12]") / error("grid.cells=[24,24]")), 2, 0.2)
        << time;
  }
}

TEST(Graded, SourcesAndFluxesGiveTheirIntegrals) {
  const std::vector<std::pair<std::string, double>> heaters{
      {"material.0.source=3", 3 * 0.05},
      {"material.0.source=x * y", 0.05 / 4},
      {"material.0.source=x * t", 0.05 * 0.05 / 4},
      {"material.0.source=exp(-((x - 0.4 - 4 * t)^2 + (y - 0.5)^2) / 0.05^2)",
       std::numbers::pi * 0.05 * 0.05 * 0.05},
      {"boundary.y_max.flux=x", 0.05 / 2}};
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    for (const auto& [heater, heat] : heaters) {
      const Solved solved(
          graded(decaying_mode, {scheme, "boundary={}", "initial.value=0", heater}, stretch));
      EXPECT_NEAR(solved.summary.stored(), heat, 1e-3 * heat) << heater;
    }
  }
}

TEST(Graded, AClosedRingSettlesAtItsMeanByVolume) {
  const DiffusionCase problem = graded(
      layers, {"boundary={x='periodic'}", "initial.value=8*(x>0.5)", "material.1.capacity=3"},
      two_stretches);
  EXPECT_LT(Solved(problem).error_from("6"), 1e-12);
}

TEST(Graded, ListedEqualFacesGiveWhatEqualCellsDo) {
  const std::vector<std::string> heating{"time={end=0.02,step=2e-4}", "material.1.source=x",
                                         "initial.value=y"};
  const Solved equal(layers, heating);
  const Solved listed(graded(layers, heating, [](double part) { return part; }));
  EXPECT_EQ(listed.schedule, "general");
  for (std::size_t n = 0; n < equal.field.size(); ++n)
    EXPECT_NEAR(listed.field[n], equal.field[n], 1e-13);
}

TEST(Graded, IterationsAreFewAtAThousandToOne) {
  for (const auto& [dimensions, count] : {std::pair{1, 500}, {2, 96}, {3, 32}}) {
    for (const bool is_opposite : {false, true}) {
      std::vector<std::string> settings;
      const double rate = std::log(1000) / (count - 1);
      for (int axis = 0; axis < dimensions; ++axis) {
        const double way = is_opposite && axis % 2 == 1 ? -rate : rate;
        std::vector<double> faces;
        for (int n = 0; n <= count; ++n)
          faces.push_back(std::expm1(way * n) / std::expm1(way * count));
        settings.push_back(fmt::format("grid.{}=[{}]", axis_names[axis], fmt::join(faces, ",")));
      }
      const Solved solved("material = [{ conductivity = 1, source = 1 }]\nboundary.x_max.value = 0",
                          settings);
      EXPECT_LE(solved.clock.iterations, 25) << dimensions;
      EXPECT_NEAR(solved.flow("x_max"), -1, 1e-8);
    }
  }
}

TEST(Graded, CylindersAndSpheresHaveTheirResistance) {
  const std::string shell = R"(
    grid = { origin = [0.1], size = [0.9], cells = [300] }
    material = [{ name = "shell", conductivity = 2 }]
    boundary = { x_min.value = 1, x_max.value = 0 })";
  const double pi = std::numbers::pi;
  const Solved pipe(shell, {"grid.geometry=cylindrical"});
  EXPECT_NEAR(pipe.flow("x_min"), 4 * pi / std::log(10), 1e-3);
  EXPECT_NEAR(pipe.readings.at("SIZE.shell"), pi * 0.99, 1e-12);
  const Solved ball(shell, {"grid.geometry=spherical"});
  EXPECT_NEAR(ball.flow("x_min"), 8 * pi / 9, 1e-3);
  EXPECT_NEAR(ball.readings.at("SIZE.shell"), 4 * pi / 3 * 0.999, 1e-12);
}

// About an axis, u = r² + y² + 6 t solves the heat equation.
TEST(Graded, ACylinderIsSecondOrder) {
  const std::string rod = R"(
    grid = { geometry = "cylindrical", size = [1, 1] }
    material = [{ conductivity = 1 }]
    initial.value = "x^2 + y^2"
    boundary = { x_max.flux = 2, y_max.value = "x^2 + 1 + 6 * t" }
    time.end = 0.05)";
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    const auto error = [&](const char* cells) {
      return Solved(rod, {scheme, cells}).error_from("x^2 + y^2 + 6 * t");
    };
    EXPECT_GT(error("grid.cells=[12,12]") / error("grid.cells=[24,24]"), 3) << scheme;
    EXPECT_LT(error("grid.cells=[24,24]"), 1e-3);
  }
}

}  // namespace
}  // namespace nijimi::diffusion
