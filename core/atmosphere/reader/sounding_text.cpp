#include "atmosphere/reader/sounding_text.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>
#include <span>

#include "atmosphere/air.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace nijimi::atmosphere {
namespace {

constexpr double knot = 1852.0 / 3600;

struct Line {
  int number;
  std::string_view text;

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("line {}: {}", number, why));
  }
  double within(const char* what, double value, double least, double most, const char* unit) const {
    if (value < 0 && least == 0) refuse(fmt::format("the {} is negative", what));
    if (!(value >= least && value <= most))
      refuse(fmt::format("the {} is {}, and not from {} to {} {}", what, value, least, most, unit));
    return value;
  }
  void require_above(double height, const Curve& so_far) const {
    if (!so_far.empty() && !(height > so_far.heights.back()))
      refuse(
          fmt::format("heights must rise, but {} m follows {} m", height, so_far.heights.back()));
  }

  std::vector<std::string_view> words(std::string_view separators) const {
    std::vector<std::string_view> all;
    for (std::size_t start = 0;
         (start = text.find_first_not_of(separators, start)) != std::string_view::npos;)
      start += all.emplace_back(text.substr(start, text.find_first_of(separators, start) - start))
                   .size();
    return all;
  }
};

// With a decimal comma, or Fortran's D for an exponent.
std::optional<double> number_in(std::string_view word) {
  std::string plain = lower_case(word);
  std::ranges::replace(plain, ',', '.');
  std::ranges::replace(plain, 'd', 'e');
  return parse_number(plain);
}

// Commas part the numbers unless something else does. A line of words has none.
std::vector<double> numbers_in(Line line) {
  line.text = trimmed(line.text.substr(0, line.text.find_first_of("#!")));
  std::vector<std::string_view> words = line.words(" \t;\"");
  const auto is_parted = [](std::string_view word) {
    return word.ends_with(',') || word.starts_with(',');
  };
  if (words.size() == 1 || std::ranges::any_of(words, is_parted)) words = line.words(" \t;\",");
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    const auto number = number_in(word);
    if (!number && numbers.empty()) break;
    if (!number) line.refuse(fmt::format("'{:.40}' is not a number", word));
    numbers.push_back(*number);
  }
  return numbers;
}

Sounding parse_input_sounding(const std::vector<Line>& lines) {
  Sounding sounding;
  for (const Line& line : lines) {
    const std::vector<double> row = numbers_in(line);
    const bool is_first = sounding.theta.empty();
    if (row.empty() &&
        (is_first || line.words(" \t;,\"").empty() || trimmed(line.text).find_first_of("#!") == 0))
      continue;
    if (row.size() != (is_first ? 3 : 5)) {
      line.refuse(fmt::format("it has {} numbers, and should have {}", row.size(),
                              is_first ? "3: the surface's pressure in hPa, theta and vapour"
                                       : "5: height, theta, vapour, u and v"));
    }
    const double height = is_first ? 0 : row[0];
    if (is_first) sounding.pressure = 100 * line.within("pressure", row[0], 100, 2000, "hPa");
    // A row for the ground takes the first line's place.
    if (!is_first && height == 0 && sounding.wind[0].empty()) sounding.theta = sounding.vapour = {};
    line.require_above(line.within("height", height, -1e3, 1e6, "m"), sounding.theta);
    sounding.theta.add(height, line.within("theta", row[1], 150, 1e5, "K"));
    sounding.vapour.add(height, line.within("vapour", row[2], 0, 100, "g/kg") / 1000);
    for (int axis = 0; axis < 2 && !is_first; ++axis)
      sounding.wind[axis].add(height, line.within("wind", row[3 + axis], -250, 250, "m/s"));
  }
  // Down to the ground, as CM1 does.
  for (Curve& wind : sounding.wind) {
    if (wind.heights.size() < 2 || wind.heights[0] == 0) continue;
    const double part = wind.heights[0] / (wind.heights[0] - wind.heights[1]);
    wind.values.insert(wind.values.begin(), std::lerp(wind.values[0], wind.values[1], part));
    wind.heights.insert(wind.heights.begin(), 0);
  }
  if (std::ranges::all_of(sounding.vapour.values, [](double value) { return value == 0; }))
    sounding.vapour = {};
  return sounding;
}

bool is_wyoming_header(const Line& line) {
  const std::string text = lower_case(line.text);
  return text.find("pres") != std::string::npos && text.find("hght") != std::string::npos;
}

// Values are blank where they are missing, so a row with gaps is read by where its words end.
class WyomingColumns {
 public:
  explicit WyomingColumns(const Line& header) {
    for (const std::string_view word : header.words(separators)) {
      names_.push_back(lower_case(word));
      ends_.push_back(word.end() - header.text.begin());
    }
    if (std::ranges::count(names_, "temp") == 0) header.refuse("the header has no TEMP");
  }

