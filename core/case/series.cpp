#include "case/series.hpp"

namespace nijimi {

Series::Series(std::vector<io::SeriesRow> rows, bool is_held)
    : rows_(std::move(rows)), is_held_(is_held), ranges_(2 * rows_.size()) {
  for (std::size_t n = 0; n < rows_.size(); ++n) ranges_[rows_.size() + n].add(rows_[n].value);
  for (std::size_t n = ranges_.size() - 1; n > 1; --n) ranges_[n / 2].join(ranges_[n]);
}

double Series::at(double time) const {
  const auto next = std::ranges::upper_bound(rows_, time, {}, &io::SeriesRow::time);
  if (next == rows_.begin()) return rows_.front().value;
  const io::SeriesRow& last = *(next - 1);
  if (next == rows_.end() || is_held_) return last.value;
  return std::lerp(last.value, next->value, (time - last.time) / (next->time - last.time));
}

// Without those at either end.
std::span<const io::SeriesRow> Series::rows_within(const Period& period) const {
  const auto first = std::ranges::upper_bound(rows_, period.from, {}, &io::SeriesRow::time);
  return {first, std::ranges::lower_bound(first, rows_.end(), period.to, {}, &io::SeriesRow::time)};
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
  std::size_t first = rows_.size() + (within.data() - rows_.data());
  for (std::size_t end = first + within.size(); first < end; first /= 2, end /= 2) {
    if (first % 2 == 1) range.join(ranges_[first++]);
    if (end % 2 == 1) range.join(ranges_[--end]);
  }
  const double swing = range.max - range.min;
  return {range.min, range.max, swing, within.empty() ? 0 : swing};
}

}  // namespace nijimi
