#include "diffusion/cut/cut_plan.hpp"

#include "base/error.hpp"
#include "grid/face_shape.hpp"
#include "parallel/host_threads.hpp"

namespace nijimi::diffusion {
namespace {

class CutPlanner {
 public:
  CutPlanner(const DiffusionCase& problem, const Mosaic& mosaic, const Layout& layout)
      : case_(problem),
        grid_(problem.grid),
        mosaic_(mosaic),
        layout_(layout),
        reach_(layout.block.grown(grid_.margin(1)).clipped(mosaic.cells())) {
    find_irregular_cells();
    ways_.resize(cells_.size());
    for_each_on_host(std::ssize(cells_),
                     [&](Count n) { ways_[n] = CellWays(problem, mosaic, cells_[n]); });
  }

  void fill(CutPlan& plan) const {
    for (const bool is_own : {true, false}) {
      for (std::size_t n = 0; n < cells_.size(); ++n) {
        if (layout_.block.contains(cells_[n]) != is_own) continue;
        if (is_own) add_volumes(*ways_[n].contents, plan);
        if (!ways_[n].contents->is_solved()) continue;
        refuse_separate_parts(ways_[n]);
        IrregularCell record = with_links(cells_[n], ways_[n], plan);
        if (is_own) add_shares(cells_[n], ways_[n], record, plan);
        if (is_own) add_gauges_and_skins(cells_[n], ways_[n], record, plan);
        plan.cells.push_back(record);
      }
      if (is_own) plan.own_count = std::ssize(plan.cells);
    }
  }

 private:
  bool has_contact(const Cell& cell, int side) const {
    return case_.contact_resistance(mosaic_.material(cell), mosaic_.material(across(cell, side))) >
           0;
  }

  void find_irregular_cells() {
    for (const Cell& cut : mosaic_.cut_cells()) {
      cells_.push_back(cut);
      for (int side = 0; side < 2 * grid_.dimensions; ++side) cells_.push_back(across(cut, side));
    }
    visit_cells(case_.contacts.empty() ? Box{} : reach_, [&](const Cell& cell) {
      for (int side = 0; side < 2 * grid_.dimensions; ++side) {
        if (mosaic_.material(across(cell, side)) != mosaic_.material(cell) &&
            has_contact(cell, side))
          cells_.push_back(cell);
      }
    });
    std::erase_if(cells_, [&](const Cell& cell) { return !reach_.contains(cell); });
    std::ranges::sort(cells_, {}, [&](const Cell& cell) { return reach_.position(cell); });
    cells_.erase(std::unique(cells_.begin(), cells_.end()), cells_.end());
    if (cells_.size() > 100'000'000)
      throw InputError("shapes and contacts touch more than 10^8 cells of a rank; use more ranks");
  }

  // Null for a cell that is regular.
  const CellWays* ways_of(const Cell& cell) const {
    const auto position = [&](const Cell& each) { return reach_.position(each); };
    const auto found = std::ranges::lower_bound(cells_, position(cell), {}, position);
    return found != cells_.end() && *found == cell ? &ways_[found - cells_.begin()] : nullptr;
  }

  IrregularCell with_links(const Cell& cell, const CellWays& ways, CutPlan& plan) const {
    IrregularCell record{layout_.offset(cell)};
    for (int side = 0; side < 2 * grid_.dimensions; ++side) {
      record.stiffness += ways.joints[side].conductance;
      if (!ways.contents->is_cut() && !mosaic_.is_cut(across(cell, side)) &&
          !has_contact(cell, side))
        continue;
      record.link[side] = static_cast<int>(plan.links.size());
      plan.links.push_back(ways.joints[side].link);
    }
    for (const Outlet& outlet : ways.outlets)
      record.stiffness += outlet.skin.area / grid_.cell_volume() *
                          ways.contents->conductivity(ways.contents->host, outlet.skin.normal) /
                          outlet.length * (outlet.resistance == 0 ? 1 : 0);
    return record;
  }

  void add_volumes(const CellContents& contents, CutPlan& plan) const {
    if (!contents.is_cut()) return;
    plan.nominal_volumes[contents.material()] += relative_volume(grid_, contents.cell);
    for (const Piece& piece : contents.pieces)
      plan.true_volumes[piece.material] += piece.volume / grid_.cell_volume();
  }

  // A piece's source and capacity are shared between the two nodes that its value lies between, in
  // the same proportion. That is what makes them exact across layers.
  static double part_given(const Lean& lean) { return lean.outlet < 0 ? lean.part : 0; }

  double kept_capacity(const CellWays& ways) const {
    double capacity = 0;
    for (std::size_t n = 0; n < ways.leans.size(); ++n) {
      const Piece& piece = ways.contents->pieces[n];
      if (case_.is_solid(piece.material))
        capacity += case_.materials[piece.material].capacity * piece.volume *
                    (1 - part_given(ways.leans[n]));
    }
    return capacity / grid_.cell_volume();
  }

