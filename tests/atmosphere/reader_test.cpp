#include "solved.hpp"

namespace nijimi::atmosphere {
namespace {

const std::string hill = R"toml(
model = "atmosphere"
grid = { cells = [20, 20], size = [20e3, 10e3], origin = [-10e3, 0] }
terrain.elevation = "1000 * exp(-(x / 3000)^2)"
air = { temperature = 280, wind = [10] }
boundary.absorber.from = 7000
time.end = 1e-9
)toml";

TEST(AirCase, BadInputIsNamed) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> faults{
      {{"terrain.elevation=3000 * exp(-(x / 1000)^2)"},
       "too steep: its slope is 2.02 at x = -1000"},
      {{"terrain.elevation=x / 10 + 1000"}, "periodic, so make these \"open\""},
      {{"terrain.elevation=9000"}, "beside the lid"},
      {{"terrain.elevation=z"}, "cannot have z"},
      {{"terrain.elevation=sqrt(x)"}, "at x = -9500"},
      {{"boundary.absorber.from=900"}, "the terrain reaches the absorber"},
      {{"boundary.absorber.from=9800"}, "below the top level"},
      {{"air.vapour=-0.001"}, "air.vapour: the value is negative"},
      {{"air.vapour=0.01 - z / 5e5"}, "at z = 5000."},
      {{"air.vapour=14"}, "kg/kg"},
      {{"air.relative_humidity=80"}, "not per cent"},
      {{"air.vapour=0", "initial.vapour_change=-1e-3"}, "negative vapour"},
      {{"initial.vapour_change=1e-3"}, "needs air.vapour"},
      {{"air.wind=[1,2,3]"}, "has 3 parts"},
      {{"air.wind=10"}, "[u] or [u, v]"},
      {{"grid={cells=[20,4,20], size=[2e4,4e3,1e4]}"}, "has 1 part, but a wind in 3-D is [u, v]"},
      {{"air.wind=['x']"}, "cannot have x"},
      {{"air.temperature=15"}, "kelvin"},
      {{"air.pressure=1000"}, "not hPa"},
      {{"air.theta=300"}, "together"},
      {{"air={theta=300}", "grid.size=[2e4,4e4]"}, "runs out at z = "},
      {{"air={}"}, "needs temperature, theta or a sounding"},
      {{"air.coriolis=45"}, "not a latitude"},
      {{"initial.theta_change=302"}, "a change, not the whole"},
      {{"initial.theta_change=y"}, "cannot have y"},
      {{"boundary.x_min=open"}, "give x_max"},
      {{"boundary.y_min=open"}, "unknown key"},
      {{"boundary.x_min=wall", "boundary.x_max=wall"}, "blow through this wall"},
      {{"boundary.ground=no-slip"}, "air.viscosity"},
      {{"boundary.sponge={width=1e4, rate=0.01}"}, "would fill the grid"},
      {{"boundary.sponge={width=5e3, rate=300}"}, "for a damping time"},
      {{"boundary.sponge.width=5"}, "in metres"},
      {{"grid.origin=[0,100]"}, "must start at 0"},
      {{"grid.cells=[20,1001]"}, "1000 levels"},
      {{"grid.z=[0,1000,4000,10000]"}, "unlike cells"},
      {{"probe=[{name='mine', at=[0,500]}]"}, "under the ground"}};
  for (const auto& [settings, words] : faults)
    EXPECT_TRUE(mentions(refusal([&given = settings] { Solved(hill, given); }), words));
}

TEST(AirCase, TheBaseStateIsHydrostaticAtTrueHeights) {
  const Solved run(hill);
  const auto& heights = run.fields.at("height");
  EXPECT_NEAR(heights[10], 250 + 0.975 * 1000 * std::exp(-1.0 / 36), 1e-9);
  for (std::size_t n = 0; n < heights.size(); ++n)
    ASSERT_NEAR(run.fields.at("base_pressure")[n], 1e5 * std::exp(-9.81 * heights[n] / (287 * 280)),
                1e-3);
}

TEST(AirCase, ProbesAndFormulasTakeTrueHeights) {
  const Solved run(hill, {"initial.theta_change=z / 1000 + x / 1e4",
                          "probe=[{name='aloft', at=[-2200,3000]}, {name='summit', at=[500,0]}]"});
  EXPECT_NEAR(run.probe("aloft.theta_change"), 3 - 0.22, 1e-9);
  EXPECT_NEAR(run.probe("summit.theta_change"), run.fields.at("height")[10] / 1000 + 0.05, 1e-9);
}

TEST(AirCase, LikelySurprisesGetANote) {
  EXPECT_EQ(Solved(hill).notes, "");
  EXPECT_TRUE(mentions(Solved(hill, {"boundary={}"}).notes, "the lid will reflect"));
  EXPECT_TRUE(
      mentions(Solved(hill, {"terrain.elevation=x / 100"}).notes, "a cliff of up to 190 m"));
  EXPECT_TRUE(mentions(Solved(hill, {"air={theta='288 - 0.0065 * z'}"}).notes, "will overturn"));
  EXPECT_TRUE(mentions(Solved(hill, {"air.vapour=0.01"}).notes, "cloud forms at once"));
}

}  // namespace
}  // namespace nijimi::atmosphere
