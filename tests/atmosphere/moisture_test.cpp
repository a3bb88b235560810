#include "atmosphere/moisture/kessler.hpp"
#include "solved.hpp"

namespace nijimi::atmosphere {
namespace {

Parcel parcel_at(double pressure, double temperature, double vapour_ratio) {
  const double dry = pressure / (temperature * (287 + 461.5 * vapour_ratio));
  return {dry, dry * vapour_ratio, 0, 0, temperature};
}

double energy_of(const Parcel& air) {
  return (717 * air.dry + (1870 - 461.5) * air.vapour + 4190 * (air.cloud + air.rain)) *
             air.temperature +
         3134708 * air.vapour;
}

TEST(Kessler, RainFallsAtItsSpeed) {
  EXPECT_NEAR(Kessler::fall_speed(0.001, 1.2, 1.2), 5.52, 0.005);
  EXPECT_NEAR(Kessler::fall_speed(0.001, 0.3, 1.2), 2 * 5.52, 0.01);
}

TEST(Kessler, AirAdjustsToSaturationAtConstantVolume) {
  Parcel air = parcel_at(1e5, 300, 0.025);
  Kessler::change_phases(air, 1);
  EXPECT_NEAR(air.temperature, 301.304, 0.001);
  EXPECT_NEAR(air.cloud / air.dry, 0.427e-3, 1e-6);
  EXPECT_NEAR(air.pressure(), 100368, 1);
}

TEST(Kessler, CloudTurnsToRainButNoMoreThanThereIs) {
  Parcel air = parcel_at(1e5, 290, 0.012);
  air.cloud = 0.002 * air.dry;
  air.rain = 0.001 * air.dry;
  EXPECT_NEAR(Kessler::conversion(air) / air.dry, 1e-6 + 2.2 * 0.002 * std::pow(0.001, 0.875),
              1e-15);
  Kessler::change_phases(air, 1e6);
  EXPECT_EQ(air.cloud, 0);
}

TEST(Kessler, RainEvaporatesUpToSaturationAndKeepsTheEnergy) {
  Parcel before = parcel_at(9e4, 295, 0.008);
  before.rain = 0.02;
  Parcel after = before;
  Kessler::change_phases(after, 1e5);
  EXPECT_NEAR(after.vapour, after.saturated_vapour(), 1e-12);
  EXPECT_NEAR(after.vapour + after.rain, before.vapour + before.rain, 1e-16);
  EXPECT_NEAR(energy_of(after), energy_of(before), 1e-8);
}

const std::string shower = R"toml(
model = "atmosphere"
grid = { cells = [24, 20], size = [12e3, 6e3] }
terrain.elevation = "300 * exp(-((x - 6000) / 2000)^2)"
air = { temperature = "295 - 0.006 * z", relative_humidity = 0.95, wind = [8] }
initial.vapour_change = "0.02 * (abs(x - 3000) < 1500 && abs(z - 1500) < 600)"
boundary = { x_min = "open", x_max = "open", absorber.from = 4500 }
time.end = 500
)toml";

TEST(MoistAir, SharpCloudsRainAndNoWaterIsNegativeOrLost) {
  for (const char* viscosity : {"0", "300", "smagorinsky"}) {
    const Solved run(shower, {std::string("air.viscosity=") + viscosity});
    for (const std::string field : {"vapour", "cloud", "rain", "rainfall"}) {
      EXPECT_GE(run.readings.at("MIN." + field), 0);
      EXPECT_GT(run.readings.at("MAX." + field), 1e-4);
    }
    EXPECT_LT(run.summary.balance(), 1e-13);
    double fallen = 0;
    for (const double millimetres : run.fields.at("rainfall")) fallen += millimetres / 1000 * 500;
    EXPECT_NEAR(run.readings.at("VOLUME.rain"), fallen, 1e-12 * fallen);
  }
}

TEST(MoistAir, CloudThatMayNotRainStaysAloft) {
  const Solved run(shower, {"air.clouds=no-rain", "time.end=100"});
  EXPECT_GT(run.readings.at("MAX.cloud"), 2e-3);
  EXPECT_EQ(run.readings.at("MAX.rain"), 0);
}

TEST(MoistAir, AUniformTracerStaysUniform) {
  const Solved run(shower, {"air={temperature=280, vapour=1e-9, wind=[8], viscosity='smagorinsky'}",
                            "initial={theta_change='3 * (x < 3000)'}"});
  EXPECT_NEAR(run.readings.at("MIN.vapour"), 1e-9, 1e-21);
  EXPECT_NEAR(run.readings.at("MAX.vapour"), 1e-9, 1e-21);
}

TEST(MoistAir, SaturatedAirAtRestStaysAtRest) {
  const Solved run(
      shower, {"air={temperature='290 - 0.004 * z', water=0.02, clouds='no-rain'}", "initial={}"});
  EXPECT_LT(std::max(run.summary.max, -run.summary.min), 1e-4);
}

}  // namespace
}  // namespace nijimi::atmosphere
