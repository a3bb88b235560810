// Contacts, capacity that varies, reactions, convection that varies, and voids. These also run on
// several ranks.

#include <fmt/format.h>

#include <numbers>

#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

constexpr std::array both_schemes{"time.scheme=explicit", "time.scheme=implicit"};

TEST(Materials, AContactAddsItsResistanceOnAFaceOrWithinACell) {
  for (const double joint : {0.5, 0.43}) {
    const Solved solved(fmt::format(R"(
      grid = {{ cells = [12, 6], size = [1, 1] }}
      material = [{{ name = "a", conductivity = 1 }}, {{ name = "b", conductivity = 4, where = "x > {}" }}]
      contact = [{{ between = ["b", "a"], resistance = 0.25 }}]
      boundary = {{ x_min.value = 0, x_max.value = 1 }})",
                                    joint));
    const double flux = 1 / (joint + 0.25 + (1 - joint) / 4);
    EXPECT_NEAR(solved.flow("x_max"), flux, 1e-8);
    EXPECT_NEAR(solved.readings.at("MAX.a"), joint * flux, 1e-8);
    EXPECT_NEAR(solved.readings.at("MIN.b"), (joint + 0.25) * flux, 1e-8);
  }
}

// With c = 1 + u, the heat is u + u² / 2, and 3 more once it has melted.
TEST(Materials, HeatThatIsPutInIsEnthalpy) {
  for (const char* scheme : both_schemes) {
    for (const auto& [heat, u] : {std::pair{0.625, 0.5}, {2.5, 1.0}, {7.0, 2.0}}) {
      const Solved solved(R"(
        grid = { cells = [12], size = [1] }
        [[material]]
        name = "wax"
        conductivity = 1
        capacity = { table = [[0, 1], [9, 10]] }
        melting = { from = 1, to = 1, latent_heat = 3 }
        power = 1)",
                          {scheme, fmt::format("time.end={}", heat)});
      EXPECT_NEAR(solved.readings.at("MEAN.wax"), u, 1e-5) << scheme;
    }
  }
}

// Neumann's solution at a Stefan number of 1: the front is at 2 λ √t, with λ = 0.620063.
TEST(Materials, AFrontMeltsAndFreezesAtNeumannsPace) {
  constexpr double lambda = 0.620063;
  for (const char* scheme : both_schemes) {
    for (const double wall : {1.0, -1.0}) {
      const Solved solved(R"(
        grid = { cells = [60], size = [1] }
        material = [{ conductivity = 1, melting = { from = 0, to = 0, latent_heat = 1 } }]
        probe = [{ name = "p", at = [0.3] }]
        time.end = 0.25)",
                          {scheme, fmt::format("boundary.x_min.value={}", wall),
                           wall > 0 ? "initial.value=0" : "initial.value=1e-4"});
      EXPECT_NEAR(solved.readings.at("TOTAL.x_min"),
                  wall / std::sqrt(std::numbers::pi) / std::erf(lambda), 3e-3);
      EXPECT_NEAR(solved.probe("p"), wall * (1 - std::erf(0.3) / std::erf(lambda)), 1e-2);
    }
  }
}

TEST(Materials, ALiquidJustAboveItsMeltingPointHasAllItsLatentHeat) {
  const Solved solved(R"(
    grid = { cells = [12], size = [1] }
    material = [{ name = "water", conductivity = 1, source = -1, melting = { from = 273, to = 273, latent_heat = 5 } }]
    initial.value = 273.001
    time.end = 7)");
  EXPECT_NEAR(solved.readings.at("MEAN.water"), 271.001, 1e-6);
}

