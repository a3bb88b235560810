// Sources in layers that are thinner than a cell. These also run on several ranks.

#include <fmt/format.h>
#include <rapidcheck.h>

#include <numbers>

#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

// Per square metre, from the die's bare face: 0.15 mm of it, 0.02 mm of paste, and then copper.
const std::string die_on_copper = R"(
  grid = { cells = [10, 6], size = [4e-3, 1] }
  material = [{ name = "copper", conductivity = 400, capacity = 3.4e6 },
    { name = "paste", conductivity = 4, capacity = 2e6, box = { min = [15e-5, 0], max = [17e-5, 1] } },
    { name = "die", conductivity = 130, capacity = 1.6e6, power = 1e6, box = { min = [0, 0], max = [15e-5, 1] } }]
  probe = [{ name = "inside", at = [5e-5, 0.4] }, { name = "face", at = [0, 0.4] }])";
constexpr double through_die = 15e-5 / 130;
constexpr double behind_die = 2e-5 / 4 + 383e-5 / 400;

TEST(HeatedLayers, ADieIsWarmerThanTheCopperInItsCell) {
  for (const char* cells : {"grid.cells=[10,6]", "grid.cells=[17,6]"}) {
    const Solved solved(die_on_copper, {cells, "boundary.x_max.value=0"});
    const double back = 1e6 * behind_die;
    const double own = 1e6 * through_die / 2;
    for (const char* key : {"MAX.die", "SURFACE_MIN.x_min", "SURFACE_MAX.x_min", "PROBE.face"})
      EXPECT_NEAR(solved.readings.at(key), back + own, 1e-4) << key;
    EXPECT_NEAR(solved.summary.max, back + own, 1e-4);
    EXPECT_NEAR(solved.readings.at("MIN.die"), back, 1e-4);
    EXPECT_NEAR(solved.readings.at("MEAN.die"), back + own * 2 / 3, 1e-4);
    EXPECT_NEAR(solved.readings.at("MEAN.paste"), back - 2.5, 1e-4);
    EXPECT_NEAR(solved.probe("inside"), back + own * 8 / 9, 1e-4);
  }
}

TEST(HeatedLayers, ACooledDieSharesItsHeatBetweenItsTwoFaces) {
  for (const auto& [side, film] :
       {std::pair{"{value=0}", 0.0}, {"{convection=1e5,ambient=0}", 1e-5}}) {
    const Solved solved(die_on_copper, {fmt::format("boundary={{x_min={},x_max.value=0}}", side)});
    const double out = 1e6 * (behind_die + through_die / 2) / (behind_die + through_die + film);
    EXPECT_NEAR(solved.flow("x_min"), -out, 1);
    EXPECT_NEAR(solved.probe("face"), out * film, 1e-4);
    EXPECT_NEAR(solved.probe("inside"), out * (film + through_die / 3) - 1e6 * through_die / 18,
                1e-4);
    EXPECT_NEAR(solved.readings.at("MAX.copper"), (1e6 - out) * 383e-5 / 400, 1e-4);
  }
}

TEST(HeatedLayers, TheSurfaceOfADieRadiatesAtItsOwnTemperature) {
  const Solved solved(die_on_copper, {"temperature_unit=K", "material.2.power=1e7",
                                      "boundary={x_min={emissivity=1,ambient=0},x_max.value=300}"});
  const double face = solved.probe("face");
  const double out = 5.670374419e-8 * std::pow(face, 4);
  EXPECT_NEAR(solved.flow("x_min") / -out, 1, 1e-3);
  EXPECT_NEAR(face, 300 + (1e7 - out) * (behind_die + through_die) - 1e7 * through_die / 2, 1e-3);
}

TEST(HeatedLayers, OneRankFindsTheMeanOfAFilmAnywhereInAWall) {
  EXPECT_TRUE(rc::check([] {
    const auto part = [] { return *rc::gen::resize(100, rc::gen::inRange(1, 1000)) / 1000.0; };
    const double start = 0.2 + 0.6 * part() + 1e-5;
    const double thickness = 1e-3 * part();
    const double own = 10 * part() + 1;  // resistance
    const Solved solved(fmt::format(R"(
      grid = {{ cells = [10], size = [1] }}
      material = [{{ conductivity = 1 }},
        {{ name = "film", conductivity = {}, power = 1, box = {{ min = [{}], max = [{}] }} }}]
      boundary = {{ x_min.value = 0, x_max.value = 0 }})",
                                    thickness / own, start, start + thickness));
    const double left = start + own / 2;
    const double whole = 1 - thickness + own;
    // A node within the film has a little of the wall's resistance on its wrong side.
    RC_ASSERT(std::abs(solved.readings.at("MEAN.film") - (left * (1 - left / whole) - own / 6)) <
              2e-3);
  }));
}

