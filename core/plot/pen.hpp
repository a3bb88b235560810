#pragma once

// What figures need of Cairo and Pango. Lengths are in the pixels of a screen, and y runs down.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plot/colour.hpp"

struct _cairo;  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace nijimi::plot {

struct Spot {
  double x = 0, y = 0;

  bool operator==(const Spot&) const = default;
};
using Trace = std::vector<Spot>;

struct Rect {
  double left = 0, top = 0, width = 0, height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  Spot at(double across, double down) const { return {left + across * width, top + down * height}; }
  Trace outline() const { return {at(0, 0), at(1, 0), at(1, 1), at(0, 1), at(0, 0)}; }
  Rect grown(double by) const { return {left - by, top - by, width + 2 * by, height + 2 * by}; }
  bool holds(const Spot& spot) const {
    return left <= spot.x && spot.x <= right() && top <= spot.y && spot.y <= bottom();
  }
  bool overlaps(const Rect& other) const {
    return left < other.right() && other.left < right() && top < other.bottom() &&
           other.top < bottom();
  }
};

struct Stroke {
  Colour colour = ink;
  double width = 1;
  std::vector<double> dashes{};
  std::optional<Colour> halo{};  // so that it shows on any colour
};

struct Lettering {
  double size = 13;
  Spot anchor{0, 0.5};  // the part of the text's width and height that lies before its spot
  Colour colour = ink;
  bool is_upright = false;  // it reads upwards
  std::optional<Colour> halo{};
};

// Row by row from the top, as 0xRRGGBB.
struct Bitmap {
  int width = 0, height = 0;
  std::vector<std::uint32_t> pixels{};
};

class Pen {
 public:
  explicit Pen(_cairo* cairo) : cairo_(cairo) {}

  void stroke(const Trace& trace, const Stroke& how);
  void fill(const Trace& trace, const Colour& colour);
  void paint(const Bitmap& bitmap, const Rect& place);

  // Text is never markup, and may be in any script.
  Rect write(const std::string& text, const Spot& spot, const Lettering& how = {});
  Rect place_of(const std::string& text, const Spot& spot, const Lettering& how = {});

  // Draws only within a rectangle.
  void clipped(const Rect& to, const std::function<void()>& draw);

 private:
  void follow(const Trace& trace);
  void take(const Colour& colour);

  _cairo* cairo_;
};

// It may be drawn more than once. The page is cut to fit it.
using Figure = std::function<void(Pen&)>;

}  // namespace nijimi::plot
