#include "case/series.hpp"

#include "base/sum.hpp"

namespace nijimi {

double Series::at(double time) const {
  const auto next = std::ranges::upper_bound(rows, time, {}, &io::SeriesRow::time);
  if (next == rows.begin()) return rows.front().value;
  const io::SeriesRow& last = *(next - 1);
  if (next == rows.end() || is_held) return last.value;
  return std::lerp(last.value, next->value, (time - last.time) / (next->time - last.time));
}

// Without those at either end.
std::span<const io::SeriesRow> Series::rows_within(const Period& period) const {
  const auto first = std::ranges::upper_bound(rows, period.from, {}, &io::SeriesRow::time);
  return {first, std::ranges::lower_bound(first, rows.end(), period.to, {}, &io::SeriesRow::time)};
}

double Series::mean(const Period& period) const {
  const auto within = rows_within(period);
  if (within.empty()) return at(period.middle());
  double sum = 0;
  Period piece = Period::at(period.from);
  const auto add_up_to = [&](double time) {
    piece = {piece.to, time};
    sum += at(piece.middle()) * piece.length();
  };
  for (const io::SeriesRow& row : within) add_up_to(row.time);
  add_up_to(period.to);
  return sum / period.length();
}

formula::Variation Series::variation(const Period& period) const {
  Extremes range;
  range.add(at(period.from));
  range.add(at(std::nextafter(period.to, period.from)));
  const auto within = rows_within(period);
  for (const io::SeriesRow& row : within) range.add(row.value);
  const double swing = range.max - range.min;
  return {range.min, range.max, swing, within.empty() ? 0 : swing};
}

}  // namespace nijimi
