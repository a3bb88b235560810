#pragma once

#include <span>

#include "plot/axis.hpp"

namespace nijimi::plot {

// Of all that a picture shows, in all its frames.
struct ValueRange {
  Extremes all, positive;

  void add(std::span<const double> values);
  // What the choice gives, or else what suits the scale.
  Extremes shown(const Choice& choice, Scale scale) const;
};

// For curves, with a little room at each end.
Axis padded_axis(const ValueRange& values, const Choice& choice, const std::string& name,
                 const std::string& units);

class ColourScale {
 public:
  ColourScale(const io::ResultField& field, const Choice& choice, const ValueRange& values);

  io::Style style() const { return style_; }
  const Axis& axis() const { return axis_; }
  Colour colour_of(double value) const { return colours_[step_of(value)]; }
  std::uint32_t packed_colour_of(double value) const { return packed_[step_of(value)]; }
  // Of a layer, which is clear below that.
  double thinnest() const { return thinnest_; }
  bool is_too_thin(double value) const { return value < thinnest_; }

  // With a point at each end that values go beyond.
  void draw_bar(Pen& pen, const Rect& bar) const;
  std::vector<Tick> ticks() const { return axis_.ticks(7); }

 private:
  static constexpr int steps = 256;

  int step_of(double value) const {
    return static_cast<int>(std::clamp(axis_.part(value) * steps, 0.0, steps - 1.0));
  }

  io::Style style_;
  Axis axis_;
  Extremes values_;
  double thinnest_ = -std::numeric_limits<double>::infinity();
  std::vector<Colour> colours_;
  std::vector<std::uint32_t> packed_;
};

std::string name_of(const io::ResultField& field);

}  // namespace nijimi::plot