TEST(HeatedLayers, AChipInAPackageHasTheRiseOfItsLayersUpToItsEdges) {
  // The base conducts so well that it stays at 0.
  for (const char* around : {"void = true", "conductivity = 1e-7"}) {
    const Solved solved(fmt::format(R"(
      grid = {{ cells = [9, 8, 6], size = [1, 1, 0.6] }}
      material = [{{ conductivity = 1e6 }}, {{ {}, box = {{ min = [0, 0, 0.36], max = [1, 1, 0.6] }} }},
        {{ conductivity = 0.01, box = {{ min = [0.26, 0.2, 0.36], max = [0.76, 0.7, 0.37] }} }},
        {{ name = "chip", conductivity = 0.1, power = 1, box = {{ min = [0.26, 0.2, 0.37], max = [0.76, 0.7, 0.39] }} }}]
      boundary.z_min.value = 0)",
                                    around));
    EXPECT_NEAR(solved.readings.at("MAX.chip"), 4 * (1 + 0.2 / 2), 1e-3) << around;
    EXPECT_NEAR(solved.readings.at("MEAN.chip"), 4 * (1 + 0.2 / 3), 1e-3) << around;
  }
}

TEST(HeatedLayers, ACoatWithACellOfItsOwnDoesNotReachItsNode) {
  const Solved solved(R"(
    grid = { cells = [10, 6], size = [1, 1] }
    material = [{ conductivity = 1 }, { void = true, box = { min = [0.5, 0], max = [1, 1] } },
      { name = "coat", conductivity = 0.01, power = 1, box = { min = [0.5, 0], max = [0.51, 1] } }]
    boundary.x_min.value = 0
    probe = [{ name = "middle", at = [0.505, 0.4] }])");
  EXPECT_NEAR(solved.readings.at("MAX.coat"), 0.5 + 0.5, 1e-5);
  EXPECT_NEAR(solved.readings.at("MEAN.coat"), 0.5 + 1.0 / 3, 1e-5);
  EXPECT_NEAR(solved.probe("middle"), 0.5 + 0.375, 1e-5);
}

// The paint's resistance, capacity and power are all 1. The base stays at 0.
const std::string paint = R"(
  grid = { cells = [8, 6], size = [1, 1] }
  material = [{ conductivity = 1e4, capacity = 1e7 },
    { name = "paint", conductivity = 0.01, capacity = 100, source = 100, box = { min = [0, 0], max = [0.01, 1] } }]
  boundary.x_max.value = 0
  probe = [{ name = "face", at = [0, 0.25] }])";

TEST(HeatedLayers, ASourceMayFadeWithDepthAndVaryAlongTheLayer) {
  const Solved solved(paint, {"material.1.source=800 * y * exp(-200 * x)"});
  // At y = 1/4 it is 2 exp(−2 s) in the part s of the depth, which is weighted by 1 − s.
  EXPECT_NEAR(solved.probe("face"), (1 + std::exp(-2)) / 2, 0.01);
}

TEST(HeatedLayers, TheRiseTakesItsTime) {
  // Carslaw and Jaeger's slab with a source, one face held and one insulated.
  const auto exact = [](double time) {
    double value = 0.5;
    for (int n = 0; n < 200 && time > 0; ++n) {
      const double wave = (n + 0.5) * std::numbers::pi;
      value -= (n % 2 == 0 ? 2 : -2) * std::exp(-wave * wave * time) / std::pow(wave, 3);
    }
    return time > 0 ? value : 0;
  };
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    for (const double end : {1e-3, 0.4, 5.0}) {
      const Solved solved(paint, {scheme, fmt::format("time.end={}", end)});
      EXPECT_NEAR(solved.probe("face") / exact(end), 1, 0.15) << end;
    }
    const Solved pulse(paint,
                       {scheme, "time.end=0.6", "material.1.source=100 * (t < 0.3 && y < 0.5)"});
    EXPECT_NEAR(pulse.readings.at("MAX_PEAK.paint") / exact(0.3), 1, 0.15);
    EXPECT_NEAR(pulse.probe("face") / (exact(0.6) - exact(0.3)), 1, 0.15);
  }
}

TEST(HeatedLayers, AnInsulatedSideHasTheValueOfTheLayerThatTouchesIt) {
  const Solved solved(R"(
    grid = { cells = [10, 6], size = [1, 1] }
    material = [{ conductivity = 1 }, { conductivity = 0.01, box = { min = [0.96, 0], max = [1, 1] } },
      { conductivity = 1e5, power = 1, box = { min = [0.98, 0], max = [0.99, 1] } }]
    boundary.x_min.value = 0)");
  EXPECT_NEAR(solved.readings.at("SURFACE_MIN.x_max"), 2.96, 1e-5);
  EXPECT_NEAR(solved.readings.at("SURFACE_MAX.x_max"), 2.96, 1e-5);
}

}  // namespace
}  // namespace nijimi::diffusion
