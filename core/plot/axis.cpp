#include "plot/axis.hpp"

#include <fmt/format.h>

namespace nijimi::plot {
namespace {

constexpr double tick_length = 4;
constexpr double tick_size = 12;

struct Multiple {
  double size;
  const char* symbol;
};
constexpr std::array<Multiple, 5> lengths{
    {{1e-9, "nm"}, {1e-6, "µm"}, {1e-3, "mm"}, {1, "m"}, {1e3, "km"}}};
constexpr std::array<Multiple, 8> durations{{{1e-9, "ns"},
                                             {1e-6, "µs"},
                                             {1e-3, "ms"},
                                             {1, "s"},
                                             {60, "min"},
                                             {3600, "h"},
                                             {86400, "days"},
                                             {365.25 * 86400, "years"}}};

// The largest of which the span has at least so many.
Multiple multiple_for(std::span<const Multiple> multiples, double span, double least) {
  Multiple chosen = multiples[0];
  for (const Multiple& each : multiples) {
    if (span >= least * each.size) chosen = each;
  }
  return chosen;
}

Multiple duration_for(double end) { return multiple_for(durations, end, end < 10 ? 0.2 : 3); }

std::string with_minus(std::string number) {
  return number.starts_with('-') ? number.replace(0, 1, "−") : number;
}

std::string power_of_ten(int exponent) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char letter : std::to_string(exponent))
    text += letter == '-' ? "⁻" : raised[letter - '0'];
  return text;
}

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

std::string number_in_words(double value, int digits = 4) {
  const int exponent = value == 0 ? 0 : exponent_of(std::abs(value));
  if (exponent >= -3 && exponent < 6)
    return with_minus(fmt::format("{:.{}g}", value + 0.0, std::max(exponent + 1, digits)));
  const std::string factor = fmt::format("{:.{}g}", value / std::pow(10, exponent), digits - 1);
  return (factor == "1" ? "" : with_minus(factor) + " × ") + power_of_ten(exponent);
}

std::vector<Tick> even_ticks(const Axis& axis, double gaps) {
  const double low = axis.low / axis.unit;
  const double high = axis.high / axis.unit;
  const double least = 0.75 * (high - low) / std::max(gaps, 3.5);
  double step = std::pow(10, exponent_of(least));
  step *= step >= least ? 1 : 2 * step >= least ? 2 : 5 * step >= least ? 5 : 10;
  std::vector<Tick> ticks;
  const double first = std::ceil(low / step - 1e-9);
  for (int n = 0; n < 100 && (first + n) * step <= high + 1e-9 * step; ++n) {
    const double value = (first + n) * step + 0.0;
    ticks.push_back({value * axis.unit,
                     with_minus(fmt::format("{:.{}f}", value, std::max(-exponent_of(step), 0)))});
  }
  return ticks;
}

// Powers of ten and, where there is room, twice and five times those.
std::vector<Tick> uneven_ticks(const Axis& axis, double gaps) {
  std::vector<Tick> ticks;
  const auto add = [&](double value) {
    const auto is_near = [&](const Tick& tick) {
      return std::abs(axis.part(tick.value) - axis.part(value)) < 0.5 / gaps;
    };
    if (value >= axis.low * (1 - 1e-9) && value <= axis.high * (1 + 1e-9) &&
        std::ranges::none_of(ticks, is_near))
      ticks.push_back({value, number_in_words(value / axis.unit)});
  };
  add(0);
  const int lowest = axis.low > 0 ? exponent_of(axis.low) : exponent_of(axis.high) - 3;
  for (const int digit : {1, 2, 5}) {
    if (digit > 1 && axis.scale == Scale::log && axis.high > 3e3 * axis.low) break;
    for (int exponent = exponent_of(axis.high); exponent >= lowest; --exponent)
      add(digit * std::pow(10, exponent));
  }
  const double top_power = std::pow(10, exponent_of(axis.high));
  if (axis.scale == Scale::sqrt) add(top_power * std::floor(axis.high / top_power));
  std::ranges::sort(ticks, {}, &Tick::value);
  return ticks;
}

std::vector<Tick> ticks_across(Pen& pen, const Panel& panel) {
  double widest = 0;
  for (const Tick& tick : panel.across.ticks(panel.area.width / 80))
    widest = std::max(widest, pen.place_of(tick.text, {}, {tick_size}).width);
  return panel.across.ticks(panel.area.width / std::max(80.0, 1.4 * widest + 24));
}

std::vector<Tick> ticks_up(const Panel& panel) { return panel.up.ticks(panel.area.height / 55); }

}  // namespace

double Axis::part(double value) const {
  if (scale == Scale::log)
    return value > 0 ? (std::log(value) - std::log(low)) / (std::log(high) - std::log(low)) : -1e3;
  const double even = (value - low) / (high - low);
  return scale == Scale::sqrt ? std::copysign(std::sqrt(std::abs(even)), even) : even;
}

std::vector<Tick> Axis::ticks(double gaps) const {
  const bool is_uneven = scale == Scale::log ? high > 5 * low : scale == Scale::sqrt && low == 0;
  return is_uneven ? uneven_ticks(*this, gaps) : even_ticks(*this, gaps);
}

