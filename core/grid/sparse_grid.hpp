#pragma once

#include <functional>

#include "grid/local_grid.hpp"
#include "grid/sparse_layout.hpp"
#include "parallel/host_threads.hpp"
#include "ranks/exchange.hpp"

namespace nijimi {

// One rank's part of a plane grid of which only some cells count. The ranks get equal shares of
// those, and store little else.
class SparseGrid {
 public:
  // Whether each cell of a box counts, in the order of Box::position.
  using Mask = std::function<HostArray<bool>(const Box&)>;

  SparseGrid(const Communicator& ranks, const Grid& grid, const Mask& mask);

  const LocalGrid& local() const { return local_; }
  const Box& block() const { return local_.layout.block; }

  // For the host. The device needs its own copy of the strips.
  const SparseLayout& layout() const { return layout_; }
  const std::vector<int>& strips() const { return strips_; }
  Count stored_cells() const { return stored_cells_; }

  // Of a cell in the block or its halo.
  bool counts(const Cell& cell) const {
    return (masks_[layout_.place_of(cell[0], cell[1])] >> layout_.within_strip(cell[0]) & 1) != 0;
  }

  // Calls visit(cell) for each cell of a box that counts.
  template <class Visit>
  void visit(const Box& box, const Visit& visit) const {
    visit_cells(box, [&](const Cell& cell) {
      if (counts(cell)) visit(cell);
    });
  }

  // Calls visit(cell, side) for each face of the block's cells that has none beyond it that counts.
  void visit_rim(const std::function<void(const Cell&, int)>& visit) const;

  std::vector<Link> halo_links() const;

  SparseGrid(const SparseGrid&) = delete;
  SparseGrid& operator=(const SparseGrid&) = delete;

 private:
  std::vector<Box> blocks_;  // by rank
  LocalGrid local_;
  SparseLayout layout_;
  std::vector<std::uint16_t> masks_;  // by place: a bit for each cell
  std::vector<int> strips_;
  Count stored_cells_ = 0;
};

}  // namespace nijimi
