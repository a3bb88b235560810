#include "flood/rain_frames.hpp"

#include <fmt/format.h>

#include <regex>

#include "flood/reader.hpp"
#include "io/result_file.hpp"

namespace nijimi::flood {
namespace {

using Spells = std::vector<RainFrames::Spell>;

// Over twice the record for a minute. Above it, a number is a mark for no data.
constexpr double heaviest_rain = 5000;

struct RainUnit {
  double scale;  // to mm per hour, or to mm
  bool is_amount;
};

// A kilogram of water on a square metre is a millimetre.
std::optional<RainUnit> rain_unit(const std::string& unit) {
  for (const auto& [known, is_amount] :
       {std::pair{"mm/h", false}, {"kg/m2/h", false}, {"mm", true}, {"kg/m2", true}}) {
    if (const auto conversion = io::find_conversion(unit, known))
      return RainUnit{conversion->scale, is_amount};
  }
  return std::nullopt;
}

RainUnit read_rain_unit(const Entry& entry, const std::string& stated) {
  const std::string given = entry["unit"] ? entry["unit"].text() : "";
  if (given == "1" || (given.empty() && stated.empty())) return {1, false};
  const auto by_file = rain_unit(stated);
  if (given.empty() && by_file) return *by_file;
  const auto by_case = rain_unit(given);
  if (!by_case) {
    entry[given.empty() ? "file" : "unit"].refuse(fmt::format(
        "'{}' is neither a rate of rain nor a depth of it; give the right unit, such as \"mm/h\"",
        given.empty() ? stated : given));
  }
  if (by_file && by_file->is_amount == by_case->is_amount &&
      std::abs(by_file->scale / by_case->scale - 1) > 1e-5)
    entry["unit"].refuse(fmt::format("the file says '{}'", stated));
  return *by_case;
}

// Puts a file's times into seconds. Returns the date that they count from, if they have one.
std::optional<io::Date> convert_times(const Entry& entry, io::Frames& file) {
  static const std::regex dated(R"(\s*(\w+)\s+since\s+(.*?)\s*)", std::regex::icase);
  const std::string unit =
      entry["time_unit"] ? entry["time_unit"].text() : file.time_unit.substr(0, 99);
  if (entry["time_unit"] && !file.time_unit.empty() && unit != file.time_unit)
    entry["time_unit"].refuse(fmt::format("the file says '{}'", file.time_unit));
  std::smatch parts;
  const bool is_dated = std::regex_match(unit, parts, dated);
  const auto seconds = io::find_conversion(is_dated ? parts.str(1) : unit, "s");
  auto epoch = io::parse_date(parts.str(2), io::DayOrder::day_first);
  if (!seconds || (is_dated && !epoch && lower_case(parts.str(2)) != "start")) {
    entry["file"].refuse(
        unit.empty() ? "its times have no unit; give time_unit"
                     : fmt::format("its times are in '{}', and not in a unit such as 'hours' or "
                                   "'hours since 2024-06-01 00:00'",
                                   unit));
  }
  // Days since a far date are not exact.
  const auto convert = [&](double& time) {
    time = epoch ? std::round(1000 * seconds->scale * time) / 1000 : seconds->scale * time;
  };
  std::ranges::for_each(file.times, convert);
  for (Period& bounds : file.bounds) {
    convert(bounds.from);
    convert(bounds.to);
  }
  if (const auto fault = std::ranges::adjacent_find(file.times, std::greater_equal());
      fault != file.times.end() && file.bounds.empty())
    entry["file"].refuse(
        fmt::format("its times do not increase after frame {}", fault - file.times.begin() + 1));
  return epoch;
}

// Of a record that is even but for frames that have been lost. Otherwise infinite.
double usual_interval(const std::vector<double>& times) {
  std::vector<double> intervals;
  for (std::size_t n = 1; n < times.size(); ++n) intervals.push_back(times[n] - times[n - 1]);
  std::ranges::sort(intervals);
  const bool is_even =
      intervals.size() >= 5 && intervals[intervals.size() * 2 / 3] < 1.01 * intervals[0];
  return is_even ? intervals[0] : INFINITY;
}

// Each frame lasts until the next one, or else since the last.
Spells spells_between(const std::vector<double>& times, bool is_before) {
  const double usual = usual_interval(times);
  Spells spells;
  for (Count n = 0; n < std::ssize(times); ++n) {
    const Count later = std::clamp<Count>(is_before ? n : n + 1, 1, std::ssize(times) - 1);
    const double interval = times[later] - times[later - 1];
    const double length = interval > 1.5 * usual ? usual : interval;
    spells.push_back(
        {is_before ? Period{times[n] - length, times[n]} : Period{times[n], times[n] + length}, n,
         std::nullopt, 1});
  }
  return spells;
}

Spells spells_of(const Entry& entry, const io::Frames& file, bool is_amount) {
  const Entry given = entry["falls"];
  const std::string falls = given            ? given.choice({"before", "after", "so far"})
                            : !is_amount     ? "after"
                            : file.is_result ? "so far"
                                             : "";
  if (falls == "so far" && !is_amount) given.refuse("needs depths of rain, and the file has rates");
  Spells spells;
  if (!file.bounds.empty()) {
    if (given) given.refuse("the file gives the bounds of its times; leave this out");
    for (Count n = 0; n < std::ssize(file.bounds); ++n) {
      const Period& bounds = file.bounds[n];
      const bool runs_on = is_amount && n > 0 && bounds.from == file.bounds[n - 1].from;
      spells.push_back({{runs_on ? file.bounds[n - 1].to : bounds.from, bounds.to},
                        n,
                        runs_on ? std::optional(n - 1) : std::nullopt,
                        1});
      if (!(spells.back().period.length() > 0) ||
          (n > 0 && spells[n].period.from < spells[n - 1].period.to - 0.01))
        entry["file"].refuse(
            fmt::format("the bounds of frame {} are empty, or overlap the last", n + 1));
    }
  } else if (file.times.size() < 2) {
    entry["file"].refuse("it has a depth of rain, but no period; give a unit such as \"mm/day\"");
  } else if (falls.empty()) {
    entry["file"].refuse(
        "it has depths of rain, and does not say when they fell; give falls = \"before\" or "
        "\"after\" each frame's time, or \"so far\" for a running total");
  } else if (falls == "so far") {
    for (Count n = 1; n < std::ssize(file.times); ++n)
      spells.push_back({{file.times[n - 1], file.times[n]}, n, n - 1, 1});
  } else {
    spells = spells_between(file.times, falls == "before");
  }
  return spells;
}

// Rain that has stopped stays stopped. Any other time without a frame is unknown.
void require_run_covered(const Entry& file, const RainFrames& rain, const Case& problem) {
  const Period run = problem.whole_run();
  const Spells& spells = rain.spells;
  const auto is_dry = [&](const RainFrames::Spell& spell) {
    return std::ranges::none_of(rain.rates(spell, rain.overlay.pixels_under(problem.grid.box())),
                                [](double rate) { return rate > 0; });
  };
  const bool overlaps = spells.front().period.from < run.to && spells.back().period.to > run.from;
  for (std::size_t n = 0; n <= spells.size() && !(overlaps && rain.gaps_are_dry); ++n) {
    const Period gap{n > 0 ? std::max(spells[n - 1].period.to, run.from) : run.from,
                     n < spells.size() ? std::min(spells[n].period.from, run.to) : run.to};
    if (gap.length() < 1e-6 * run.to || (overlaps && n > 0 && is_dry(spells[n - 1]))) continue;
    file.refuse(fmt::format(
        "{} has no frame from {} to {} s; it runs from {} to {} s, and time.start is the date of "
        "0{}",
        file.text(), gap.from, gap.to, spells.front().period.from, spells.back().period.to,
        overlaps ? ". If no rain falls then, give gaps = \"dry\"" : ""));
  }
}

}  // namespace

const RainFrames::Spell* RainFrames::spell_at(double time) const {
  const auto spell =
      std::ranges::upper_bound(spells, time, {}, [](const Spell& each) { return each.period.to; });
  return spell != spells.end() && spell->period.from <= time ? &*spell : nullptr;
}

std::vector<double> RainFrames::rates(const Spell& spell, const Box& pixels) const {
  std::vector<double> values = file->read(spell.frame, pixels);
  const std::vector<double> earlier =
      spell.less_frame ? file->read(*spell.less_frame, pixels) : std::vector<double>(values.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    // Packing and rounding leave a little less than no rain. Radars mark gaps with more.
    const double noise = 1e-6 * earlier[n] + 0.01 / spell.mm_per_hour;
    const double change = values[n] - earlier[n];
    const double slack = noise + (spell.less_frame ? 1.01 : 0.51) * file->resolution;
    if (values[n] >= 0 && change < -slack && earlier[n] < 1e20) {
      throw InputError(
          fmt::format("{}: the total so far falls at t = {} s; if it starts again there, give its "
                      "times bounds that say so",
                      origin, brief(spell.period.to)));
    }
    const double rate = std::max(change, 0.0) * spell.mm_per_hour;
    values[n] =
        std::min({values[n], earlier[n], change}) >= -slack && rate <= heaviest_rain ? rate : NAN;
  }
  return values;
}

std::optional<RainFrames> read_rain_frames(const Entry& entry, FloodReader& reader) {
  if (!entry.is_table() || !entry["file"]) return std::nullopt;
  const Entry name = entry["file"];
  const io::Path path = reader.values.path(name);
  const auto is_one_map = [&] {
    return !io::is_result_name(path) ||
           (io::is_result(path) && io::field_names(path) == std::vector<std::string>{"u"});
  };
  if (!entry["variable"] && name.blame(is_one_map)) return std::nullopt;
  entry.allow_only({"file", "variable", "unit", "time_unit", "falls", "gaps"});
  const std::string variable = entry["variable"] ? entry["variable"].text() : "";
  const auto file =
      name.blame([&] { return io::open_frames(reader.values.input(name), variable); });
  RainFrames rain{file, reader.values.overlay(name, file->place, file->cells), entry.origin(),
                  entry["gaps"] && entry["gaps"].choice({"dry", "error"}) == "dry"};
  const RainUnit unit = read_rain_unit(entry, file->unit);
  const Period run = reader.problem.whole_run();

  if (file->times.size() < 2 && file->bounds.empty() && !unit.is_amount) {
    rain.spells = {{run, 0, std::nullopt, unit.scale}};
    return rain;
  }
  auto first = file->times.empty() ? std::nullopt : convert_times(entry, *file);
  rain.spells = spells_of(entry, *file, unit.is_amount);
  const double beginning = first ? rain.spells[0].period.from : 0;
  double shift = 0;
  if (first) {
    first->seconds += beginning;
    // The CF conventions mean UTC, which matters once the case names a zone.
    SeriesReader& clock = reader.values.clock();
    if (!first->zone.offset && clock.start_has_offset()) first->zone.offset = 0;
    shift = clock.add_dated(name, *first);
  }
  for (RainFrames::Spell& spell : rain.spells) {
    spell.mm_per_hour = unit.scale * (unit.is_amount ? 3600 / spell.period.length() : 1);
    spell.period = {spell.period.from - beginning + shift, spell.period.to - beginning + shift};
  }
  require_run_covered(name, rain, reader.problem);
  std::erase_if(rain.spells, [&](const RainFrames::Spell& spell) {
    return spell.period.to <= run.from || spell.period.from >= run.to;
  });
  for (const RainFrames::Spell& spell : rain.spells)
    rain.changes.insert(rain.changes.end(), {spell.period.from, spell.period.to});
  std::ranges::sort(rain.changes);
  return rain;
}

}  // namespace nijimi::flood
