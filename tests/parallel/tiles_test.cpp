#include <numeric>

#include "parallel/bands.hpp"
#include "parallel/simd_row_layout.hpp"
#include "parallel/tiling.hpp"
#include "solved.hpp"

namespace nijimi {
namespace {

TEST(Bands, CoverEachColumnOnceWithTheSlowOnesFirst) {
  for (const int workers : {1, 7, 264}) {
    for (const int length : {1, 5, 97, 4000}) {
      for (const auto& [slow, others] : {std::pair{0, 1}, {2, 0}, {1, 3}, {2, 70}, {2, 600}}) {
        const Bands bands = Bands::plan({slow, others, 1.2, length, 44, 24}, workers);
        std::map<std::pair<bool, int>, int> reached;
        bool were_slow = true;
        for (int n = 0; n < bands.count(); ++n) {
          const Bands::Piece piece = bands.piece(n);
          EXPECT_TRUE(were_slow || !piece.is_slow);
          were_slow = piece.is_slow;
          EXPECT_LT(piece.column, piece.is_slow ? slow : others);
          EXPECT_LE(piece.first, piece.end);
          EXPECT_EQ(std::exchange(reached[{piece.is_slow, piece.column}], piece.end), piece.first);
        }
        EXPECT_EQ(std::ssize(reached), slow + others);
        for (const auto& column : reached) EXPECT_EQ(column.second, length);
      }
    }
  }
}

TEST(Bands, FillWholeWavesOfWorkers) {
  EXPECT_EQ(Bands::plan({.other_columns = 10, .length = 10'000, .run_up = 40}, 100).count(), 100);
  EXPECT_EQ(Bands::plan({.other_columns = 200, .length = 10'000, .run_up = 40}, 100).count(), 200);
}

TEST(Bands, TaperOnlyWhereThereAreSomeWaves) {
  const Bands::Job job{.other_columns = 189, .length = 512, .run_up = 10};
  const Bands bands = Bands::tapered(job, 132, 96);
  Bands::Piece last{false, 0, -512, 0};
  for (int n = 0; n < bands.count(); n += job.other_columns) {
    const Bands::Piece piece = bands.piece(n);
    EXPECT_EQ(piece.first, last.end);
    EXPECT_LT(piece.end - piece.first, last.end - last.first);
    last = piece;
  }
  EXPECT_EQ(last.end, job.length);
  EXPECT_EQ(Bands::tapered(job, 1000, 96).count(), Bands::plan(job, 1000).count());
}

void expect_tiled(const Tiling& tiling, const Box& cells, const Box& domain) {
  int reached = cells.lo[1];
  for (int n = 0; n < tiling.count; ++n) {
    const Box owned = tiling.owned(n, cells);
    if (owned.empty()) continue;
    EXPECT_EQ(std::exchange(reached, owned.hi[1]), owned.lo[1]);
    const Box needed = owned.grown({0, tiling.margin, 0}).clipped(domain);
    EXPECT_LE(tiling.start(n), needed.lo[1]);
    EXPECT_GE(tiling.start(n) + tiling.size, needed.hi[1]);
  }
  EXPECT_EQ(reached, cells.hi[1]);
}

TEST(Tiling, EachCellIsOwnedOnceByATileThatHoldsItsMargin) {
  for (int length = 8; length < 130; ++length) {
    const Box cells{{0, 100, 0}, {1, 100 + length, 1}};
    for (const int below : {0, 50}) {
      for (const int above : {0, 50}) {
        const Box domain = cells.with_range(1, cells.lo[1] - below, cells.hi[1] + above);
        const Tiling tiling(cells, domain, 1, 32, 4);
        const Tiling flush = tiling.flush_with_walls(domain);
        expect_tiled(tiling, cells, domain);
        expect_tiled(flush, cells, domain);
        EXPECT_TRUE(below > 0 || flush.start(0) == domain.lo[1]);
        EXPECT_TRUE(above > 0 || flush.start(flush.count - 1) + 32 == domain.hi[1]);
      }
    }
  }
}

template <class Values>
void expect_neighbours_in_next_registers() {
  constexpr int lanes = Values::size;
  for (const int columns : {1, 64, 100, 777}) {
    const SimdRowLayout<double> layout(columns, lanes);
    std::vector<double> plain(layout.size());
    std::iota(plain.begin(), plain.end(), 0);
    std::vector<double> interleaved(plain.size());
    layout.from_plain<Values>(plain.data(), interleaved.data());
    for (int n = 0; n < layout.size(); ++n) EXPECT_EQ(interleaved[layout.place(n)], n);
    for (int n = lanes; n < layout.size(); ++n)
      EXPECT_EQ(interleaved[n], interleaved[n - lanes] + 1);
    std::vector<double> again(plain.size());
    layout.to_plain<Values>(interleaved.data(), again.data());
    EXPECT_EQ(again, plain);
  }
}

TEST(SimdRowLayout, PutsAColumnsNeighboursInTheNextRegisters) {
  expect_neighbours_in_next_registers<Lanes<double, 16>>();
  expect_neighbours_in_next_registers<Lanes<double, 32>>();
  expect_neighbours_in_next_registers<Lanes<double, 64>>();
}

}  // namespace
}  // namespace nijimi
