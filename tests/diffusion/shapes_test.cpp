// Regions that do not lie on the cells' faces. These also run on several ranks.

#include <fmt/format.h>
#include <rapidcheck.h>

#include <numbers>

#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

using std::numbers::pi;

// A powered part in a unit square or cube.
Solved part_in(const std::string& cells, const std::string& size, const std::string& region) {
  return Solved(fmt::format(R"(
    grid = {{ cells = {}, size = {} }}
    material = [{{ conductivity = 1 }}, {{ name = "part", conductivity = 3, power = 2, {} }}]
    boundary.x_min.value = 0)",
                            cells, size, region));
}

void expect_part(const Solved& solved, double volume, double tolerance) {
  EXPECT_NEAR(solved.readings.at("SIZE.part"), volume, tolerance * volume);
  EXPECT_NEAR(solved.readings.at("POWER.part"), 2, 1e-12);
  EXPECT_NEAR(solved.flow("x_min"), -2, 1e-7);
}

TEST(Shapes, HaveTheirTrueVolumeAndPower) {
  const auto in_cube = [](const std::string& region) {
    return part_in("[11, 9, 10]", "[1, 1, 1]", region);
  };
  expect_part(in_cube("box = { min = [0.13, 0.2, 0.31], max = [0.15, 0.77, 0.52] }"),
              0.02 * 0.57 * 0.21, 1e-6);
  expect_part(in_cube("ball = { centre = [0.5, 0.47, 0.52], radius = 0.33 }"),
              4 * pi / 3 * std::pow(0.33, 3), 1e-3);
  expect_part(in_cube("ball = { centre = [0.42, 0.47, 0.52], radius = 1e-4 }"), 4e-12 * pi / 3,
              5e-3);
  expect_part(in_cube("cylinder = { from = [0.2, 0.3, 0.3], to = [0.8, 0.6, 0.5], radius = 0.1 }"),
              pi * 0.01 * 0.7, 2e-3);
  expect_part(in_cube(R"(where = "x + y + z < 0.77")"), std::pow(0.77, 3) / 6, 1e-3);
  expect_part(part_in("[11, 9]", "[1, 1]", R"(where = "(x - 0.5)^2 / 4 + (y - 0.5)^2 < 0.04")"),
              pi * 0.4 * 0.2, 1e-3);
}

TEST(Shapes, OneRankFindsTheAreaOfAnyDisc) {
  EXPECT_TRUE(rc::check([] {
    const auto part = [] { return *rc::gen::resize(100, rc::gen::inRange(1, 1000)) / 1000.0; };
    const double radius = 0.3 * std::pow(part(), 2);
    const Solved solved = part_in("[13, 8]", "[1, 1]",
                                  fmt::format("ball = {{ centre = [{}, {}], radius = {} }}",
                                              0.3 + 0.4 * part(), 0.3 + 0.4 * part(), radius));
    RC_ASSERT(std::abs(solved.readings.at("SIZE.part") / (pi * radius * radius) - 1) < 3e-3);
  }));
}

// So weak a convection leaves the solid uniform, and the flow measures its surface.
TEST(Shapes, HaveTheirTrueSurface) {
  const auto area_of = [](const std::string& region) {
    return Solved(fmt::format(R"(
      grid = {{ cells = [15, 14, 16], size = [1, 1, 1] }}
      material = [{{ conductivity = 1 }}, {{ name = "gas", ambient = 1, convection = 1e-5, {} }}]
      boundary.x_min.value = 0)",
                              region))
               .flow("gas") /
           1e-5;
  };
  EXPECT_NEAR(area_of("ball = { centre = [0.5, 0.47, 0.52], radius = 0.33 }"), 4 * pi * 0.1089,
              4e-3);
  EXPECT_NEAR(area_of("cylinder = { from = [0.2, 0.3, 0.3], to = [0.8, 0.6, 0.5], radius = 0.15 }"),
              2 * pi * 0.15 * (0.7 + 0.15), 8e-3);
  EXPECT_NEAR(area_of("box = { min = [0.13, 0.2, 0.31], max = [0.55, 0.77, 0.52] }"),
              2 * (0.42 * 0.57 + 0.57 * 0.21 + 0.21 * 0.42), 1e-4);
}

