#include "plot/curve_picture.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "plot/colour_scale.hpp"
#include "plot/page.hpp"

namespace nijimi::plot {
namespace {

constexpr int most_panels = 12;
constexpr double key_spacing = 18;

struct Curve {
  std::string label;
  std::vector<double> values;
};

struct Chart {
  std::string quantity, units;
  std::vector<Curve> curves{};
  ValueRange range{};
};

// By its whole key, by its kind, or by the name that the case gave.
bool is_called(const io::ResultReading& reading, const std::string& word) {
  const std::string key = "." + reading.name + ".";
  return reading.name == word || reading.name.starts_with(word + ".") ||
         (reading.is_drawn && key.find("." + word + ".") != std::string::npos);
}

std::vector<Chart> charts_of(const io::ResultLayout& layout, const Choice& choice,
                             std::span<const double> readings) {
  std::vector<Chart> charts;
  const bool is_default = !choice.curves || choice.curves->empty();
  const auto add = [&](int column, bool may_be_flat) {
    const io::ResultReading& reading = layout.readings[column];
    Curve curve{reading.label == reading.name ? reading.name : capitalised(reading.label), {}};
    for (std::size_t n = column; n < readings.size(); n += layout.readings.size())
      curve.values.push_back(readings[n]);
    if (reading.name.starts_with("FLOW.")) {
      double later = 0;
      for (const double value : std::span(curve.values).subspan(1))
        later = std::fmax(later, std::abs(value));
      // At a sudden start, the flow says only how thin the first cell is.
      if (std::abs(curve.values[0]) > 10 * later) curve.values[0] = NAN;
      if (later == 0 && !may_be_flat) return;
    }
    auto chart = std::ranges::find(charts, reading.quantity, &Chart::quantity);
    if (chart == charts.end()) chart = charts.insert(chart, {reading.quantity, reading.units});
    chart->range.add(curve.values);
    chart->curves.push_back(std::move(curve));
  };
  // Nothing crosses an insulated side, and nobody asked to see that.
  for (const bool may_be_flat : {!is_default, true}) {
    if (!charts.empty()) break;
    for (const int column : choose_curves(layout, choice)) add(column, may_be_flat);
  }
  return charts;
}

Stroke stroke_of(std::size_t curve) {
  const std::array<std::vector<double>, 3> dashes{{{}, {7, 3}, {2, 2}}};
  return {line_colours[curve % line_colours.size()], 1.8,
          dashes[curve / line_colours.size() % dashes.size()]};
}

void draw_key(Pen& pen, const Rect& area, const std::vector<Curve>& curves) {
  const auto room = static_cast<std::size_t>(area.height / key_spacing);
  for (std::size_t n = 0; n < std::min(curves.size(), room); ++n) {
    const Spot spot{area.right() + 16, area.top + key_spacing * (static_cast<double>(n) + 0.5)};
    const bool is_rest = n + 1 == room && curves.size() > room;
    if (!is_rest) pen.stroke({spot, {spot.x + 22, spot.y}}, stroke_of(n));
    pen.write(is_rest ? fmt::format("and {} more", curves.size() - n) : curves[n].label,
              {spot.x + 28, spot.y}, {12});
  }
}

}  // namespace

void require_history(const io::ResultLayout& layout, const Choice& choice) {
  if (layout.frames > 2) return;
  throw InputError(
      choice.origin +
      (layout.frames == 1
           ? ": a steady state has no curves against time"
           : ": curves need more outputs than the start and the end; give output.every"));
}

std::vector<int> choose_curves(const io::ResultLayout& layout, const Choice& choice) {
  const auto refuse = [&](const std::string& why) { throw InputError(choice.origin + ": " + why); };
  const std::vector<std::string> words = choice.curves.value_or(std::vector<std::string>{});
  std::vector<int> columns;
  std::vector<std::string> names;
  for (const io::ResultReading& reading : layout.readings) names.push_back(reading.name);
  const auto add_where = [&](const auto& test) {
    bool is_found = false;
    for (int n = 0; n < std::ssize(names); ++n) {
      if (!test(layout.readings[n])) continue;
      is_found = true;
      if (std::ranges::count(columns, n) == 0) columns.push_back(n);
    }
    return is_found;
  };
  for (const std::string& word : words) {
    if (!add_where([&](const auto& reading) { return reading.name == word; }) &&
        !add_where([&](const auto& reading) { return is_called(reading, word); }))
      refuse("this run has no reading " + word + suggestion(word, names));
  }
  if (words.empty()) {
    add_where([](const auto& reading) { return reading.is_drawn; });
    if (std::ranges::none_of(columns, [&](int n) {
          return names[n].starts_with("PROBE.") || names[n].starts_with("MAX.");
        }))
      add_where([](const auto& reading) { return reading.name == "MAX" || reading.name == "MIN"; });
  }
  std::vector<std::string> quantities;
  for (const int n : columns) {
    if (std::ranges::count(quantities, layout.readings[n].quantity) == 0)
      quantities.push_back(layout.readings[n].quantity);
  }
  if (quantities.size() > most_panels)
    refuse(fmt::format("a picture has curves of at most {} quantities", most_panels));
  return columns;
}

void write_curve_picture(const io::ResultLayout& layout, const Choice& choice,
                         std::span<const double> times, std::span<const double> readings) {
  const std::vector<Chart> charts = charts_of(layout, choice, readings);
  const double height = charts.size() == 1 ? 340 : charts.size() == 2 ? 230 : 190;
  const Figure figure = [&](Pen& pen) {
    if (choice.title) draw_heading(pen, {}, *choice.title, "");
    Rect area{0, 0, 580, height};
    for (const Chart& chart : charts) {
      const Panel panel{area, time_axis(times.back(), layout.start),
                        padded_axis(chart.range, choice, chart.quantity, chart.units)};
      panel.draw_grid(pen);
      for (std::size_t n = 0; n < chart.curves.size(); ++n)
        panel.draw_curve(pen, times, chart.curves[n].values, stroke_of(n));
      panel.draw_axes(pen, &chart == &charts.back());
      draw_key(pen, area, chart.curves);
      area.top += height + 20;
    }
  };
  write_page(choice.file, io::Style::warm, 1, [&](Count /*frame*/) { return Figure(figure); });
}

}  // namespace nijimi::plot
