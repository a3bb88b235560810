#include <fmt/format.h>

#include "flood/structures/weir.hpp"
#include "solved.hpp"

namespace nijimi::flood {
namespace {

// Walls 50 m high keep these rivers to themselves.
const std::string canal = R"toml(
  model = "flood"
  grid = { cells = [8, 8], size = [2000, 2000], origin = [0, -1000] }
  terrain = { elevation = 50, manning = 0.03 }
  time.end = 20000
  node = [{ name = "top", at = [0, 0], bed = 2, discharge = 20 },
          { name = "end", at = [2000, 0], bed = 0, normal_slope = 0.001 }]
  reach = [{ name = "main", from = "top", to = "end", manning = 0.03, spacing = 50, section.width = 10 }]
  probe = [{ name = "half", at = [1000, 0], reach = "main" }])toml";

double manning_discharge(double area, double perimeter) {
  return area * std::pow(area / perimeter, 2.0 / 3) * std::sqrt(0.001) / 0.03;
}

TEST(River, ARectangleFillsFromDryToNormalDepth) {
  const Solved solved(canal);
  EXPECT_NEAR(solved.probe("half"), 1.645567, 1e-5);
  EXPECT_NEAR(solved.readings.at("DISCHARGE.main"), 20, 1e-4);
}

TEST(River, ATrapezoidIsTheSameSurveyed) {
  const double depth = Solved(canal, {"reach.main.section={width=4,side_slope=2}"}).probe("half");
  EXPECT_NEAR(manning_discharge(depth * (4 + 2 * depth), 4 + 2 * depth * std::sqrt(5)), 20, 1e-3);
  const Solved surveyed(
      canal, {"reach.main={name='main',from='top',to='end',manning=0.03,spacing=50,surveys=["
              "{along=0,points=[[0,7],[4,5],[10,2],[14,2],[24,7]]},{along=2000,points=[[0,5],[10,0]"
              ",[14,0],[24,5]]}]}"});
  EXPECT_NEAR(surveyed.probe("half"), depth, 1e-9);
}

// Against the equation of gradually varied flow, integrated upstream from the held level.
TEST(River, BackwaterBehindAHeldLevel) {
  double depth = 3;
  for (int n = 0; n < 100'000; ++n) {
    const double friction = 0.001 * std::pow(20 / manning_discharge(10 * depth, 10 + 2 * depth), 2);
    depth -= 0.01 * (0.001 - friction) / (1 - 4 / (9.81 * depth * depth * depth));
  }
  EXPECT_NEAR(Solved(canal, {"node.end={name='end',at=[2000,0],bed=0,level=3}"}).probe("half"),
              depth, 0.005 * depth);
}

TEST(River, AConfluenceAddsAndABranchDivides) {
  const auto reach = [](const char* from, const char* to, double manning) {
    return fmt::format(
        "{{name='{0}-{1}',from='{0}',to='{1}',manning={2},spacing=50,section.width=10}}", from, to,
        manning);
  };
  const Solved solved(canal,
                      {"probe=[]",
                       "node=[{name='a',at=[0,600],bed=3,discharge=8},{name='b',at=[0,-600],bed=3,"
                       "discharge=12},{name='join',at=[800,0],bed=2},"
                       "{name='fork',at=[1800,0],bed=1},{name='c',at=[2600,600],bed=0,normal_slope="
                       "0.001},{name='d',at=[2600,-600],bed=0,normal_slope=0.001}]",
                       fmt::format("reach=[{},{},{},{},{}]", reach("a", "join", 0.03),
                                   reach("join", "b", 0.03), reach("join", "fork", 0.03),
                                   reach("fork", "c", 0.02), reach("fork", "d", 0.06))});
  EXPECT_NEAR(solved.readings.at("DISCHARGE.join-b"), -12, 1e-3);
  EXPECT_NEAR(solved.readings.at("DISCHARGE.join-fork"), 20, 1e-3);
  // At one depth and slope, discharge goes as 1 / n.
  EXPECT_NEAR(solved.readings.at("DISCHARGE.fork-c"), 15, 1e-3);
  EXPECT_NEAR(solved.readings.at("DISCHARGE.fork-d"), 5, 1e-3);
}

// The reach, with surveys in place of its section. Each is its place, and its points over the bed.
std::string surveyed_canal(
    const std::vector<std::pair<double, std::vector<std::array<double, 2>>>>& surveys,
    const std::string& manning = "0.03", const std::string& banks = "") {
  std::string text =
      "reach.main={name='main',from='top',to='end',spacing=50,manning=" + manning + ",surveys=[";
  for (const auto& [along, points] : surveys) {
    text += fmt::format("{{along={},{}points=[", along, banks);
    for (const auto& [offset, height] : points)
      text += fmt::format("[{},{}],", offset, 2 - along / 1000 + height);
    text += "]},";
  }
  return text + "]}";
}

std::vector<std::array<double, 2>> rectangle(double width, double floor = 0) {
  return {{0, 9}, {0, floor}, {width, floor}, {width, 9}};
}

// Critical flow through a throat needs a head of 1.5 (q² / g)^(1/3) over its floor.
TEST(River, AThroatBetweenTwoPoolsChokesIt) {
  for (const auto& [width, floor] : {std::pair{10.0, 2.0}, {2.0, 0.0}}) {
    for (const double along : {1004.0, 1021.0, 1043.0}) {
      const Solved solved(canal, {surveyed_canal({{0, rectangle(10)},
                                                  {along - 1, rectangle(10)},
                                                  {along, rectangle(width, floor)},
                                                  {along + 3, rectangle(width, floor)},
                                                  {along + 4, rectangle(10)},
                                                  {2000, rectangle(10)}})});
      const double head =
          solved.probe("half") + std::pow(solved.readings.at("SPEED.half"), 2) / (2 * 9.81);
      EXPECT_NEAR(head, floor + 1.5 * std::cbrt(400 / (width * width) / 9.81), 0.06) << along;
    }
  }
}

// Against the energy equation, integrated upstream from the held level.
TEST(River, ItsShapeVariesSmoothlyBetweenSurveys) {
  double depth = 2;
  for (int n = 0; n < 100'000; ++n) {
    const double width = 45 - 20 * n / 1e5;
    const double friction =
        0.001 * std::pow(20 / manning_discharge(width * depth, width + 2 * depth), 2);
    const double froude_squared = 400 / (9.81 * width * width * depth * depth * depth);
    depth -=
        0.01 * (0.001 - friction + froude_squared * depth * 0.02 / width) / (1 - froude_squared);
  }
  const Solved solved(canal, {surveyed_canal({{0, rectangle(5)}, {2000, rectangle(45)}}),
                              "node.end={name='end',at=[2000,0],level=2}"});
  EXPECT_NEAR(solved.probe("half"), depth, 0.01 * depth);
}

TEST(River, ItsChannelAndOverbanksEachHaveTheirOwnConveyance) {
  const std::vector<std::array<double, 2>> compound{{0, 9},  {0, 1},  {40, 1}, {40, 0},
                                                    {50, 0}, {50, 1}, {70, 1}, {70, 9}};
  for (const char* banks : {"banks=[40,50],", ""}) {
    const double depth =
        Solved(canal, {surveyed_canal({{0, compound}, {2000, compound}}, "[0.06,0.03,0.12]", banks),
                       "time.end=40000"})
            .probe("half");
    const double over = depth - 1;
    EXPECT_NEAR(manning_discharge(10 * depth, 12) + manning_discharge(40 * over, 40 + over) / 2 +
                    manning_discharge(20 * over, 20 + over) / 4,
                20, 0.01)
        << banks;
  }
}

TEST(River, ItsOverbanksShowTheirOwnDepthAndSpeed) {
  const std::vector<std::array<double, 2>> compound{{0, 9},  {0, 1},  {40, 1},  {40, 0},
                                                    {60, 0}, {60, 1}, {100, 1}, {100, 9}};
  const Solved solved(
      canal, {surveyed_canal({{0, compound}, {2000, compound}}, "[0.06,0.03,0.06]"),
              "node.top.discharge=60", "grid={cells=[1,12],size=[10,120],origin=[995,-60]}",
              "time.end=15000"});
  const double depth = solved.probe("half");
  const auto expect_cell = [&](int j, double wet, double speed) {
    EXPECT_NEAR(solved.field[j], wet, 1e-9);
    EXPECT_NEAR(solved.fields.at("level")[j], 1 + depth, 1e-9);
    EXPECT_NEAR(solved.fields.at("velocity_x")[j], speed, 0.002 * speed);
  };
  expect_cell(6, depth, manning_discharge(20 * depth, 22) / (20 * depth));
  expect_cell(2, depth - 1, manning_discharge(40 * (depth - 1), 39 + depth) / (80 * (depth - 1)));
}

TEST(River, PassesUnderARoadWhereverItsPoolsFall) {
  std::vector<double> levels;
  for (const double road : {1046.0, 1020.0}) {
    const Solved solved(
        canal, {surveyed_canal({{0, rectangle(10)},
                                {road - 1, rectangle(10)},
                                {road, rectangle(10, 6)},
                                {road + 8, rectangle(10, 6)},
                                {road + 9, rectangle(10)},
                                {2000, rectangle(10)}}),
                fmt::format(
                    "culvert=[{{name='box',from=[{},0],to=[{},0],width=4,height=2,manning=0.013}}]",
                    road - 2, road + 10),
                fmt::format("transect=[{{name='below',line=[[{0},-9],[{0},9]]}}]", road + 15)});
    EXPECT_NEAR(solved.readings.at("DISCHARGE.box"), 20, 0.1);
    EXPECT_NEAR(solved.readings.at("DISCHARGE.below"), 20, 0.1);
    levels.push_back(solved.readings.at("LEVEL.half"));
  }
  EXPECT_NEAR(levels[0], levels[1], 0.05);
}

const std::string meadow = R"toml(
  model = "flood"
  grid = { cells = [20, 12], size = [200, 120], origin = [0, -60] }
  terrain = { elevation = "2 + abs(y) / 100", manning = 0.03 }
  node = [{ name = "top", at = [0, 0], bed = 0 }, { name = "end", at = [200, 0], bed = 0, level = 2.9 }]
  reach = [{ name = "main", from = "top", to = "end", via = [[90, 9]], manning = 0.03, section.width = 12 }]
  probe = [{ name = "field", at = [105, 35] }]
  time.end = 3000)toml";

