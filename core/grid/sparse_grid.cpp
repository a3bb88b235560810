#include "grid/sparse_grid.hpp"

#include <limits>
#include <numeric>

namespace nijimi {
namespace {

constexpr Cell halo_cells{SparseLayout::halo, SparseLayout::halo, 0};

Box even_share(const Box& box, int axis, int share, int shares) {
  const auto cut = [&](int n) {
    return box.lo[axis] + static_cast<int>(Count{box.extent(axis)} * n / shares);
  };
  return box.with_range(axis, cut(share), cut(share + 1));
}

// Adds the cells that count to their index along an axis.
void tally(const SparseGrid::Mask& mask, const Box& box, int axis, std::span<double> counts) {
  for (const Box& slab : slabs(box, cells_for_all_threads)) {
    const HostArray<bool> flags = mask(slab);
    const bool* flag = flags.data();
    visit_cells(slab, [&](const Cell& cell) { counts[cell[axis]] += *flag++ ? 1 : 0; });
  }
}

// The ends of so many pieces with nearly equal sums, none of which is empty.
std::vector<int> equal_cuts(std::span<const double> counts, int pieces) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto length = static_cast<int>(counts.size());
  std::vector<int> cuts{0};
  double before = 0;
  for (int piece = 1, n = 0; piece < pieces; ++piece) {
    do {
      before += counts[n++];
    } while (n < length - (pieces - piece) && before + counts[n] / 2 < total * piece / pieces);
    cuts.push_back(n);
  }
  cuts.push_back(length);
  return cuts;
}

// Cuts the grid into bands, and each band by itself into blocks. The ranks share the counting.
std::vector<Box> balanced_blocks(const Communicator& ranks, const Grid& grid,
                                 const SparseGrid::Mask& mask) {
  const Cell shape =
      Partition(grid, ranks.count(), ranks.index(), {true, true, false}).blocks_per_axis();
  std::vector<int> rows{0, grid.cells[1]};
  if (shape[1] > 1) {
    std::vector<double> counts(grid.cells[1]);
    tally(mask, even_share(grid.box(), 1, ranks.index(), ranks.count()), 1, counts);
    ranks.sum(counts);
    rows = equal_cuts(counts, shape[1]);
  }
  const auto band = [&](int n) { return grid.box().with_range(1, rows[n], rows[n + 1]); };

  std::vector<double> counts(shape[0] > 1 ? Count{shape[1]} * grid.cells[0] : 0);
  const auto counts_of = [&](int n) {
    return std::span(counts).subspan(Count{n} * grid.cells[0], grid.cells[0]);
  };
  if (shape[0] > 1) {
    const int own = ranks.index() / shape[0];
    tally(mask, even_share(band(own), 0, ranks.index() % shape[0], shape[0]), 0, counts_of(own));
    ranks.sum(counts);
  }
  std::vector<Box> blocks;
  for (int n = 0; n < shape[1]; ++n) {
    const auto cuts =
        shape[0] > 1 ? equal_cuts(counts_of(n), shape[0]) : std::vector{0, grid.cells[0]};
    for (int m = 0; m < shape[0]; ++m)
      blocks.push_back(band(n).with_range(0, cuts[m], cuts[m + 1]));
  }
  return blocks;
}

}  // namespace

SparseGrid::SparseGrid(const Communicator& ranks, const Grid& grid, const Mask& mask)
    : blocks_(balanced_blocks(ranks, grid, mask)),
      local_(ranks, Partition(grid, blocks_[ranks.index()]), HaloShape{}) {
  constexpr int strip = SparseLayout::strip;
  Box covered = block().grown({strip, SparseLayout::halo, 0});
  covered.hi[0] = covered.lo[0] + round_up(covered.extent(0), strip);
  layout_ = {block(), covered, covered.extent(0) / strip};
  masks_.resize(covered.count() / strip);
  for (const Box& slab :
       slabs(block().grown(halo_cells).clipped(grid.box()), cells_for_all_threads)) {
    const HostArray<bool> flags = mask(slab);
    for_each_task_on_host(slab.extent(1), [&](Count row) {
      const int j = slab.lo[1] + static_cast<int>(row);
      const bool* flag = &flags[row * slab.extent(0)];
      for (int i = slab.lo[0]; i < slab.hi[0]; ++i)
        masks_[layout_.place_of(i, j)] |= (*flag++ ? 1 : 0) << layout_.within_strip(i);
    });
  }

  int stored = 1;
  strips_.reserve(masks_.size());
  for (const std::uint16_t cells : masks_) {
    if (stored == std::numeric_limits<int>::max())
      throw InputError("the grid has too many cells for one rank");
    strips_.push_back(cells != 0 ? stored++ : 0);
  }
  layout_.strips = strips_.data();
  stored_cells_ = Count{stored} * strip;
}

void SparseGrid::visit_rim(const std::function<void(const Cell&, int)>& visit) const {
  constexpr int strip = SparseLayout::strip;
  const int sides = 2 * local_.grid().dimensions;
  for (int j = block().lo[1]; j < block().hi[1]; ++j) {
    for (int first = block().lo[0]; first < block().hi[0]; first += strip) {
      const std::uint16_t* own = &masks_[layout_.place_of(first, j)];
      const int row = layout_.strips_per_row;
      const bool is_inland = (own[0] & own[-1] & own[1] & own[-row] & own[row]) == 0xFFFF;
      if (*own == 0 || is_inland) continue;
      const Box cells{{first, j, 0}, {first + strip, j + 1, 1}};
      this->visit(cells.clipped(block()), [&](const Cell& cell) {
        for (int side = 0; side < sides; ++side) {
          if (!counts(across(cell, side))) visit(cell, side);
        }
      });
    }
  }
}

std::vector<Link> SparseGrid::halo_links() const {
  std::vector<Link> links;
  for (int peer = 0; peer < std::ssize(blocks_); ++peer) {
    const Box incoming = blocks_[peer].clipped(block().grown(halo_cells));
    if (peer == local_.ranks.index() || incoming.empty()) continue;
    Link& link = links.emplace_back(Link{peer, 0, 0, {}, {}});
    visit(block().clipped(blocks_[peer].grown(halo_cells)),
          [&](const Cell& cell) { link.send.push_back(layout_.offset(cell)); });
    visit(incoming, [&](const Cell& cell) { link.receive.push_back(layout_.offset(cell)); });
  }
  return links;
}

}  // namespace nijimi