// A lump at its melting point takes in a steady flow, by any kind of side.
TEST(Materials, MeltingWorksWithConvectionAndRadiation) {
  for (const char* scheme : both_schemes) {
    const Solved solved(R"(
      temperature_unit = "K"
      grid = { cells = [12], size = [0.01] }
      material = [{ conductivity = 1e3, capacity = 1e9, melting = { from = 300, to = 300, latent_heat = 1e10 } }]
      initial.value = 300
      boundary.x_max = { convection = 10, emissivity = 0.5, ambient = 400, flux = 70 }
      time.end = 100)",
                        {scheme});
    const double flux = 70 + 10 * 100 + 0.5 * 5.670374419e-8 * (256e8 - 81e8);
    EXPECT_NEAR(solved.readings.at("TOTAL.x_max"), 100 * flux, 1e-4 * 100 * flux);
    EXPECT_NEAR(solved.summary.max, 300, 0.01);
  }
}

TEST(Materials, ImplicitStepsFollowAnyCaseFromRest) {
  for (const char* material :
       {"material.0.capacity=1", "material.0.capacity={table=[[9,1],[10,2]]}",
        "material.0.source=1e-9 * u^2"}) {
    const Solved solved(R"(
      grid = { cells = [40], size = [1] }
      material = [{ name = "rod", conductivity = 1 }]
      boundary.x_min.value = "t"
      time = { end = 4, scheme = "implicit" })",
                        {material});
    EXPECT_LT(solved.error_from("t - x + x^2 / 2"), 1e-3) << material;
  }
}

TEST(Materials, ASourceMayDependOnU) {
  const Solved fin(R"(
    grid = { cells = [200], size = [1] }
    material = [{ name = "fin", conductivity = 1, source = "-4 * u" }]
    boundary.x_min.value = 1)");
  EXPECT_LT(fin.error_from("cosh(2 * (1 - x)) / cosh(2)"), 2e-5);
  EXPECT_NEAR(fin.readings.at("POWER.fin"), -2 * std::tanh(2), 1e-4);

  for (const char* scheme : {"time.scheme=explicit", "time.scheme=auto"}) {
    const Solved logistic(R"toml(
      grid = { cells = [12, 6], size = [1, 1] }
      material = [{ conductivity = 1, source = "2 * t * u * (1 - u)" }]
      initial.value = 0.1
      time.end = 1.5)toml",
                          {scheme});
    EXPECT_LT(logistic.error_from("1 / (1 + 9 * exp(-t^2))"), 2e-3) << scheme;
  }
}

// Bratu's problem has none above 3.51.
TEST(Materials, ARunawayReactionHasNoSteadyState) {
  EXPECT_TRUE(mentions(refusal([] {
                         Solved(R"toml(
    grid = { cells = [40], size = [1] }
    material = [{ conductivity = 1, source = "4 * exp(u)" }]
    boundary = { x_min.value = 0, x_max.value = 0 })toml");
                       }),
                       "steady"));
}

TEST(Materials, ConvectionMayVaryInTimeAndSpace) {
  for (const char* scheme : both_schemes) {
    const Solved lump(R"(
      grid = { cells = [12, 6], size = [1, 1] }
      material = [{ conductivity = 1e3, capacity = 1e3 }]
      boundary.y_max = { convection = "1e-3 * x * t", ambient = 0 }
      initial.value = 1
      time.end = 10)",
                      {scheme});
    EXPECT_NEAR(lump.readings.at("TOTAL.y_max"), 1e3 * std::expm1(-2.5e-5), 2e-5) << scheme;
  }
}

TEST(Materials, AVoidInsulatesAndHasNoValue) {
  const Solved solved(R"(
    grid = { cells = [12, 8], size = [1, 1] }
    material = [{ conductivity = 2 }, { void = true, where = "y > 0.43" }]
    boundary = { x_min.value = 5, x_max.value = 6 })");
  EXPECT_NEAR(solved.flow("x_max"), 2 * 0.43, 1e-8);
  EXPECT_NEAR(solved.summary.min, 5, 1e-8);
  EXPECT_TRUE(std::isnan(solved.at({3, 7, 0})));
}

}  // namespace
}  // namespace nijimi::diffusion
