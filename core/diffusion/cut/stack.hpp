#pragma once

// A source in a flat layer of a cut cell makes the layers warmer than the straight line between the
// nodes. This finds by how much, from the Green's function of resistances in series.

#include "diffusion/cut/mosaic.hpp"

namespace nijimi::diffusion {

// A layer's part in a rise.
struct Heating {
  int material;
  Cell cell;
  Bounds bounds;
  double lag;     // the time in which the layers follow a change in their sources
  double weight;  // the rise that a unit source settles to
};

using Rise = std::vector<Heating>;

// The layers on a line along an axis, from a cell's host out through one side. They end at the next
// node, or at a skin. Depths are resistances from the cell's node.
class Stack {
 public:
  struct Layer {
    int material;
    double from, to;
    double near_depth, far_depth;

    double depth_at(double part) const { return std::lerp(near_depth, far_depth, part); }
  };

  Stack(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& cell, int side,
        const Point& through);

  // Whether a layer has a source that no node stands for. If not, the rest says nothing.
  bool is_heated() const { return !heaters_.empty(); }
  bool is_host_heated() const { return is_heated() && heaters_.front().layer == 0; }

  int side() const { return side_; }
  const Layer& last() const { return layers_.back(); }
  double depth_of_next_node() const { return whole_; }  // or infinity
  bool ends_at_node() const { return std::isfinite(whole_); }
  bool ends_at_outlet() const { return end_ != nullptr && !end_->is_insulated(); }

  // The one of a material that a point is in or on; or else null.
  const Layer* layer_at(int material, const Point& point) const;

  // Over the straight line; as a mean, if the depths differ. Towards an outlet, that line has the
  // slope of what leaves through it.
  Rise rise_between(double near_depth, double far_depth) const;
  Rise rise_at(double depth) const { return rise_between(depth, depth); }
  Rise rise_at(int material, const Point& point) const;

 private:
  struct Heater {
    std::size_t layer;
    double from, to;  // parts of the way through it
    Cell cell;
    Bounds bounds;
  };

  Legs legs_through(const CellContents& cell, const Point& through) const;
  // These return whether the line goes on in conductors.
  bool pass_own(const CellContents& cell, const Point& through, bool has_node_behind);
  bool pass_next(const CellContents& cell, const Point& through, double shift);
  bool add_layer(const CellContents& cell, const Leg& leg, double shift, bool may_heat);

  void add_heaters(const CellContents& cell, const Leg& leg);
  void end_at_node();
  double rise_from(const Heater& heater, double depth, double whole) const;
  double lag() const;

  const DiffusionCase& case_;
  int side_, axis_;
  double slack_ = 0;  // in a coordinate
  std::vector<Layer> layers_;
  std::vector<Heater> heaters_;
  double whole_ = INFINITY;
  const BoundaryCondition* end_ = nullptr;
};

// Of the heated stacks that a point of a cell lies in, the one that changes it most. A host counts
// only where it is heated itself.
std::optional<Stack> stack_through(const DiffusionCase& problem, const Mosaic& mosaic,
                                   const Cell& cell, int material, const Point& point);

}  // namespace nijimi::diffusion