TEST(River, SpillsUntilTheLevelsMeet) {
  // So rough that the sloshing dies away.
  const Solved solved(meadow, {"reach.main.manning=1", "terrain.manning=0.3"});
  EXPECT_NEAR(solved.readings.at("LEVEL.field"), 2.9, 1e-3);
  EXPECT_NEAR(solved.readings.at("LEVEL.top"), 2.9, 1e-3);
}

TEST(River, EqualLevelsDoNotChatter) {
  const Solved solved(meadow,
                      {"initial.level=2.9", "reach.main.initial_depth=2.9", "time.end=300"});
  for (const double speed : solved.fields.at("max_speed")) EXPECT_FALSE(speed > 1e-12);
}

TEST(River, SpillsOverItsBankAndDrainsBack) {
  const std::string tide = temporary_file("tide.csv", "0,1\n500,2.6\n1500,2.6\n2000,1\n9000,1\n");
  const std::string level = "node.end.level={series='" + tide + "'}";
  const double at_height = Solved(meadow, {level, "time.end=1500"}).readings.at("VOLUME.surface");
  EXPECT_GT(at_height, 4000);
  EXPECT_LT(Solved(meadow, {level, "time.end=6000"}).readings.at("VOLUME.surface"),
            0.03 * at_height);
}

