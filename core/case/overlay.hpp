#pragma once

#include "case/case.hpp"
#include "io/raster.hpp"

namespace nijimi {

// How the cells of a case lie over the pixels of a map, which may have any coordinate system.
class Overlay {
 public:
  struct Share {
    Cell pixel;
    double part;  // of the cell's area
  };

  // Refuses a map that cannot be placed, in words that follow its name.
  Overlay(const Case& problem, const io::Georeference& place, const Cell& pixels);

  // Whether each cell is one pixel, to 1% of its size.
  bool is_one_to_one() const;

  // The pixels under a cell. Their parts add up to less than 1 where the map ends.
  void find_shares(const Cell& cell, std::vector<Share>& shares) const;
  // The same for an area that is at least a pixel wide, whose mean interpolates linearly.
  void find_smooth_shares(const Cell& cell, std::vector<Share>& shares) const;

  std::optional<Cell> pixel_at_centre(const Cell& cell) const;

  // Round all the pixels that have a share in some cells.
  Box pixels_under(const Box& cells) const;

 private:
  using Place = std::array<double, 2>;  // in pixels
  using Corners = std::array<Place, 4>;

  Place place_of(double i, double j) const;
  Corners corners_of(const Cell& cell) const;
  void find_shares(Corners corners, std::vector<Share>& shares) const;
  Cell wrapped(const Cell& pixel) const;

  Cell cells_;
  Box pixels_;
  bool circles_globe_ = false;
  // Exact places are kept for a lattice over the grid, and those between are interpolated.
  Box lattice_;
  std::vector<Place> places_;
};

}  // namespace nijimi
