#include "io/csv.hpp"

#include "solved.hpp"

namespace nijimi {
namespace {

std::vector<double> read_numbers(const std::string& text) {
  std::vector<double> numbers;
  for (const auto& row : io::read_series(temporary_file("series.csv", text)))
    numbers.insert(numbers.end(), {row.time, row.value});
  return numbers;
}

TEST(Series, ReadsWhatSpreadsheetsSave) {
  for (const char* text : {
           "0,1.5\n60,-2000\n",
           "time,value\r\n0,1.5\r\n60,-2000\r\n",
           "time,value\r0,1.5\r60,-2000",
           "\357\273\2770,1.5\n60,-2e3\n",
           "Oven log, run 3\n\nTime (s),T\n0,1.5\n,\n\n60,-2000\n,\n",
           "2024\ntime,value\n0,1.5\n60,-2000\n",
           "Zeit;Wert\n0;1,5\n60;-2000\n",
           "t\tT\n0\t1,5\n60\t-2000\n",
           "\"t\",\"T\"\n\"0\",\"1.5\"\n\"60\",\"-2000\"\n",
           "# logger\n  0   +1.5\n 60   -2.0E+03\n",
           "0, 1.5,,\n60, -2000,,\n",
           "time,value,note\n0,1.5,door open\n60,-2000,\n",
           "Value,TIME\n1.5,0\n-2000,60\n",
       }) {
    EXPECT_EQ(read_numbers(text), (std::vector<double>{0, 1.5, 60, -2000})) << text;
  }
}

TEST(Series, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "has no rows"},
      {"t,T\n0,1\n5,abc\n", "series.csv:3: 'abc' is not a number"},
      {"0,1O\n5,2\n", "series.csv:1: '1O' is not a number"},
      {"time,T\nN/A,1\n5,2\n", "series.csv:2: 'N/A' is not a number"},
      {"time (min),mm/h\n0,1\n5,2\n", "series.csv:1: times must be in seconds"},
      {"0,1\n5,nan\n", "'nan' is not a number"},
      {"0,1\n5,\n", "series.csv:2: expected 2 columns"},
      {"0,\n5,1\n", "series.csv:1: expected 2 columns"},
      {"0,1,2\n5,1,2\n", "expected 2 columns"},
      {"5,1\n4,1\n", "series.csv:2: time 4 comes after 5"},
      {"0,\"1,500\"\n5,2\n", "decimals or thousands"},
      {"0;1,5\n5;1.000\n", "decimals or thousands"},
      {std::string("\xFF\xFE"
                   "0\0,\0",
                   6),
       "not UTF-8"}};
  for (const auto& fault : faults)
    EXPECT_TRUE(mentions(refusal([&] { read_numbers(fault.first); }), fault.second));
}

}  // namespace
}  // namespace nijimi