TEST(River, TakesRainAndShowsInTheMaps) {
  const Solved solved(meadow, {"node.end={name='end',at=[200,0],bed=0}", "reach.main.via=[]",
                               "reach.main.section.width=20", "terrain.elevation=2",
                               "reach.main.bank_height=3", "rain.mm_per_hour=36", "time.end=3600"});
  EXPECT_NEAR(solved.readings.at("VOLUME.river"), 0.036 * 200 * 20, 1e-9);
  const auto in_river = static_cast<std::size_t>(solved.grid.box().position({10, 6, 0}));
  for (const char* name : {"depth", "level", "max_depth", "max_level"})
    EXPECT_NEAR(solved.fields.at(name)[in_river], 0.036, 1e-4) << name;
  EXPECT_NEAR(solved.fields.at("arrival_time")[in_river], 1000, 30);
}

TEST(River, NarrowerThanACellItStillHoldsWaterBackWithItsLevees) {
  for (const char* bend : {"[]", "[[90,4]]", "[[60,3],[130,38]]"}) {
    const Solved solved(
        meadow,
        {"terrain.elevation=0", "initial.depth=y < -10", "time.end=300", "probe.field.at=[105,55]",
         "node.end={name='end',at=[200,0],bed=0}", "reach.main.section.width=3",
         "reach.main.bank_height=3", std::string("reach.main.via=") + bend});
    EXPECT_EQ(solved.readings.at("PEAK.field"), 0) << bend;
  }
}

