#pragma once

#include <functional>
#include <span>

#include "io/result_layout.hpp"
#include "plot/choice.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::plot {

// The fields of one moment: a running model's, or a stored frame's.
struct Source {
  Communicator ranks;
  Box block;  // that this rank can read
  std::function<void(const std::string& field, const Box& box, std::span<double> values)> read;
};

// Calls visit(box, values) for slabs that cover this rank's part of some cells. Cells that are not
// of a solid have NaN.
void visit_solid_values(const Source& source, const io::Scene& scene, const std::string& field,
                        const Box& cells,
                        const std::function<void(const Box&, std::span<const double>)>& visit);

// A line or a plane of cells. Where they are more than a picture has pixels, a block of them makes
// one sample.
class Section {
 public:
  using Counts = std::array<int, 2>;

  // Only a 3-D field takes a slice.
  Section(const Grid& grid, bool is_on_ground, const std::optional<Slice>& slice,
          const Counts& most_samples);

  const Grid& grid() const { return *grid_; }
  bool is_line() const { return is_line_; }
  // The grid's axis that runs across the picture, 0, or up it, 1.
  int axis(int direction) const { return axes_[direction]; }
  // Through the centres of the cells that it shows.
  const std::optional<Slice>& slice() const { return slice_; }
  // In the air, z = 0 is that, wherever the ground is.
  bool is_lowest_level() const { return crosses_levels_ && slice_.value_or(Slice{}).at == 0; }
  bool is_aloft() const { return is_aloft_; }
  // Whether its rows rise and fall with the ground.
  bool follows_ground() const {
    return is_aloft_ && axes_[1] == grid_->vertical() && grid_->elevations;
  }

  const Box& samples() const { return samples_; }
  // The coordinate at which a sample begins. A height is that over ground at 0.
  double edge(int direction, int sample) const;
  double middle(int direction, int sample) const {
    return (edge(direction, sample) + edge(direction, sample + 1)) / 2;
  }
  int sample_at(int direction, double coordinate) const;
  double ground_under(int column) const;
  Point point_at(double across, double up) const;

  // The range of each sample's cells, on every rank. It is empty where they have no values.
  std::vector<Extremes> gather(const Source& source, const io::Scene& scene,
                               const std::string& field) const;

 private:
  int sample_of(int direction, int cell) const;
  int first_cell(int direction, int sample) const;
  // The slice's place in a column, in levels from the lowest centre. NaN under the ground.
  double level_in(const Cell& column) const;
  void gather_between_levels(const Source& source, const std::string& field,
                             const std::function<void(const Cell&, double)>& add) const;

  const Grid* grid_;
  bool is_aloft_, is_line_;
  bool crosses_levels_ = false;
  Counts axes_{0, 1};
  std::optional<Slice> slice_;
  Box cells_;  // that it may pass through
  Box samples_{{0, 0, 0}, {1, 1, 1}};
};

}  // namespace nijimi::plot