  // A cut cell that is too small for its conductances would shorten every explicit step. It holds
  // some of a neighbour's heat instead: this part of all that the neighbour keeps.
  double part_borrowed(const CellWays& small, const CellWays& large, double conductance) const {
    if (!case_.time || conductance == 0 || !small.contents->is_cut()) return 0;
    const auto behind_joint = [&](const CellWays& ways) {
      double total = 0;
      for (const Joint& joint : ways.joints) total += joint.conductance;
      return kept_capacity(ways) * conductance / total;
    };
    const CellContents& cell = *small.contents;
    double whole_cells_rate = 0;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      whole_cells_rate +=
          2 * cell.conductivity(cell.host, unit_along(axis)) /
          (cell.bounds.width(axis) * cell.bounds.width(axis) * case_.materials[cell.host].capacity);
    }
    const double own = behind_joint(small);
    // Equals meet half-way. A sliver takes more, which a far larger cell hardly misses.
    const double from_far_larger =
        std::min(2 * behind_joint(large), (kept_capacity(large) - 2 * kept_capacity(small)) / 8);
    const double wanted = std::min(conductance / (1.25 * whole_cells_rate) - own,
                                   std::max((behind_joint(large) - own) / 2, from_far_larger));
    return wanted > 0 ? wanted / kept_capacity(large) : 0;
  }

  void add_shares(const Cell& cell, const CellWays& own, IrregularCell& record,
                  CutPlan& plan) const {
    // Calls parts(lean) for the parts of each solid piece of a cell that are heated and stored
    // here.
    const auto take = [&](const CellWays& from, const auto& parts) {
      for (std::size_t n = 0; n < from.leans.size(); ++n) {
        const Piece& piece = from.contents->pieces[n];
        const auto [heated, stored] = parts(from.leans[n]);
        if (!case_.is_solid(piece.material) || stored == 0) continue;
        const double volume = piece.volume / grid_.cell_volume();
        plan.shares.push_back({piece.material, heated * volume, stored * volume});
        plan.origins.push_back({from.contents->cell, piece.bounds});
        record.capacity += case_.materials[piece.material].capacity * stored * volume;
      }
    };

    record.first_share = static_cast<int>(plan.shares.size());
    double lent = 0;
    for (int side = 0; side < 2 * grid_.dimensions; ++side) {
      const CellWays* other = ways_of(across(cell, side));
      if (other == nullptr) continue;
      lent += part_borrowed(*other, own, own.joints[side].conductance);
      const double borrowed = part_borrowed(own, *other, own.joints[side].conductance);
      take(*other, [&](const Lean& lean) {
        const double given = lean.side == (side ^ 1) ? part_given(lean) : 0;
        return std::pair{given, given + borrowed * (1 - part_given(lean))};
      });
    }
    take(own, [&](const Lean& lean) {
      return std::pair{1 - part_given(lean), (1 - lent) * (1 - part_given(lean))};
    });
    record.end_share = static_cast<int>(plan.shares.size());
  }

  // They would share one value.
  void refuse_separate_parts(const CellWays& ways) const {
    const CellContents& contents = *ways.contents;
    std::vector<const Piece*> solids;
    for (const Piece& piece : contents.pieces) {
      if (case_.is_solid(piece.material)) solids.push_back(&piece);
    }
    const auto is_given_away = [](const Lean& lean) { return lean.part == 1; };
    if (!contents.is_aligned || solids.size() != 2 ||
        std::ranges::any_of(ways.leans, is_given_away))
      return;
    const Point slack = 1e-6 * (contents.bounds.hi - contents.bounds.lo);
    if (solids[1]->bounds.overlaps({solids[0]->bounds.lo - slack, solids[0]->bounds.hi + slack}))
      return;
    const Material& second = case_.materials[solids[1]->material];
    throw InputError(second.origin + ": " + second.name + " and " +
                     case_.materials[solids[0]->material].name +
                     " do not touch, but share the cell at " + grid_.describe(contents.node) +
                     "; use more cells, or leave them out");
  }

  void add_gauges_and_skins(const Cell& cell, const CellWays& ways, const IrregularCell& record,
                            CutPlan& plan) const {
    const CellContents& contents = *ways.contents;
    plan.host_conductivities.push_back(contents.conductivity(contents.host, unit_along(0)));
    const GaugedCell gauged(case_, mosaic_, layout_, cell, ways,
                            static_cast<int>(plan.skins.size()));
    gauged.add_pieces(plan.gauges);
    for (int side = 1; side < 2 * grid_.dimensions; side += 2) {
      if (record.link[side] != IrregularCell::plain) gauged.add_joint(side, plan.gauges);
    }
    gauged.add_outlets(plan.gauges);
    for (const Outlet& outlet : ways.outlets) {
      plan.skins.push_back({cell, outlet});
      plan.skins.back().outlet.is_sure = gauged.is_sure();
    }
  }

  const DiffusionCase& case_;
  const Grid& grid_;
  const Mosaic& mosaic_;
  const Layout& layout_;
  Box reach_;  // the block and its neighbours
  std::vector<Cell> cells_;
  std::vector<CellWays> ways_;
};

}  // namespace

CutPlan::CutPlan(const DiffusionCase& problem, const Mosaic& mosaic, const Layout& layout)
    : nominal_volumes(problem.materials.size()), true_volumes(problem.materials.size()) {
  CutPlanner(problem, mosaic, layout).fill(*this);
}

std::vector<Count> CutPlan::own_offsets() const {
  std::vector<Count> offsets(own_count);
  std::ranges::transform(std::span(cells).first(own_count), offsets.begin(),
                         &IrregularCell::offset);
  return offsets;
}

bool CutPlan::has(Count offset) const {
  return std::ranges::binary_search(std::span(cells).first(own_count), offset, {},
                                    &IrregularCell::offset);
}

}  // namespace nijimi::diffusion
