#include "model/cell_means.hpp"

#include "base/scramble.hpp"
#include "formula/quadrature.hpp"
#include "formula/variation.hpp"

namespace nijimi {
namespace {

// Beside the largest value that a sample meets, this much is not worth finding.
constexpr double negligible_part = 1e-10;

int axis_count(const formula::Formula& factor) {
  return std::popcount(factor.variables() & formula::in_space);
}

int most_pieces_for(const formula::Formula& factor) {
  return axis_count(factor) > 1 ? 200'000 : 1'000'000;
}

bool moves(const formula::Formula& factor) { return (factor.variables() & formula::in_time) != 0; }

// The size of a cell's mean is at least this. It is found closely only for a shape that moves.
double least_mean(const formula::Formula& factor, const formula::Extent& cell) {
  if (moves(factor)) {
    const double mean = formula::Quadrature(factor.program(), cell).mean(2000).value;
    if (std::isfinite(mean)) return std::abs(mean);
  }
  return formula::enclose(factor.program(), cell, 0).least_size();
}

// One cell thick along the axes that a factor lacks.
Box flattened(Box box, const formula::Formula& factor) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!formula::has(factor.variables(), axis)) box.hi[axis] = box.lo[axis] + 1;
  }
  return box;
}

void integrate_cells(const formula::Program& program, const Grid& grid, const Box& cells, int side,
                     const Period& period, double negligible, double full, int most_pieces,
                     const Array<double>& means) {
  for_each_costly_index(
      "nijimi::formula::cell_means", cells.count(), KOKKOS_LAMBDA(Count n) {
        const formula::Extent cell = extent_of(grid, Box::around(cells.cell_at(n)), side, period);
        means(n) = formula::Quadrature(program, cell, negligible, full).mean(most_pieces).value;
      });
}

}  // namespace

MeansTotal total_of(const Field<double>& means, const Box& cells, double least) {
  return reduce_cells<MeansTotal>(
      "nijimi::formula::total", cells, KOKKOS_LAMBDA(int i, int j, int k, MeansTotal& total) {
        double& mean = means(i, j, k);
        if (!(mean >= least) || !std::isfinite(mean)) {
          total.lowest.add(mean, cells.position({i, j, k}));
          if (std::isfinite(mean)) mean = least;
        }
        total.sum.add(mean);
        total.highest = greater(total.highest, mean);
      });
}

CellMeans::CellMeans(const Case& problem, const Value& value, const Reach& reach, const Box& block)
    : grid_(problem.grid),
      value_(value),
      cells_(reach.cells),
      block_(block),
      side_(reach.side),
      one_(to_device("nijimi::formula::one", std::vector{1.0})) {
  std::uint64_t seed = 0;
  const auto random = [&] { return as_fraction(seed = scramble(seed)); };
  // In the order of the cells, since `covers` may have to read a file.
  const Count sample_count = std::min<Count>(4096, 64 * cells_.count());
  for (Count n = 0; n < sample_count; ++n) {
    const double part = (static_cast<double>(n) + random()) / static_cast<double>(sample_count);
    const Cell cell = cells_.cell_at(std::min(
        static_cast<Count>(part * static_cast<double>(cells_.count())), cells_.count() - 1));
    const formula::Extent extent = extent_of(grid_, Box::around(cell), side_, problem.whole_run());
    formula::Event event{};
    for (int v = 0; v < formula::variable_count; ++v) event[v] = extent.at(v, random());
    if (reach.covers(cell)) samples_.emplace_back(cell, event);
  }

  const formula::Extent domain = extent_of(grid_, cells_, side_, problem.whole_run());
  for (const formula::Term& term : formula::separate(value.formula->expression(), domain)) {
    Term& own =
        terms_.emplace_back(Term{term.coefficient, prepare(term.fixed), prepare(term.moving)});
    if (term.moving.size() > 1) own.joint = prepare({term.joint_motion()});
    own.shifts = term.shifts();
  }
  samples_.clear();
}

std::vector<CellMeans::Factor> CellMeans::prepare(
    const std::vector<formula::Formula>& formulas) const {
  std::vector<double> largest(formulas.size());
  std::vector<formula::Extent> fullest(formulas.size());
  double largest_product = 0;
  for (const auto& [cell, event] : samples_) {
    double product = 1;
    for (std::size_t n = 0; n < formulas.size(); ++n) {
      const double size = std::abs(formulas[n](event));
      if (std::isfinite(size) && size > largest[n]) {
        largest[n] = size;
        fullest[n] =
            extent_of(grid_, Box::around(cell), side_, Period::at(event[formula::time_variable]));
      }
      product *= size;
    }
    if (std::isfinite(product)) largest_product = std::max(largest_product, product);
  }
  // The factors may be largest in different places, and together only where it does not act.
  double overlap = largest_product;
  for (const double size : largest) overlap = size > 0 ? overlap / size : 0;

  std::vector<Factor> factors;
  for (std::size_t n = 0; n < formulas.size(); ++n) {
    // A pulse may dwarf a trickle that lasts far longer.
    const double negligible =
        axis_count(formulas[n]) > 0 ? negligible_part * overlap * largest[n] : 0;
    const double full = largest[n] > 0 ? least_mean(formulas[n], fullest[n]) : 0;
    factors.push_back({formulas[n], DeviceFormula(formulas[n]), negligible, full});
    require_tractable(factors.back());
  }
  return factors;
}

