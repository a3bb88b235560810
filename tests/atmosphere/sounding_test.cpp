#include <regex>

#include "atmosphere/reader/sounding_text.hpp"
#include "solved.hpp"

namespace nijimi::atmosphere {
namespace {

const std::string idealised =
    "950.0 300.0 10.0\n500.0 302.0 8.0 4.0 -1.0\n1500.0 306.0 4.0 8.0 1.0\n6000.0 324.0 0.4 17.0 "
    "1.0\n";

// Invented, in the layout of the real pages.
const std::string observed = R"(<HTML><H2>00000 Nowhere Observations at 12Z 01 Jun 2020</H2>
<PRE>
-----------------------------------------------------------------------------
   PRES   HGHT   TEMP   DWPT   RELH   MIXR   DRCT   SKNT   THTA   THTE   THTV
    hPa     m      C      C      %    g/kg    deg   knot     K      K      K
-----------------------------------------------------------------------------
 1000.0     96
  965.0    400   20.0   10.0     53   8.05    270     10  296.2  319.7  297.6
  850.0   1478   12.0    2.0     50   5.23                298.7  314.5  299.7
  700.0   3077    2.0  -18.0     21   1.33    180     20  304.7  309.1  304.9
  700.0   3075    2.0  -18.0     21   1.33    180     20  304.7  309.1  304.9
  500.0   5700  -16.0                          90     40  313.5         313.5
  400.0   7340  -28.0                                     318.5         318.5
</PRE><H3>Station information and sounding indices</H3><PRE>
              1000 hPa to 500 hPa thickness: 5604.00
</PRE></HTML>
)";

std::string edited(const std::string& text, const std::string& pattern, const std::string& with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

Solved sounded(const std::string& text, const std::vector<std::string>& settings = {}) {
  return Solved(R"(model = "atmosphere"
                   grid = { cells = [1, 600], size = [1e4, 6000] }
                   probe = [{ name = "low", at = [0, 5] }, { name = "high", at = [0, 1000] }]
                   time.end = 1e-9
                   air.sounding.file = ")" +
                    temporary_file("sounding", text) + "\"",
                settings);
}

TEST(Sounding, AnInputSoundingGivesTheAirAndItsWeight) {
  const Solved run = sounded(idealised);
  EXPECT_NEAR(run.probe("high.u"), 6, 1e-9);
  EXPECT_NEAR(run.probe("high.vapour"), 0.006, 1e-9);
  EXPECT_NEAR(run.probe("low.v"), -1.99, 1e-9);
  const double density =
      95000 / (287 * 300 * std::pow(0.95, 287. / 1004)) * 1.01 / (1 + 4.615 / 287);
  EXPECT_NEAR(run.fields.at("base_pressure")[0], 95000 - 9.81 * density * 5, 0.02);
}

TEST(Sounding, TheCasesOwnKeysComeFirst) {
  const Solved run = sounded(idealised, {"air.wind=[3]", "air.vapour=0.001"});
  EXPECT_NEAR(run.probe("high.u"), 3, 1e-9);
  EXPECT_EQ(run.probe("high.v"), 0);
  EXPECT_NEAR(run.probe("high.vapour"), 0.001, 1e-12);
}

TEST(Sounding, AnInputSoundingMayBeSavedInManyWays) {
  const Sounding clean = parse_sounding(idealised);
  for (const std::string& text :
       {edited(idealised, " ", ","), edited(idealised, " ", ", "), edited(idealised, " ", "\t"),
        edited(edited(idealised, " ", ";"), "\\.", ","), edited(idealised, "\n", "\r\n\r\n"),
        edited(idealised, "\n", " ! a remark\n"), edited(idealised, "\\.0", ".0D+00"),
        "My sounding, 3 May\n# p theta qv\n" + idealised}) {
    const Sounding read = parse_sounding(text);
    EXPECT_EQ(read.pressure, clean.pressure) << text;
    EXPECT_EQ(read.theta.values, clean.theta.values) << text;
    EXPECT_EQ(read.wind[1].values, clean.wind[1].values) << text;
  }
}

TEST(Sounding, WyomingsGapsAreReadByPosition) {
  const Sounding read = parse_sounding(observed);
  EXPECT_EQ(read.pressure, 96500);
  EXPECT_EQ(read.theta.heights, (std::vector<double>{400, 1478, 3077, 5700, 7340}));
  EXPECT_NEAR(read.theta.at(5700), 313.5, 0.05);
  EXPECT_NEAR(read.vapour.at(400), 8.05e-3, 0.05e-3);
  EXPECT_EQ(read.wind[0].heights, (std::vector<double>{400, 3077, 5700}));
  EXPECT_NEAR(read.wind[0].at(400), 5.14444, 1e-5);
  EXPECT_NEAR(read.wind[1].at(3077), 2 * 5.14444, 1e-4);
  EXPECT_EQ(parse_sounding(edited(observed, " ", "\u00A0")).wind[0].values, read.wind[0].values);
  EXPECT_NEAR(parse_sounding(edited(observed, "SKNT", "SPED")).wind[0].at(5700), -40, 1e-9);
}

TEST(Sounding, WyomingsStationIsTheGroundUnlessToldOtherwise) {
  const Solved run = sounded(observed);
  EXPECT_NEAR(run.fields.at("base_pressure")[0], 96500 - 9.81 * 1.141 * 5, 0.1);
  EXPECT_EQ(run.readings.at("MAX.cloud"), 0);
  EXPECT_TRUE(mentions(run.notes, "400 m above the sea"));
  EXPECT_TRUE(mentions(run.notes, "humidity ends at z = 2677 m"));
  const Solved from_sea = sounded(observed, {"air.sounding.zero=sea"});
  EXPECT_TRUE(mentions(from_sea.notes, "400 m below the sounding"));
  EXPECT_NEAR(from_sea.fields.at("base_pressure")[40], run.fields.at("base_pressure")[0], 0.01);
}

TEST(Sounding, FaultsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {edited(idealised, "6000", "5000"), "ends at z = 5000 m, below the lid at 6000 m"},
      {edited(idealised, "1500", "400"), "line 3: heights must rise, but 400 m follows 500 m"},
      {edited(idealised, " 4.0 8.0", " -4.0 8.0"), "line 3: the vapour is negative"},
      {edited(idealised, " -1.0", ""), "line 2: it has 4 numbers"},
      {edited(idealised, "950", "95000"), "hPa"},
      {edited(idealised, "17.0", "-9999"), "the wind is -9999"},
      {edited(idealised, "302.0", "3o2"), "'3o2' is not a number"},
      {"time,pressure_hPa,temperature_C\n", "text list"},
      {"", "fewer than two levels"},
      {edited(observed, "7340", "6340"), "below the lid"},
      {edited(observed, "5700", "2700"), "heights must rise"},
      {edited(observed, " +", " "), "do not line up"},
      {edited(observed, "     90     40", "              "), "give air.wind"},
      {observed + observed, "a second sounding"}};
  for (const auto& [text, words] : faults)
    EXPECT_TRUE(mentions(refusal([&given = text] { sounded(given); }), words));
}

}  // namespace
}  // namespace nijimi::atmosphere
