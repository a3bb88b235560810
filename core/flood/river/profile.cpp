#include "flood/river/profile.hpp"

#include <set>

namespace nijimi::flood {
namespace {

// How far each point stands above the lower convex hull of them all.
std::vector<double> heights_over_hull(const std::vector<Survey::Sounding>& points) {
  // Positive if the way from a to b to c turns upwards.
  const auto turn = [&](std::size_t a, std::size_t b, std::size_t c) {
    return (points[b].offset - points[a].offset) * (points[c].level - points[a].level) -
           (points[b].level - points[a].level) * (points[c].offset - points[a].offset);
  };
  std::vector<std::size_t> hull;
  for (std::size_t n = 0; n < points.size(); ++n) {
    while (hull.size() > 1 && turn(hull[hull.size() - 2], hull.back(), n) <= 0) hull.pop_back();
    hull.push_back(n);
  }
  std::vector<double> heights(points.size());
  for (std::size_t edge = 1; edge < hull.size(); ++edge) {
    const std::size_t a = hull[edge - 1];
    const std::size_t b = hull[edge];
    const double run = points[b].offset - points[a].offset;
    for (std::size_t n = a + 1; n < b && run > 0; ++n) heights[n] = turn(a, b, n) / run;
  }
  return heights;
}

}  // namespace

// A bank's top is where the ground flattens: the point that stands highest above the hull, on each
// side of the deepest. A bump of under a twentieth of the relief is none.
std::array<std::size_t, 2> channel_of(const Survey& survey) {
  if (survey.banks) return *survey.banks;
  const std::vector<Survey::Sounding>& points = survey.points;
  const std::vector<double> heights = heights_over_hull(points);
  const auto deepest = static_cast<std::size_t>(
      std::ranges::min_element(points, {}, &Survey::Sounding::level) - points.begin());
  double relief = 0;
  for (std::size_t n = 1; n + 1 < points.size(); ++n)
    relief = std::max(relief, points[n].level - points[deepest].level);

  std::array<std::size_t, 2> banks{0, points.size() - 1};
  std::array<double, 2> highest{relief / 20, relief / 20};
  for (std::size_t n = 1; n + 1 < points.size(); ++n) {
    const int side = n < deepest ? 0 : 1;
    if (heights[n] <= highest[side]) continue;
    highest[side] = heights[n];
    banks[side] = n;
  }
  return banks;
}

std::vector<ProfileRow> section_rows(const Survey& survey, std::size_t first, std::size_t last) {
  const double bed = survey.bed();
  std::set<double> levels;
  for (std::size_t n = first; n <= last; ++n) levels.insert(survey.points[n].level);

  std::vector<ProfileRow> rows;
  for (const double level : levels) {
    ProfileRow row{level - bed, rows.empty() ? 0 : rows.back().raised_to(level - bed).integral};
    // A stretch of bed that starts at `foot`, and goes `run` across and `rise` up.
    const auto wet = [&](double foot, double run, double rise, bool is_under) {
      if (level < foot) return;
      const double part = is_under ? 1 : (level - foot) / rise;
      const double length = std::sqrt(run * run + rise * rise);
      row.width += part * run;
      row.perimeter += part * length;
      row.width_slope += is_under ? 0 : run / rise;
      row.perimeter_slope += is_under ? 0 : length / rise;
    };
    for (std::size_t n = first + 1; n <= last; ++n) {
      const auto [a, b] = std::pair{survey.points[n - 1], survey.points[n]};
      const auto [foot, top] = std::minmax(a.level, b.level);
      wet(foot, b.offset - a.offset, top - foot, level >= top);
    }
    if (first == 0) wet(survey.points.front().level, survey.side_slope, 1, false);
    if (last + 1 == survey.points.size())
      wet(survey.points.back().level, survey.side_slope, 1, false);
    rows.push_back(row);
  }
  return rows;
}

Survey::Sounding lowest_between(const Survey& survey, double from, double to) {
  Survey::Sounding lowest{from, INFINITY};
  for (std::size_t n = 1; n < survey.points.size(); ++n) {
    const auto [a, b] =
        std::ranges::minmax(survey.points[n - 1], survey.points[n], {}, &Survey::Sounding::level);
    if (survey.points[n].offset < from || survey.points[n - 1].offset > to) continue;
    const double offset = std::clamp(a.offset, from, to);
    const double level =
        offset == a.offset
            ? a.level
            : std::lerp(a.level, b.level, (offset - a.offset) / (b.offset - a.offset));
    if (level < lowest.level) lowest = {offset, level};
  }
  return lowest;
}

void add_to_pool(std::vector<ProfileRow>& pool, const Profile& section, double length,
                 double lift) {
  std::vector<ProfileRow> lifted(section.rows, section.rows + section.count);
  std::set<double> levels;
  for (const ProfileRow& row : pool) levels.insert(row.level);
  for (ProfileRow& row : lifted) levels.insert(row.level += lift);

  std::vector<ProfileRow> merged;
  for (const double level : levels) {
    ProfileRow row = pool.empty() ? ProfileRow{level}
                                  : Profile{pool.data(), static_cast<int>(pool.size())}.at(level);
    const ProfileRow more = Profile{lifted.data(), section.count}.at(level);
    row.integral += length * more.integral;
    row.width += length * more.width;
    row.width_slope += length * more.width_slope;
    merged.push_back(row);
  }
  pool = merged;
}

}  // namespace nijimi::flood
