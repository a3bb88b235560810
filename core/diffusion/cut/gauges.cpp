#include "diffusion/cut/gauges.hpp"

namespace nijimi::diffusion {

void Gauges::add(Gauge gauge, Rise rise) {
  if (!rise.empty()) {
    gauge.rise = static_cast<int>(rises.size());
    rises.push_back(std::move(rise));
  }
  all.push_back(gauge);
}

GaugedCell::GaugedCell(const DiffusionCase& problem, const Mosaic& mosaic, const Layout& layout,
                       const Cell& cell, const CellWays& ways, int first_skin)
    : case_(problem),
      mosaic_(mosaic),
      layout_(layout),
      cell_(cell),
      ways_(ways),
      offset_(layout.offset(cell)),
      first_skin_(first_skin),
      is_sure_(!is_sliver(cell)) {}

// Whether a slanting surface leaves it only a corner of what a neighbour has, of its host or of
// all solids.
bool GaugedCell::is_sliver(const Cell& cell) const {
  const auto own = mosaic_.contents(cell);
  const auto filled = [&](const CellContents& contents, bool is_by_host) {
    double volume = 0;
    for (const Piece& piece : contents.pieces) {
      if (is_by_host ? piece.material == own->host : case_.is_solid(piece.material))
        volume += piece.volume;
    }
    return volume / case_.grid.volume(contents.cell);
  };
  for (int side = 0; side < 2 * case_.grid.dimensions && !own->is_aligned; ++side) {
    const auto other = mosaic_.contents(across(cell, side));
    if (other && (filled(*own, true) < 0.25 * filled(*other, true) ||
                  filled(*own, false) < 0.15 * filled(*other, false)))
      return true;
  }
  return false;
}

// Those that no flat layer hides it from.
unsigned GaugedCell::sides_reached_by(const Piece& piece) const {
  const CellContents& contents = *ways_.contents;
  unsigned sides = all_sides;
  for (int side = 0; side < side_count && contents.is_aligned; ++side) {
    const int axis = axis_of(side);
    const auto hides = [&](const Piece& other) {
      const double further = direction_of(side) * (other.anchor - piece.anchor)[axis];
      return case_.is_solid(other.material) && further > 1e-9 * contents.bounds.width(axis) &&
             other.bounds.contains(with_coordinate(piece.anchor, axis, other.anchor[axis]));
    };
    if (std::ranges::any_of(contents.pieces, hides)) sides &= ~(1U << side);
  }
  return sides;
}

Rise GaugedCell::rise_at(const Mark& mark, int side) const {
  return Stack(case_, mosaic_, cell_, side, mark.at).rise_at(mark.material, mark.at);
}

bool GaugedCell::add_layer(const Piece& piece, const Stack& stack, Gauges& gauges) const {
  const int side = stack.side();
  const Stack::Layer* layer = stack.layer_at(piece.material, piece.anchor);
  const auto outlet = std::ranges::find_if(ways_.outlets, [&](const Outlet& each) {
    return each.skin.side == side && !each.rise.empty();
  });
  const bool has_outlet = stack.ends_at_outlet();
  if (has_outlet && outlet == ways_.outlets.end()) return false;
  const int skin = has_outlet ? first_skin_ + static_cast<int>(outlet - ways_.outlets.begin()) : -1;
  const int axis = axis_of(side);
  const unsigned reached = sides_reached_by(piece);
  const unsigned inner = 1U << (side ^ 1);
  const unsigned outer = 1U << side;

  // For the mean between two parts of the way through the layer.
  const auto add = [&](double from, double to, unsigned sides) {
    const double middle = (from + to) / 2;
    const double depth = layer->depth_at(middle);
    gauges.add({piece.material,
                with_coordinate(piece.anchor, axis, std::lerp(layer->from, layer->to, middle)),
                offset_, offset_ + layout_.step(side), skin,
                has_outlet ? outlet->total - depth : depth / stack.depth_of_next_node(),
                (to - from) * piece.volume / case_.grid.cell_volume(), true, sides},
               stack.rise_between(layer->depth_at(from), layer->depth_at(to)));
  };
  add(0, 1, 0);
  add(0, 0, reached & ~outer);
  for (const double part : {0.25, 0.5, 0.75}) add(part, part, reached & ~inner & ~outer);
  add(1, 1, reached & ~inner);
  return true;
}

void GaugedCell::add_pieces(Gauges& gauges) const {
  const CellContents& contents = *ways_.contents;
  for (std::size_t n = 0; n < contents.pieces.size(); ++n) {
    const Piece& piece = contents.pieces[n];
    if (!case_.is_solid(piece.material)) continue;
    const auto stack = stack_through(case_, mosaic_, cell_, piece.material, piece.anchor);
    if (stack && add_layer(piece, *stack, gauges)) continue;
    const bool is_host = piece.material == contents.host;
    const Lean& lean = ways_.leans[n];
    const bool is_placed = is_host ? contents.anchor == contents.node
                                   : contents.is_aligned && (lean.part > 0 || lean.outlet >= 0);
    gauges.all.push_back({piece.material, is_host ? contents.anchor : piece.anchor, offset_,
                          offset_ + layout_.step(lean.side),
                          lean.outlet < 0 ? -1 : first_skin_ + lean.outlet, lean.part,
                          piece.volume / case_.grid.cell_volume(), is_sure_ && is_placed,
                          sides_reached_by(piece)});
  }
}

void GaugedCell::add_joint(int side, Gauges& gauges) const {
  for (const Mark& mark : ways_.joints[side].marks) {
    gauges.add({mark.material, mark.at, offset_, offset_ + layout_.step(side), -1, mark.part, 0,
                is_sure_ && mark.is_sure && !is_sliver(across(cell_, side))},
               rise_at(mark, side));
  }
}

void GaugedCell::add_outlets(Gauges& gauges) const {
  for (int skin = first_skin_; const Outlet& outlet : ways_.outlets) {
    for (const Mark& mark : outlet.marks) {
      gauges.add({mark.material, mark.at, offset_, offset_, skin, mark.part, 0, is_sure_},
                 outlet.rise.empty() ? Rise{} : rise_at(mark, outlet.skin.side));
    }
    ++skin;
  }
}

}  // namespace nijimi::diffusion