TEST(Shapes, AThinLayerIsExactAcrossAndAlong) {
  for (const double k : {1e-4, 1e3}) {
    for (const double start : {0.4213, 0.49995}) {
      const std::string layered = fmt::format(R"(
        grid = {{ cells = [10, 8], size = [1, 1] }}
        material = [{{ conductivity = 1 }},
          {{ conductivity = {}, box = {{ min = [{}, 0], max = [{}, 1] }} }}]
        probe = [{{ name = "face", at = [{}, 0.3] }}])",
                                              k, start, start + 1e-4, start);
      const Solved across(layered, {"boundary={x_min.value=0,x_max.value=1}"});
      const double flux = 1 / (1 - 1e-4 + 1e-4 / k);
      EXPECT_NEAR(across.flow("x_max"), flux, 1e-8);
      EXPECT_NEAR(across.probe("face"), start * flux, 2e-5);
      const Solved along(layered, {"boundary={y_min.value=0,y_max.value=1}"});
      // What lies within 1e-7 of a cell from a face is lost.
      EXPECT_NEAR(along.flow("y_max"), 1 - 1e-4 + 1e-4 * k, 3e-8 * (1 + k));
    }
  }
}

TEST(Shapes, ASlantingWireFarThinnerThanACellConducts) {
  const Solved solved(R"(
    grid = { cells = [10, 9, 11], size = [1, 1, 1] }
    material = [{ conductivity = 1e-12 },
      { name = "wire", conductivity = 1, cylinder = { from = [-0.1, 0.2, 0.33], to = [1.1, 0.8, 0.73], radius = 1e-3 } }]
    boundary = { x_min.value = 0, x_max.value = 1 })");
  const double length = 1.4 / 1.2;
  EXPECT_NEAR(solved.readings.at("SIZE.wire") / (pi * 1e-6 * length), 1, 3e-3);
  EXPECT_NEAR(solved.flow("x_max") / (pi * 1e-6 / length), 1, 0.03);
}

const std::string annulus = R"(
  grid = { cells = [66, 66], size = [2.2, 2.2], origin = [-1.1, -1.1] }
  material = [{ name = "air", ambient = 0, convection = 2 },
    { name = "wall", conductivity = 1, ball = { centre = [0, 0], radius = 1 } },
    { name = "core", held = 1, ball = { centre = [0, 0], radius = 0.4 } }]
  probe = [{ name = "skin", at = [0.6, 0.8] }, { name = "bore", at = [0.24, -0.32] }])";

TEST(Shapes, APipeLosesItsTrueHeatAndProbesReadItsSurfaces) {
  const Solved solved(annulus);
  const double per_radian = 1 / (std::log(2.5) + 0.5);
  EXPECT_NEAR(solved.flow("core"), 2 * pi * per_radian, 2e-3);
  EXPECT_NEAR(solved.probe("bore"), 1, 1e-9);
  for (const char* key : {"PROBE.skin", "SURFACE_MIN.air", "SURFACE_MAX.air", "MIN.wall"})
    EXPECT_NEAR(solved.readings.at(key), per_radian / 2, 1e-3) << key;
}

TEST(Shapes, SmallCutCellsKeepTheExplicitStep) {
  const Solved solved(annulus, {"time={end=1,scheme='explicit'}", "probe=[]"});
  const double whole_cells_step = 0.9 * std::pow(2.2 / 66, 2) / 4;
  EXPECT_LT(solved.clock.steps, 3 / whole_cells_step);
  EXPECT_NEAR(solved.flow("core"), 2 * pi / (std::log(2.5) + 0.5), 0.05);
  EXPECT_GE(std::ranges::min(solved.field), 0);
  EXPECT_LE(std::ranges::max(solved.field), 1);
}

// Heisler's series at Bi = 2.5 and Fo = 0.24. An eighth of the ball is enough.
TEST(Shapes, ABallCoolsAtItsTruePace) {
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    const Solved solved(R"(
      grid = { cells = [14, 14, 14], size = [1.03, 1.03, 1.03] }
      material = [{ ambient = 0, convection = 2.5 },
        { conductivity = 1, ball = { centre = [0, 0, 0], radius = 1 } }]
      initial.value = 1
      time.end = 0.24
      probe = [{ name = "centre", at = [0, 0, 0] }])",
                        {scheme});
    EXPECT_NEAR(solved.probe("centre"), 0.4990, 3e-3) << scheme;
  }
}

TEST(Shapes, GiveTheSameBitsOnEverySchedule) {
  const std::vector<std::string> settings{
      "time={end=0.01,scheme='explicit'}", "material.wall.power=3",
      "contact=[{between=['core','wall'],resistance=0.1}]", "material.air.convection=2 + x"};
  const Solved tuned(annulus, settings, {true});
  const Solved reference(annulus, settings, {false});
  EXPECT_EQ(tuned.schedule, "mixed-runs");
  EXPECT_EQ(reference.schedule, "general");
  EXPECT_EQ(tuned.field, reference.field);
}

