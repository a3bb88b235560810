#include "diffusion/case.hpp"
#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

const std::string bar = R"([grid]
cells = [10]
size = [1.0]
[[material]]
name = "steel"
conductivity = 1.0
)";

void expect_refused(const std::string& more, const std::string& words,
                    const std::vector<std::string>& overrides = {}) {
  EXPECT_TRUE(mentions(refusal([&] { Solved(bar + more, overrides); }), words));
}

TEST(CaseErrors, SuggestOnlyAKeyThatIsNear) {
  expect_refused("Conductivty = 2", "did you mean conductivity?");
  for (const char* line : {"colour = 2", "k = 2", "viscosity = 2"}) {
    const std::string message = refusal([&] { Solved(bar + line); });
    EXPECT_TRUE(mentions(message, "unknown key"));
    EXPECT_FALSE(mentions(message, "did you mean"));
  }
}

TEST(CaseErrors, NameTheFileLineAndKey) {
  expect_refused("capacty = 2",
                 "case.toml:7: material.capacty: unknown key; did you mean capacity?");
  expect_refused("capacity = \"big\"", "case.toml:7: material.capacity: must be a number");
  expect_refused("capacity = 0", "case.toml:7: material.capacity: must be above 0");
  expect_refused("capacity = nan", "must be a finite number");
  expect_refused("capacity = ", "case.toml:7: ");
  expect_refused("[boundary]\ny_min = { value = 1 }", "case.toml:8: boundary.y_min: unknown key");
  expect_refused("[time]\nstep = 1", "case.toml:7: time.end: is missing");
  expect_refused("[[probe]]\nname = \"p\"\nat = [1.5]",
                 "case.toml:9: probe.at: p is outside the grid");
  expect_refused("[[material]]\nconductivity = -1\nwhere = \"x<0.5\"",
                 "case.toml:8: material.conductivity: must be 0 or more");
  expect_refused("[[material]]\nconductivity = 2\nbox = { min = [41], max = [44] }",
                 "case.toml:7: material: material1 covers no part of the grid");
}

TEST(CaseErrors, ContradictionsAreRefused) {
  expect_refused("[boundary]\nx_min = { value = 1, flux = 2 }",
                 "cannot be given together with value");
  expect_refused("[boundary]\nx = \"periodic\"\nx_max = { value = 1 }",
                 "cannot be given together with x");
  expect_refused("[boundary]\nx_min = { convection = 5 }", "boundary.x_min.ambient: is missing");
  expect_refused("[boundary]\nx_min = { ambient = 5, emissivity = 1 }",
                 "radiation needs temperature_unit");
  expect_refused("[boundary]\nx_min = { value = \"t\" }", "a case without [time] is steady");
  expect_refused("[[material]]\nconductivity = 2",
                 "needs a box, ball, cylinder, stl, where or label");
  expect_refused("[[material]]\nheld = 2\nwhere = \"1\"", "every cell is held or ambient");
  expect_refused("[[probe]]\nname = \"a=b\"\nat = [0]", "a name is made of");
  expect_refused("[output]\nevery = 1e-9\n[time]\nend = 1", "more than 100000 outputs");
}

TEST(CaseErrors, FormulasAreChecked) {
  expect_refused("source = \"y\"", "material.source: cannot read the formula");
  expect_refused("source = \"x = 1\"", "compares with ==");
  expect_refused("source = \"2 * (0 < x <= 0.5)\"", "comparisons do not chain");
  expect_refused("source = \"1,5\"", "decimals take a point");
  expect_refused("[initial]\nvalue = \"sqrt(x - 0.5)\"", "at x = 0.05");
  expect_refused("source = \"sqrt(0.5 - t)\"\n[time]\nend = 1", "when t = 0.50");
}

TEST(CaseErrors, ASeriesMustSpanTheRun) {
  const std::string file = temporary_file("short.csv", "0,1\n5,2\n");
  expect_refused("source = { series = \"" + file + "\" }\n[time]\nend = 6",
                 "does not span the run");
}

TEST(CaseErrors, SizesHaveLimits) {
  expect_refused("", "must be from 1 to", {"grid.cells=[0]"});
  expect_refused("", "a grid has at most", {"grid.cells=[1e9,1e9,1e9]"});
  expect_refused("", "of memory", {"grid.cells=[1e5,1e5,1e5]", "grid.size=[1,1,1]"});
}

TEST(Overrides, ReachTablesAndNamedItems) {
  const DiffusionCase problem = dynamic_cast<DiffusionCase&>(
      *parse_case(bar, "case.toml",
                  {"material.steel.conductivity=45", "material.0.capacity=.5", "time.end=3",
                   "time.scheme=implicit", "boundary.x_min.value=2*t", "grid.cells.0=4"}));
  EXPECT_EQ(problem.materials[0].conductivity[0], 45);
  EXPECT_EQ(problem.materials[0].capacity, 0.5);
  EXPECT_EQ(problem.time.value_or(Time{}).scheme, Scheme::implicit_steps);
  EXPECT_EQ(problem.sides[0].outside.at(problem.grid, {}, {}, 3), 6);
  EXPECT_EQ(problem.grid.cells[0], 4);
  EXPECT_EQ(dynamic_cast<DiffusionCase&>(*parse_case(problem.text)).identity, problem.identity);
}

TEST(Overrides, MistakesAreNamed) {
  expect_refused("", "--set time.edn: unknown key; did you mean end?", {"time.edn=1"});
  expect_refused("", "--set material.steel.conductivity: must be", {"material.0.conductivity=-1"});
  expect_refused("", "no item called iron", {"material.iron.capacity=1"});
  expect_refused("", "expected KEY=VALUE", {"time.end"});
}

}  // namespace
}  // namespace nijimi::diffusion
