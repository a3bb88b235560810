#include <set>

#include "grid/sparse_grid.hpp"
#include "solved.hpp"

namespace nijimi {
namespace {

// A tenth of the grid counts: a band across one corner.
TEST(Sparse, RanksShareTheCellsThatCountAndStoreFewOthers) {
  Grid grid;
  grid.dimensions = 2;
  grid.cells = {900, 700, 1};
  const auto counts = [](const Cell& cell) { return std::abs(cell[0] + cell[1] - 400) < 80; };
  const Communicator& ranks = test_context().ranks;
  const SparseGrid sparse(ranks, grid,
                          [&](const Box& box) { return sample_on_host<bool>(box, counts); });
  double all = 0;
  visit_cells(grid.box(), [&](const Cell& cell) { all += counts(cell) ? 1 : 0; });
  std::set<Count> offsets;
  sparse.visit(sparse.block(),
               [&](const Cell& cell) { offsets.insert(sparse.layout().offset(cell)); });
  const auto own = static_cast<double>(offsets.size());
  EXPECT_EQ(ranks.sum(own), all);
  EXPECT_LT(ranks.max(own), 1.03 * all / ranks.count());
  EXPECT_LT(ranks.sum(static_cast<double>(sparse.stored_cells())), 1.4 * all);
}

}  // namespace
}  // namespace nijimi