TEST(Shapes, OnFacesTheyKeepTheBlockedSchedule) {
  const Solved solved(R"(
    grid = { cells = [60, 60], size = [0.6, 0.6] }
    material = [{ conductivity = 1 }, { conductivity = 2, box = { min = [0.07, 0.1], max = [0.29, 0.6] } },
      { conductivity = 3, where = "x > 0.41" }]
    boundary.x_min.value = 1
    time.end = 1e-4)");
  EXPECT_EQ(solved.schedule, "mixed-blocked");
}

TEST(Shapes, OnOneRankSeparatePartsKeepTheirOwnHeatOrAreRefused) {
  const std::string gap = R"(
    grid = { cells = [12], size = [1] }
    material = [{ void = true }, { name = "a", conductivity = 2, power = 3, where = "x < 0.52" },
      { name = "b", conductivity = 1, power = 5, where = "x > 0.53" }]
    boundary = { x_min.value = 0, x_max.value = 0 })";
  EXPECT_NEAR(Solved(gap).flow("x_max"), -5, 1e-7);
  EXPECT_TRUE(mentions(refusal([&] { Solved(gap, {"material.b.where=abs(x - 0.54) < 0.01"}); }),
                       "do not touch"));
}

TEST(Shapes, AStripThroughTheMiddleOfTheGridIsFound) {
  expect_part(part_in("[11, 9]", "[1, 1]",
                      "cylinder = { from = [-1, -0.4], to = [2, 1.4], radius = 0.002 }"),
              0.004 * std::hypot(1, 0.6), 1e-5);
}

TEST(Shapes, AHiddenRegionIsANote) {
  const Solved solved(R"(
    grid = { cells = [12], size = [1] }
    material = [{ conductivity = 1 },
      { name = "under", conductivity = 9, box = { min = [0.31], max = [0.42] } },
      { conductivity = 1, box = { min = [0.2], max = [0.53] } }]
    boundary = { x_min.value = 0, x_max.value = 1 })");
  EXPECT_TRUE(mentions(solved.notes, "under"));
  EXPECT_EQ(solved.readings.at("SIZE.under"), 0);
  EXPECT_NEAR(solved.flow("x_max"), 1, 1e-9);
}

// An octahedron about (50, 47, 52), 30 from its middle to each corner.
std::string octahedron(int facets = 8) {
  std::string text = "solid part\n";
  for (int n = 0; n < facets; ++n) {
    const auto way = [n](int bit) { return (n >> bit & 1) == 1 ? 30 : -30; };
    text += fmt::format(
        "facet normal 0 0 0\nouter loop\nvertex {} 47 52\nvertex 50 {} 52\nvertex 50 47 {}\n"
        "endloop\nendfacet\n",
        50 + way(0), 47 + way(1), 52 + way(2));
  }
  return text + "endsolid part\n";
}

Solved with_stl(const std::string& contents, const std::string& scale = ", scale = 0.01") {
  return part_in(
      "[11, 9, 10]", "[1, 1, 1]",
      fmt::format("stl = {{ file = '{}'{} }}", temporary_file("p.stl", contents), scale));
}

TEST(Stl, APartHasItsTrueVolumeHoweverItsFacetsFace) {
  expect_part(with_stl(octahedron()), 4 * std::pow(0.3, 3) / 3, 1e-3);
}

TEST(Stl, ABinaryFileWhoseTitleSaysSolidIsRead) {
  std::string bytes = std::string("solid").append(75, ' ').append({4, 0, 0, 0});
  const std::array<std::array<float, 3>, 4> corners{
      {{10, 10, 10}, {70, 10, 10}, {10, 90, 10}, {10, 10, 60}}};
  for (int n = 0; n < 4; ++n) {
    const std::array<std::array<float, 3>, 4> facet{
        {{}, corners[n], corners[(n + 1) % 4], corners[(n + 2) % 4]}};
    bytes.append(reinterpret_cast<const char*>(facet.data()), sizeof facet).append(2, '\0');
  }
  expect_part(with_stl(bytes), 0.6 * 0.8 * 0.5 / 6, 1e-3);
  EXPECT_TRUE(mentions(refusal([&] { with_stl(bytes.substr(0, 200)); }), "cut short"));
}

TEST(Stl, BadPartsAreRefused) {
  EXPECT_TRUE(mentions(refusal([] { with_stl(octahedron(7)); }), "closed"));
  EXPECT_TRUE(mentions(refusal([] { with_stl(octahedron(), ""); }), "millimetres"));
  EXPECT_TRUE(mentions(refusal([] { with_stl(octahedron(), ", scale = 1"); }), "outside the grid"));
  EXPECT_TRUE(mentions(refusal([] { with_stl(octahedron().substr(0, 400)); }), "p.stl"));
  EXPECT_TRUE(mentions(refusal([] { with_stl("x,y,z\n"); }), "no triangles"));
}

}  // namespace
}  // namespace nijimi::diffusion
