#include <fmt/format.h>

#include <numbers>

#include "solved.hpp"

namespace nijimi::flood {
namespace {

// A lake, held at 3 m behind a levee, beyond which the water runs away downhill.
const std::string polder = R"toml(
  model = "flood"
  grid = { cells = [20, 10], size = [200, 100] }
  terrain = { elevation = "-max(x - 140, 0) / 10", manning = 0.01 }
  initial.level = "3 * (x < 90) - 9 * (x > 90)"
  boundary = { x_min.level = 3, x_max = "open" }
  levee = [{ name = "dyke", line = [[100, -1], [100, 101]], crest = 2.7 }]
  time.end = 600)toml";

double honma(double head) { return 1.55 * std::pow(head, 1.5); }

TEST(Levee, PassesTheWeirsLawOverItsTrueLengthAtAnyAngle) {
  for (const double shift : {0.0, 10.0, 30.0}) {
    const std::string line =
        fmt::format("levee.dyke.line=[[{},0],[{},100]]", 100 - shift, 100 + shift);
    const double expected = std::hypot(2 * shift, 100) * honma(0.3);
    const Solved solved(polder, {line, "initial.level=3 * (x < 60)"});
    EXPECT_NEAR(solved.readings.at("DISCHARGE.dyke"), expected, 0.02 * expected) << shift;
  }
}

TEST(Levee, HoldsEveryDropBelowItsCrest) {
  const Solved solved(
      polder,
      {"levee.dyke={name='dyke',crest=9,line=[[95,-1],[125,25],[95,55],[115,55],[105,101]]}"});
  visit_cells(solved.grid.box().with_range(0, 13, 20), [&](const Cell& cell) {
    EXPECT_EQ(solved.fields.at("max_depth")[solved.grid.box().position(cell)], 0);
  });
}

TEST(Levee, ABreachOpensAtItsTimeOrItsLevel) {
  const auto flow = [](const std::string& trigger, double end) {
    return Solved(polder, {"levee.dyke.crest=9", fmt::format("time.end={}", end),
                           "boundary.x_min.level=min(2 + t / 200, 3)",
                           "initial.level=2 * (x < 100) - 9 * (x > 100)",
                           "levee.dyke.breach={at=[100,43],width=17,bottom=2.2," + trigger + "}"})
        .readings.at("DISCHARGE.dyke");
  };
  const double open = 17 * honma(0.8);
  EXPECT_EQ(flow("start=400", 399), 0);
  EXPECT_NEAR(flow("start=400,duration=50", 900), open, 0.02 * open);
  EXPECT_EQ(flow("level=2.8", 120), 0);
  EXPECT_NEAR(flow("level=2.8", 900), open, 0.02 * open);
  EXPECT_EQ(flow("level=3.5", 900), 0);
}

const std::string road = R"toml(
  model = "flood"
  grid = { cells = [12, 3], size = [60, 15] }
  terrain = { elevation = "abs(x - 30) < 5 ? 9 : 0", manning = 0.1 }
  initial.level = "x < 30 ? 3 : 2"
  boundary = { x_min.level = 3, x_max.level = 2 }
  culvert = [{ name = "pipe", from = [20.5, 7.5], to = [40.5, 7.5], diameter = 1, manning = 0.013 }]
  transect = [{ name = "over", line = [[30, 0], [30, 15]] }, { name = "below", line = [[50, 0], [50, 15]] }]
  time.end = 600)toml";