// A few cells show whether all of them would take hours.
void CellMeans::require_tractable(const Factor& factor) const {
  constexpr std::size_t tries = 16;
  if (axis_count(factor.formula) == 0 || samples_.size() < tries) return;
  std::vector<std::pair<int, Cell>> costs;
  for (std::size_t n = 0; n < tries; ++n) {
    const auto& [cell, event] = samples_[n * samples_.size() / tries];
    const Period instant = Period::at(event[formula::time_variable]);
    formula::Quadrature quadrature(factor.formula.program(),
                                   extent_of(grid_, Box::around(cell), side_, instant),
                                   factor.negligible);
    costs.emplace_back(quadrature.mean(most_pieces_for(factor.formula)).pieces, cell);
  }
  std::ranges::sort(costs);
  const auto& [pieces, cell] = costs[tries * 3 / 4];
  if (pieces > 1000 && pieces * flattened(cells_, factor.formula).count() > 100'000'000) {
    value_.refuse("varies so finely within the cells that its integral would take too long, as",
                  grid_, grid_.centre(cell), 0);
  }
}

// The mean of a product in time is the product of the means, but for how the factors vary together.
bool CellMeans::can_average_apart(const std::vector<Factor>& factors, const Period& period) const {
  double earlier_swings = 0;
  double covariance = 0;
  for (const Factor& factor : factors) {
    const Box support = find_support(factor, period);
    if (support.empty()) return true;
    const formula::Variation bounds =
        formula::variation_in_time(factor.formula, extent_of(grid_, support, side_, period), {});
    const double swing = bounds.swing == 0 ? 0 : bounds.swing / bounds.size();
    // Two straight lines have a twelfth of this, and two jumps a quarter.
    covariance += earlier_swings * swing / (std::max(earlier_swings, swing) < 0.5 ? 12 : 4);
    earlier_swings += swing;
  }
  return covariance <= 1e-3;
}

// Trims from each side of the cells the thickest slab in which the factor is negligible.
Box CellMeans::find_support(const Factor& factor, const Period& period) const {
  const auto is_negligible = [&](const Box& cells) {
    const formula::Enclosure f =
        formula::enclose(factor.formula.program(), extent_of(grid_, cells, side_, period), 0);
    return f.size() <= factor.negligible && f.defined == formula::Enclosure::Defined::everywhere;
  };
  Box support = cells_;
  if (is_negligible(support)) return {};
  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    if (!formula::has(factor.formula.variables(), axis)) continue;
    int& edge = direction_of(side) < 0 ? support.lo[axis] : support.hi[axis];
    for (int depth = static_cast<int>(std::bit_floor<unsigned>(support.extent(axis))); depth > 0;
         depth /= 2) {
      const int inner = edge - direction_of(side) * depth;
      if (depth <= support.extent(axis) &&
          is_negligible(support.with_range(axis, std::min(edge, inner), std::max(edge, inner))))
        edge = inner;
    }
  }
  return support;
}

// What a cell has if no edge cuts it, as far as samples and the middle of the support show.
double CellMeans::full_mean(const Factor& factor, const Box& support, const Period& period) const {
  Cell middle{};
  for (int axis = 0; axis < 3; ++axis) middle[axis] = support.lo[axis] + support.extent(axis) / 2;
  const formula::Extent cell = extent_of(grid_, Box::around(middle), side_, period);
  return std::max(formula::enclose(factor.formula.program(), cell, 0).least_size(),
                  factor.full / 2);
}

void CellMeans::fill_table(Factor& factor, const Period& period) const {
  const Box whole_support = find_support(factor, period);
  const Box support = whole_support.clipped(block_);
  factor.support = support;
  if (support.empty()) return;
  const Box cells = flattened(support, factor.formula);
  if (std::ssize(factor.values) < cells.count()) {
    factor.values = {};
    factor.values = uninitialised_array<double>("nijimi::formula::means", cells.count());
  }
  // Most of the work on a shape that moves would go into its far flanks.
  const double negligible =
      std::max(factor.negligible, moves(factor.formula) ? 1e-6 * factor.full : 0);
  integrate_cells(factor.on_device.program, grid_, cells, side_, period, negligible,
                  full_mean(factor, whole_support, period), most_pieces_for(factor.formula),
                  factor.values);

  factor.table = {factor.values.data(), 0, {}};
  for (Count axis = 0, stride = 1; axis < 3; stride *= cells.extent(static_cast<int>(axis++))) {
    if (!formula::has(factor.formula.variables(), static_cast<int>(axis))) continue;
    factor.table.stride[axis] = stride;
    factor.table.origin -= stride * cells.lo[axis];
  }
}

