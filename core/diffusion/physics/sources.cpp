#include "diffusion/physics/sources.hpp"

#include "diffusion/physics/piece_mean.hpp"
#include "formula/quadrature.hpp"
#include "model/sampling.hpp"

namespace nijimi::diffusion {
namespace {

Flows integrate_graded(const Field<const double>& by_cell, const CellSizes& sizes,
                       const Box& cells) {
  return reduce_cells<Flows>(
      "nijimi::sources::integral", cells, KOKKOS_LAMBDA(int i, int j, int k, Flows& total) {
        const Count cell = by_cell.layout.offset(i, j, k);
        total.add(by_cell[cell] * sizes.volume(cell));
      });
}

struct TouchedCells {
  Box box;
  constexpr void join(const TouchedCells& other) { box = box.joined(other.box); }
};

// Adds to each irregular cell the integral of a formula over its shares of a material.
Box add_formula_shares(const Medium& medium, const Array<const Bounds>& share_bounds, int material,
                       const formula::Program& program, const TimeAverage::Part& part,
                       double negligible, const Field<double>& by_cell) {
  const IrregularCells irregular = medium.irregular;
  for_each_costly_index(
      "nijimi::sources::shares", irregular.own_count, KOKKOS_LAMBDA(Count n) {
        constexpr int most_pieces = 200'000;
        const IrregularCell& own = irregular.cells(n);
        for (int share = own.first_share; share < own.end_share; ++share) {
          const Share& its = irregular.shares(share);
          if (its.material != material || its.heated == 0) continue;
          const formula::Extent extent = extent_within(share_bounds(share), part.period);
          if (formula::enclose(program, extent, 0).size() < negligible) continue;
          by_cell[own.offset] +=
              part.weight * its.heated / medium.sizes.volume(own.offset) *
              formula::Quadrature(program, extent, negligible).mean(most_pieces).value;
        }
      });
  return reduce_indices<TouchedCells>(
             "nijimi::sources::touched", irregular.own_count,
             KOKKOS_LAMBDA(Count n, TouchedCells & touched) {
               const Count cell = irregular.cells(n).offset;
               if (by_cell[cell] != 0) touched.join({Box::around(by_cell.layout.cell_at(cell))});
             })
      .box;
}

}  // namespace

Sources::Sources(const DiffusionCase& problem, const Medium& medium, const Halo& halo,
                 const MaterialMap& material_map, int only_material, const Value* other)
    : case_(problem),
      medium_(medium),
      volumes_in_block_(material_map.volumes_in_block),
      by_material_(problem.materials.size() + 1),
      fixed_powers_(problem.materials.size()) {
  const Layout& layout = medium.material.layout;
  for (int n = 0; n < problem.material_count(); ++n) {
    const Material& material = problem.materials[n];
    values_.push_back(other == nullptr ? material.source : n == only_material ? *other : Value());
    per_value_.push_back(other == nullptr ? material.source_per_value(material_map.volumes[n]) : 1);
  }
  if (std::ranges::any_of(values_, &Value::varies_in_space)) {
    std::vector<Bounds> bounds;
    for (const CutPlan::Origin& origin : material_map.cuts.origins) bounds.push_back(origin.bounds);
    share_bounds_ = to_device("nijimi::sources::share_bounds", bounds);
  }

  Field<double> fixed;
  for (int n = 0; n < problem.material_count(); ++n) {
    const Value& source = values_[n];
    by_material_[n] = source.constant * per_value_[n];
    if (!source.varies_in_space) {
      materials_vary_ = materials_vary_ || source.varies_in_time;
      continue;
    }
    Field<double>& by_cell = source.varies_in_time ? moving_by_cell_ : fixed;
    if (!by_cell.exists()) by_cell = Field<double>("nijimi::sources::by_cell", layout);
    if (source.varies_in_time) {
      moving_means_.emplace_back(n, means_of(n));
      continue;
    }
    const Box cells = problem.bounds_of(n).grown({1, 1, 1}).clipped(layout.block);
    const double before = checked_total(fixed, cells, {}, n).net;
    add_fixed(n, material_map.cuts, fixed);
    fixed_powers_[n] = checked_total(fixed, cells, {}, n).net - before;
  }
  if (fixed.exists()) {
    fixed_total_ = checked_total(fixed, layout.block, {}, 0);
    halo.fill(fixed);
  }
  by_material_on_device_ = to_device("nijimi::sources::by_material", by_material_);
  device_ = {by_material_on_device_, fixed};
  moving_.by_cell = moving_by_cell_;
}

CellMeans Sources::means_of(int material) const {
  const auto covers = [&](const Cell& cell) { return case_.material_at(cell) == material; };
  return {case_,
          values_[material],
          {case_.bounds_of(material), no_side, covers},
          medium_.material.layout.block};
}

void Sources::add_fixed(int material, const CutPlan& cuts, const Field<double>& by_cell) const {
  const Value& source = values_[material];
  if (source.formula) {
    means_of(material).add_to(by_cell, Period{}, regular_cells_of(material));
    add_shares(material, Period{}, by_cell);
    return;
  }
  set_from_centres(by_cell, source, case_.grid, by_cell.layout.block, regular_cells_of(material));
  const std::vector<Count> offsets = cuts.own_offsets();
  std::vector<double> means = pick(by_cell.values, offsets);
  for (std::size_t n = 0; n < offsets.size(); ++n) {
    const double volume = relative_volume(case_.grid, by_cell.layout.cell_at(offsets[n]));
    for (int share = cuts.cells[n].first_share; share < cuts.cells[n].end_share; ++share) {
      if (cuts.shares[share].material == material)
        means[n] += cuts.shares[share].heated / volume *
                    source.in_cell(case_.grid, cuts.origins[share].cell, 0);
    }
  }
  put(means, offsets, by_cell.values);
}

Box Sources::add_shares(int material, const TimeAverage& when, const Field<double>& by_cell) const {
  if (medium_.irregular.own_count == 0) return {};
  const formula::Formula& source = *values_[material].formula;
  const DeviceFormula on_device(source);
  Box touched;
  for (const TimeAverage::Part& part : when.parts) {
    const double negligible =
        part_of_largest(1e-14, source.program(),
                        extent_of(case_.grid, case_.bounds_of(material), no_side, part.period));
    touched = touched.joined(add_formula_shares(medium_, share_bounds_, material, on_device.program,
                                                part, negligible, by_cell));
  }
  return touched;
}

// A fault is blamed on the material's source.
Flows Sources::checked_total(const Field<double>& by_cell, const Box& cells, const Period& period,
                             int material) const {
  const MeansTotal total = total_of(by_cell, cells, -formula::infinity);
  if (total.lowest.is_below(-formula::infinity)) {
    const Cell cell = cells.cell_at(total.lowest.position);
    values_[material].answer_for(pick(by_cell.values, {by_cell.layout.offset(cell)})[0], case_.grid,
                                 cell, case_.grid.centre(cell), period);
  }
  return medium_.sizes.are_equal() ? total.sum : integrate_graded(by_cell, medium_.sizes, cells);
}

Box Sources::add_moving(int material, CellMeans& means, const TimeAverage& when) {
  const Box regular = means.add_to(moving_by_cell_, when, regular_cells_of(material));
  return moving_.cells =
             moving_.cells.joined(regular).joined(add_shares(material, when, moving_by_cell_));
}

void Sources::set_time(const TimeAverage& when) {
  if (materials_vary_) {
    by_material_ = by_material_at(when);
    copy_to_device(by_material_on_device_, by_material_);
  }
  if (moving_means_.empty()) return;
  clear(moving_by_cell_, std::exchange(moving_.cells, {}));
  for (auto& [material, means] : moving_means_)
    moving_total_ =
        checked_total(moving_by_cell_, add_moving(material, means, when), when.whole(), material);
}

double Sources::power_of(int material, double time) {
  const Value& source = values_[material];
  if (!source.varies_in_space)
    return source.unchecked({}, {}, time) * per_value_[material] * volumes_in_block_[material];
  const auto moving = std::ranges::find(moving_means_, material, &std::pair<int, CellMeans>::first);
  if (moving == moving_means_.end()) return fixed_powers_[material];
  clear(moving_by_cell_, std::exchange(moving_.cells, {}));
  return integrate_graded(moving_by_cell_, medium_.sizes,
                          add_moving(material, moving->second, Period::at(time)))
      .net;
}

std::vector<double> Sources::by_material_at(const TimeAverage& when) const {
  std::vector<double> values(case_.materials.size() + 1);
  for (std::size_t n = 0; n < case_.materials.size(); ++n) {
    if (!values_[n].varies_in_space) values[n] = values_[n].mean(case_.grid, when) * per_value_[n];
  }
  return values;
}

Flows Sources::total_with(const std::vector<double>& by_material) const {
  Flows total = fixed_total_;
  total.join(moving_total_);
  for (std::size_t n = 0; n < volumes_in_block_.size(); ++n)
    total.add(by_material[n] * volumes_in_block_[n]);
  return total;
}

}  // namespace nijimi::diffusion