  std::map<std::string, double> read(const Line& line) const {
    const std::vector<std::string_view> words = line.words(separators);
    std::map<std::string, double> row;
    if (words.empty() || !number_in(words[0])) return row;
    for (std::size_t n = 0; n < words.size(); ++n) {
      const auto place = std::ranges::find(ends_, words[n].end() - line.text.begin());
      const bool is_in_order =
          words.size() == names_.size() || (words.size() <= 2 && place == ends_.end());
      const auto value = number_in(words[n]);
      if (!value) line.refuse(fmt::format("'{:.40}' is not a number", words[n]));
      if (!is_in_order && place == ends_.end())
        line.refuse(
            "it has gaps, and its values do not line up with the header; save the text with its "
            "spaces as they were");
      if (*value > -999) row[names_[is_in_order ? n : place - ends_.begin()]] = *value;
    }
    return row;
  }

 private:
  static constexpr std::string_view separators = " \t";
  std::vector<std::string> names_;
  std::vector<std::ptrdiff_t> ends_;
};

void add_observation(const Line& line, const std::map<std::string, double>& row,
                     Sounding& sounding) {
  const double height = row.at("hght");
  const double pressure = 100 * line.within("pressure", row.at("pres"), 0.01, 1100, "hPa");
  const auto kelvin = [&](const char* name) {
    return freezing_point + line.within("temperature", row.at(name), -150, 70, "C");
  };
  if (row.contains("drct") && (row.contains("sknt") || row.contains("sped"))) {
    const double speed = line.within(
        "wind", row.contains("sknt") ? knot * row.at("sknt") : row.at("sped"), 0, 250, "m/s");
    const double from =
        line.within("direction", row.at("drct"), 0, 360, "degrees") * std::numbers::pi / 180;
    sounding.wind[0].add(height, -speed * elementary::sin(from));
    sounding.wind[1].add(height, -speed * elementary::cos(from));
  }
  if (!row.contains("temp")) return;
  if (sounding.theta.empty()) sounding.pressure = pressure;
  sounding.theta.add(height, kelvin("temp") / exner(pressure));
  // High up, MIXR is rounded to 0.
  const double saturated = saturation_ratio(kelvin("temp"), pressure);
  if (row.contains("dwpt"))
    sounding.vapour.add(height, saturation_ratio(kelvin("dwpt"), pressure));
  else if (row.contains("mixr"))
    sounding.vapour.add(height, line.within("vapour", row.at("mixr"), 0, 100, "g/kg") / 1000);
  else if (row.contains("relh"))
    sounding.vapour.add(height,
                        saturated * line.within("humidity", row.at("relh"), 0, 110, "%") / 100);
  else
    return;
  sounding.last_humidity = std::min(sounding.vapour.values.back() / saturated, 1.0);
}

Sounding parse_wyoming(std::span<const Line> lines) {
  const WyomingColumns columns(lines[0]);
  if (const auto second = std::find_if(lines.begin() + 1, lines.end(), is_wyoming_header);
      second != lines.end())
    second->refuse("a second sounding starts here; keep one in the file");
  Sounding sounding;
  sounding.is_observed = true;
  Curve pressures;
  for (const Line& line : lines.subspan(1)) {
    const std::string text = lower_case(line.text);
    if (text.find("</pre") != std::string::npos || text.find("station") != std::string::npos) break;
    const auto row = columns.read(line);
    // Those before the first temperature lie under the ground.
    if (!row.contains("pres") || !row.contains("hght") ||
        (pressures.empty() && !row.contains("temp")))
      continue;
    const bool is_repeat = !pressures.empty() && (row.at("pres") == pressures.values.back() ||
                                                  row.at("hght") == pressures.heights.back());
    if (is_repeat) continue;
    line.require_above(row.at("hght"), pressures);
    pressures.add(row.at("hght"), row.at("pres"));
    add_observation(line, row, sounding);
  }
  return sounding;
}

}  // namespace

double Curve::at(double height) const {
  const auto above = std::ranges::upper_bound(heights, height) - heights.begin();
  if (above == 0 || above == std::ssize(heights))
    return above == 0 ? values.front() : values.back();
  return std::lerp(values[above - 1], values[above],
                   (height - heights[above - 1]) / (heights[above] - heights[above - 1]));
}

Sounding parse_sounding(std::string_view given) {
  // Text that is copied from a browser may have spaces that do not break.
  std::string plain;
  std::regex_replace(std::back_inserter(plain), given.begin(), given.end(), std::regex("\u00A0"),
                     " ");
  std::string_view text = plain;
  if (text.find("pressure_hPa") != std::string_view::npos)
    throw InputError("this is Wyoming's CSV; download the sounding as its text list");
  std::vector<Line> lines;
  while (!text.empty()) lines.push_back({static_cast<int>(lines.size()) + 1, take_line(text)});
  const auto header = std::ranges::find_if(lines, is_wyoming_header);
  Sounding sounding =
      header == lines.end() ? parse_input_sounding(lines) : parse_wyoming({header, lines.end()});
  if (sounding.theta.heights.size() < 2)
    throw InputError("it has fewer than two levels, as an input_sounding or as Wyoming's text");
  return sounding;
}

}  // namespace nijimi::atmosphere
