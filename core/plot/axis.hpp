#pragma once

#include <span>

#include "io/date.hpp"
#include "plot/choice.hpp"
#include "plot/pen.hpp"

namespace nijimi::plot {

struct Tick {
  double value;
  std::string text;
};

// Values along a line: a side of a panel, or a colour bar.
struct Axis {
  double low = 0, high = 1;
  Scale scale = Scale::linear;
  std::string label{};
  double unit = 1;  // what the ticks count in

  // From 0 at the low end to 1 at the high one.
  double part(double value) const;
  // Round numbers, with about so many gaps between them.
  std::vector<Tick> ticks(double gaps) const;
};

// Of a quantity that has values in a range. On a logarithmic scale, that is of those above 0.
Axis value_axis(Extremes range, Scale scale, const std::string& name, const std::string& units);
// In the multiple of a metre that suits `longest`. A map's coordinates stay in metres.
Axis length_axis(const std::string& name, double from, double to, double longest);
Axis time_axis(double end, const std::optional<io::Date>& start);

std::string with_unit(double value, const std::string& units);
std::string range_in_words(const Extremes& range, const std::string& units);
std::string length_in_words(double metres, const Axis& axis);
// Of a run that lasts until `end`.
std::string time_in_words(double time, double end, const std::optional<io::Date>& start);

// A rectangle with two axes.
struct Panel {
  Rect area;
  Axis across, up;

  Spot spot(double x, double y) const { return area.at(across.part(x), 1 - up.part(y)); }
  void draw_grid(Pen& pen) const;
  // It has gaps where a value is NaN.
  void draw_curve(Pen& pen, std::span<const double> xs, std::span<const double> ys,
                  const Stroke& stroke) const;
  void draw_axes(Pen& pen, bool labels_across = true) const;
};

// At the top left of the first panel.
void draw_heading(Pen& pen, const Spot& corner, const std::string& title, const std::string& note);

}  // namespace nijimi::plot
