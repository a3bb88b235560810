#include "plot/colour_scale.hpp"

namespace nijimi::plot {

void ValueRange::add(std::span<const double> values) {
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    all.add(value);
    if (value > 1e-280) positive.add(value);  // no axis can be laid over less
  }
}

// The tail of a front falls by hundreds of powers of ten.
Extremes ValueRange::shown(const Choice& choice, Scale scale) const {
  return choice.range.value_or(
      scale == Scale::log ? Extremes{std::max(positive.min, 1e-6 * positive.max), positive.max}
                          : all);
}

Axis padded_axis(const ValueRange& values, const Choice& choice, const std::string& name,
                 const std::string& units) {
  const Scale scale = choice.scale.value_or(Scale::linear);
  Axis axis = value_axis(values.shown(choice, scale), scale, name, units);
  if (choice.range || scale == Scale::sqrt) return axis;
  const double room =
      scale == Scale::log ? std::pow(axis.high / axis.low, 0.05) : (axis.high - axis.low) / 20;
  axis.low = scale == Scale::log ? axis.low / room : axis.low - room;
  axis.high = scale == Scale::log ? axis.high * room : axis.high + room;
  return axis;
}

ColourScale::ColourScale(const io::ResultField& field, const Choice& choice,
                         const ValueRange& values)
    : style_(field.style), values_(values.all) {
  const bool is_layer = style_ == io::Style::layer;
  const Scale scale = choice.scale.value_or(is_layer ? Scale::sqrt : Scale::linear);
  Extremes range = values.shown(choice, scale);
  if (!choice.range && scale != Scale::log && is_layer) range = {0, std::max(range.max, 0.0)};
  if (!choice.range && scale == Scale::linear && style_ == io::Style::diverging) {
    const double size = std::max({-range.min, range.max, 0.0});
    range = size > 1e-290 ? Extremes{-size, size} : Extremes{-1, 1};
  }
  // White must mean 0.
  if (style_ == io::Style::diverging && (scale != Scale::linear || range.min != -range.max))
    style_ = io::Style::warm;
  axis_ = value_axis(range, scale, name_of(field), field.units);
  if (is_layer) thinnest_ = axis_.low > 0 ? axis_.low : std::min(axis_.high / 100, 0.01);
  for (int step = 0; step < steps; ++step) {
    colours_.push_back(ramp(style_, step / (steps - 1.0)));
    packed_.push_back(colours_.back().packed());
  }
}

void ColourScale::draw_bar(Pen& pen, const Rect& bar) const {
  pen.paint({1, steps, {packed_.rbegin(), packed_.rend()}}, bar);
  const auto draw_point = [&](double down, const Colour& colour) {
    const Spot tip{bar.at(0.5, down).x, bar.at(0.5, down).y + (2 * down - 1) * bar.width};
    const Trace point{bar.grown(0.5).at(0, down), tip, bar.grown(0.5).at(1, down)};
    pen.fill(point, colour);
    pen.stroke(point, {});
  };
  if (values_.max > axis_.high) draw_point(0, colours_.back());
  if (values_.min < axis_.low && style_ != io::Style::layer) draw_point(1, colours_.front());
  pen.stroke(bar.grown(0.5).outline(), {});
  double right = bar.right();
  for (const Tick& tick : axis_.ticks(std::min(7.0, bar.height / 30))) {
    const Spot foot = bar.at(1, 1 - axis_.part(tick.value));
    pen.stroke({foot, {foot.x + 5, foot.y}}, {});
    right = std::max(right, pen.write(tick.text, {foot.x + 8, foot.y}, {12}).right());
  }
  pen.write(axis_.label, {right + 6, bar.at(0, 0.5).y}, {.is_upright = true});
}

std::string name_of(const io::ResultField& field) {
  std::string name = field.name;
  std::ranges::replace(name, '_', ' ');
  return field.long_name.empty() ? name : field.long_name;
}

}  // namespace nijimi::plot