TEST(River, AGapInABankCountsHoweverNarrow) {
  const auto survey = [](double along, double crest) {
    return fmt::format("{{along={},points=[[0,9],[0,0],[2,0],[2,{}]]}},", along, crest);
  };
  const Solved solved(
      meadow,
      {"terrain.elevation=-50", "time.end=1e-4",
       "reach.main={name='main',from='top',to='end',manning=0.03,initial_depth=2.9,surveys=[" +
           survey(0, 9) + survey(62.999, 9) + survey(63, 1.9) + survey(65, 1.9) +
           survey(65.001, 9) + "]}"});
  EXPECT_NEAR(solved.readings.at("VOLUME.surface") / 1e-4, 2 * 1.55, 0.005);
}

TEST(River, ABankIsAWeir) {
  // A head of 0.2 m on 400 m of bank, falling freely into a deep basin.
  const Solved solved(meadow,
                      {"terrain.elevation=-50",
                       "reach.main={name='main',from='top',to='end',manning=0.03,section.width=2,"
                       "bank_height=2.7,initial_depth=2.9}",
                       "time.end=1e-4"});
  EXPECT_NEAR(solved.readings.at("VOLUME.surface") / 1e-4, 400 * weir_flow(0.2, 0), 1e-6);
}

// Honma's broad crest passes 1.55 h^1.5 in SI units, where critical flow would give 1.705 h^1.5.
TEST(Weir, FreeFlowIsAsPublished) {
  for (const double head : {0.01, 0.2, 3.0}) {
    EXPECT_NEAR(weir_flow(head, 0) / std::pow(head, 1.5), 1.55, 0.001);
    EXPECT_EQ(weir_flow(head, 0.66 * head), weir_flow(head, 0));
  }
}

TEST(Weir, DrownsSmoothlyAsTheTailwaterRises) {
  double last = weir_flow(1, 0.667);
  EXPECT_NEAR(last, weir_flow(1, 0), 0.002 * last);
  for (int n = 668; n < 1000; ++n) {
    const double tail = n / 1000.0;
    const double flow = weir_flow(1, tail);
    EXPECT_LT(flow, last) << tail;
    // Bernoulli's speed through the tailwater's depth, of which the crest loses about a tenth.
    const double lossless = tail * std::sqrt(2 * 9.81 * (1 - tail));
    EXPECT_GT(flow, 0.85 * lossless);
    EXPECT_LT(flow, 0.95 * lossless);
    last = flow;
  }
  EXPECT_EQ(weir_flow(1, 1), 0);
}

TEST(River, BadInputIsNamed) {
  const auto expect = [](const std::string& setting, const std::string& words) {
    EXPECT_TRUE(mentions(refusal([&] { Solved(meadow, {setting}); }), words));
  };
  expect("reach.main.to=sea", "there is no node called sea");
  expect("probe.field.at=[105,5]", "field is in a river's channel");
  EXPECT_TRUE(mentions(refusal([] {
                         Solved(meadow, {"reach.main.section.width=1", "probe.field.at=[90,9]"});
                       }),
                       "field is in a river's channel"));
  expect("probe.field.reach=brook", "there is no reach called brook");
  expect("node.top={name='top',at=[0,0]}", "node.top.bed: is missing");
  expect("probe=[{name='far',at=[100,900],reach='main'}]", "far is 89");
  EXPECT_TRUE(mentions(refusal([] { Solved(canal, {"grid.origin=[5e5,6e6]"}); }),
                       "no reach touches the terrain"));
  expect("reach.main.spacing=1e-9", "at most");
}

}  // namespace
}  // namespace nijimi::flood