double CellMeans::cells_travelled(const Term& term, const Period& period) const {
  const formula::Extent cell = extent_of(grid_, Box::around(cells_.lo), no_side, period);
  double most = 0;
  for (const formula::Formula& shift : term.shifts) {
    most = std::max(most, formula::enclose(shift.program(), cell, formula::in_time).swing() /
                              formula::enclose(shift.program(), cell, formula::in_space).taylor[0]);
  }
  return most;
}

// Whether a shape that travels may be much narrower than a cell.
bool CellMeans::is_narrow(const Term& term, double time) const {
  return std::ranges::any_of(term.moving, [&](const Factor& factor) {
    const Box support = find_support(factor, Period::at(time));
    const auto is_thin = [&](const formula::Formula& shift) {
      const int axis = std::countr_zero(shift.variables());
      return formula::has(factor.formula.variables(), axis) && support.extent(axis) <= 2;
    };
    return std::ranges::any_of(term.shifts, is_thin);
  });
}

// A shape along one set of axes, with few pulses, takes little work to integrate as it travels.
bool CellMeans::is_easy_together(const Term& term, const Period& period) const {
  int shapes = 0;
  for (const Factor& factor : term.moving) {
    if (axis_count(factor.formula) > 0) {
      ++shapes;
    } else if (formula::Quadrature(factor.formula.program(),
                                   extent_of(grid_, cells_, side_, period))
                   .mean(1000)
                   .pieces >= 1000) {
      return false;
    }
  }
  return shapes == 1;
}

// What has x, y or z is averaged over `shape_period`.
TermMeans CellMeans::means_of(Term& term, std::vector<Factor>& moving, const Period& period,
                              const Period& shape_period) const {
  TermMeans means{term.coefficient, cells_.clipped(block_)};
  means.tables.fill({one_.data()});
  int tables = 0;
  const auto multiply_by = [&](Factor& factor, bool is_stale) {
    if (means.support.empty()) return;
    if (axis_count(factor.formula) == 0) {
      means.weight *= mean_in_time(factor.formula, period).value;
      if (means.weight == 0) means.support = {};
      return;
    }
    if (is_stale || !factor.support) fill_table(factor, shape_period);
    means.support = means.support.clipped(factor.support.value_or(Box{}));
    means.tables[tables++] = factor.table;
  };
  for (Factor& factor : moving) multiply_by(factor, true);
  for (Factor& factor : term.fixed) multiply_by(factor, false);
  return means;
}

// A shape that travels far is followed in parts of the period. Once it moves so little in each that
// no cell's mean changes, it may stand still, however narrow it is.
void CellMeans::visit_term(Term& term, const Period& period, double weight, const Use& use) const {
  const auto take = [&](std::vector<Factor>& moving, const Period& shape_period) {
    TermMeans means = means_of(term, moving, period, shape_period);
    means.weight *= weight;
    if (!means.support.empty()) use(means);
  };
  const double travel = cells_travelled(term, period);
  const bool can_follow =
      travel > 0 && travel < 1e5 && period.from < period.middle() && period.middle() < period.to;
  // Where it jumps, so little of the time is left that either place will do.
  const bool is_still = travel <= 1.0 / 128 || std::abs(weight) < 1e-9;
  if (travel > 0 && is_still) return take(term.moving, Period::at(period.middle()));
  const auto is_absent = [&](const Factor& factor) { return find_support(factor, period).empty(); };
  if (can_follow && std::ranges::any_of(term.moving, is_absent)) return;
  if (!can_follow || !is_narrow(term, period.middle())) {
    if (term.joint.empty() || can_average_apart(term.moving, period))
      return take(term.moving, period);
    if (!can_follow || is_easy_together(term, period)) return take(term.joint, period);
  }
  visit_term(term, {period.from, period.middle()}, weight / 2, use);
  visit_term(term, {period.middle(), period.to}, weight / 2, use);
}

void CellMeans::visit_terms(const TimeAverage& when, const Use& use) {
  for (Term& term : terms_) {
    for (const auto& [period, weight] : (term.moving.empty() ? when.whole() : when).parts)
      visit_term(term, period, weight, use);
  }
}

}  // namespace nijimi