TEST(Culvert, DrownedItLosesTheHeadInEitherDirection) {
  const auto full_flow = [](const Solved& solved, double area, double radius) {
    const double head = solved.at({4, 1, 0}) - solved.at({8, 1, 0});
    EXPECT_NEAR(head, 1, 0.04);
    return area * std::sqrt(2 * 9.81 * head /
                            (1.5 + 2 * 9.81 * 0.013 * 0.013 * 20 / std::pow(radius, 4.0 / 3)));
  };
  const Solved pipe(road);
  EXPECT_NEAR(pipe.readings.at("DISCHARGE.pipe") / full_flow(pipe, std::numbers::pi / 4, 0.25), 1,
              0.01);
  EXPECT_EQ(pipe.readings.at("DISCHARGE.over"), pipe.readings.at("DISCHARGE.pipe"));
  const Solved box(
      road,
      {"culvert=[{name='box',from=[40.5,7.5],to=[20.5,7.5],width=1.2,height=0.8,manning=0.013}]"});
  EXPECT_NEAR(box.readings.at("DISCHARGE.box") / full_flow(box, 0.96, 0.24), -1, 0.01);
}

// HDS-5, for a square-edged pipe under a head H:  H / D = 0.0398 (1.811 Q / (A √D))² + 0.67.
TEST(Culvert, WithAFreeOutletItsInletControls) {
  const Solved solved(road, {"terrain.elevation=abs(x - 30) < 5 ? 9 : -(x > 30) * x / 20",
                             "initial.level=x < 30 ? 3 : -9", "boundary.x_max=open"});
  const double expected = std::numbers::pi / 4 / 1.811 * std::sqrt((3 - 0.67) / 0.0398);
  EXPECT_NEAR(solved.readings.at("DISCHARGE.pipe"), expected, 0.01 * expected);
  EXPECT_NEAR(solved.readings.at("DISCHARGE.below"), expected, 0.01 * expected);
}

TEST(Culvert, LevelsTwoPondsAndDrainsNoneBelowItsInvert) {
  const Solved joined(road, {"boundary={}", "time.end=3000"});
  EXPECT_NEAR(joined.at({0, 0, 0}), 2.5, 0.005);
  EXPECT_NEAR(joined.at({11, 0, 0}), 2.5, 0.005);
  const Solved perched(road, {"boundary={}", "time.end=3000", "culvert.pipe.invert=[2.8,2.7]"});
  EXPECT_GT(perched.at({0, 0, 0}), 2.8);
  EXPECT_LT(perched.at({0, 0, 0}), 2.87);
}

TEST(Area, ChangesTheCellsWhoseCentresItHolds) {
  const Solved solved(road, {"time.end=1",
                             "area=[{polygon=[[0,0],[16,0],[0,16]],raise=0.5},{polygon=[[0,0],[5,0]"
                             ",[5,5],[0,5]],raise=1}]"});
  const std::vector<double>& ground = solved.fields.at("elevation");
  EXPECT_EQ((std::array{ground[0], ground[2], ground[3], ground[13], ground[14]}),
            (std::array{1.5, 0.5, 0.0, 0.5, 0.0}));
  const std::vector<std::string> by_area{
      "area=[{polygon=[[0,0],[15,0],[15,15],[0,15]],manning=0.5}]", "time.end=30"};
  EXPECT_EQ(Solved(road, by_area).field,
            Solved(road, {"terrain.manning=x < 15 ? 0.5 : 0.1", "time.end=30"}).field);
}

TEST(Structures, BadInputIsNamed) {
  const auto expect = [](const std::string& text, const std::string& setting,
                         const std::string& words) {
    EXPECT_TRUE(mentions(refusal([&] { Solved(text, {setting}); }), words));
  };
  expect(polder, "levee.dyke.crest=-1", "crest is a level, not a height");
  expect(polder, "levee.dyke.crest=[1,2,3]", "has 3 levels, but the line has 2 points");
  expect(polder, "levee.dyke.breach={at=[10,50],width=9,bottom=1,start=0}",
         "is 90 m from the levee");
  expect(polder, "levee.dyke.breach={at=[100,50],width=9,bottom=5,start=0}",
         "must be below the crest");
  expect(road, "culvert.pipe.diameter=900", "give it in metres");
  expect(road, "culvert.pipe.to=[21,7.5]", "are in one cell");
  expect(road, "area=[{polygon=[[0,0],[1,0],[0,1]],raise=1}]", "holds the centre of no cell");
}

}  // namespace
}  // namespace nijimi::flood