Axis value_axis(Extremes range, Scale scale, const std::string& name, const std::string& units) {
  if (range.min > range.max) range = {1, 1};
  const double size = std::max(std::abs(range.min), std::abs(range.max));
  if (range.max - range.min <= 1e-12 * size + 1e-290) range.max += size > 1e-290 ? size / 100 : 1;
  Axis axis{range.min, range.max, scale};
  std::string unit = unit_in_words(units);
  const int exponent = exponent_of(std::max(std::abs(axis.low), std::abs(axis.high)));
  if (scale != Scale::log && (exponent < -2 || exponent > 5)) {
    const int thousands = 3 * static_cast<int>(std::floor(exponent / 3.0));
    axis.unit = std::pow(10, thousands);
    unit = power_of_ten(thousands) + (unit.empty() ? "" : " " + unit);
  }
  axis.label = capitalised(name) + (unit.empty() ? "" : " (" + unit + ")");
  return axis;
}

Axis length_axis(const std::string& name, double from, double to, double longest) {
  const bool is_map = longest > 1 && std::abs(from) > 1e5 && std::abs(from) > 2 * longest;
  const Multiple unit =
      multiple_for(lengths, is_map ? 1 : longest, longest < 500 || is_map ? 0.6 : 5);
  return {from, to, Scale::linear, fmt::format("{} ({})", name, unit.symbol), unit.size};
}

Axis time_axis(double end, const std::optional<io::Date>& start) {
  const Multiple unit = duration_for(end);
  return {
      0, end, Scale::linear,
      fmt::format("Time ({}){}", unit.symbol, start ? " since " + io::date_in_words(*start) : ""),
      unit.size};
}

std::string with_unit(double value, const std::string& units) {
  return number_in_words(value) + (units.empty() ? "" : " " + unit_in_words(units));
}

std::string range_in_words(const Extremes& range, const std::string& units) {
  const double size = std::max(std::abs(range.min), std::abs(range.max));
  const bool is_flat = range.max - range.min <= 1e-12 * size;
  const int digits = is_flat ? 4 : std::max(4, exponent_of(size / (range.max - range.min)) + 3);
  return fmt::format("from {} to {}{}", number_in_words(range.min, digits),
                     number_in_words(range.max, digits),
                     units.empty() ? "" : " " + unit_in_words(units));
}

std::string length_in_words(double metres, const Axis& axis) {
  const int decimals = std::max(3 - exponent_of((axis.high - axis.low) / axis.unit), 0);
  const double scale = std::pow(10, decimals);
  return with_minus(fmt::format("{:.12g} {}", std::round(metres / axis.unit * scale) / scale + 0.0,
                                multiple_for(lengths, axis.unit, 0.99).symbol));
}

std::string time_in_words(double time, double end, const std::optional<io::Date>& start) {
  if (start) return io::date_in_words({start->seconds + time, start->zone});
  const Multiple unit = duration_for(end);
  return "t = " + with_unit(time / unit.size, unit.symbol);
}

void Panel::draw_grid(Pen& pen) const {
  const Stroke faint{Colour::grey(0.88), 0.8};
  for (const Tick& tick : ticks_across(pen, *this))
    pen.stroke({spot(tick.value, up.low), spot(tick.value, up.high)}, faint);
  for (const Tick& tick : ticks_up(*this))
    pen.stroke({spot(across.low, tick.value), spot(across.high, tick.value)}, faint);
}

void Panel::draw_curve(Pen& pen, std::span<const double> xs, std::span<const double> ys,
                       const Stroke& stroke) const {
  std::vector<Trace> pieces(1);
  for (std::size_t n = 0; n < xs.size(); ++n) {
    if (std::isfinite(ys[n]))
      pieces.back().push_back(spot(xs[n], ys[n]));
    else
      pieces.emplace_back();
  }
  pen.clipped(area, [&] {
    for (const Trace& piece : pieces) {
      if (piece.size() == 1)
        pen.fill(Rect{piece[0].x, piece[0].y}.grown(stroke.width).outline(), stroke.colour);
      pen.stroke(piece, stroke);
    }
  });
}

void Panel::draw_axes(Pen& pen, bool labels_across) const {
  pen.stroke(area.grown(0.5).outline(), {});
  for (const Tick& tick : ticks_across(pen, *this)) {
    const Spot foot = spot(tick.value, up.low);
    pen.stroke({foot, {foot.x, foot.y + tick_length + 1}}, {});
    if (labels_across)
      pen.write(tick.text, {foot.x, foot.y + tick_length + 2}, {tick_size, {0.5, 0}});
  }
  if (labels_across)
    pen.write(across.label, {area.at(0.5, 1).x, area.bottom() + 24}, {.anchor = {0.5, 0}});
  double left = area.left;
  for (const Tick& tick : ticks_up(*this)) {
    const Spot foot = spot(across.low, tick.value);
    pen.stroke({foot, {foot.x - tick_length - 1, foot.y}}, {});
    left = std::min(
        left, pen.write(tick.text, {foot.x - tick_length - 4, foot.y}, {tick_size, {1, 0.5}}).left);
  }
  pen.write(up.label, {left - 5, area.at(0, 0.5).y}, {.anchor = {1, 0.5}, .is_upright = true});
}

void draw_heading(Pen& pen, const Spot& corner, const std::string& title, const std::string& note) {
  const double bottom = corner.y - (note.empty() ? 8 : 26);
  pen.write(title, {corner.x, bottom}, {16, {0, 1}});
  pen.write(note, {corner.x, bottom}, {12, {0, 0}, soft_ink});
}

}  // namespace nijimi::plot
