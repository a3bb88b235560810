#pragma once

// The tuned 2-D schedule for NVIDIA GPUs. A team streams down a strip of the grid. Its warps form
// a pipeline: each keeps two rows of several time levels in registers, takes east and west
// neighbours by shuffle, and hands its newest rows to the next warp through shared memory.
// Strips overlap and recompute their margins, so teams never wait for each other.

#include "diffusion/uniform/pass.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::diffusion {

template <int Levels>
struct StripShape {
  static constexpr int levels = Levels;  // time levels per warp
  static constexpr int warps = 4;
  static constexpr int rounds_ahead = 3;  // how early rows are asked for
  static constexpr int per_multiprocessor = 2;
};

template <class Update, class Shape>
struct StripTeam {
  using Real = typename Update::Real;
  using Packet = gpu::Packet<Real>;

  static constexpr int levels = Shape::levels;
  static constexpr int threads = Shape::warps * gpu::warp_size;
  static constexpr int per_multiprocessor = Shape::per_multiprocessor;
  static constexpr int packets = 4;  // per lane and row
  static constexpr int columns = packets * Packet::size;
  static constexpr int width = columns * gpu::warp_size;
  static constexpr int sector = 2 * Packet::size;
  static constexpr int margin = round_up(levels * Shape::warps, sector);
  // With three rows to a round, the rows rotate through the registers without being moved.
  static constexpr int rows = 3;
  static constexpr unsigned inboxes = Shape::rounds_ahead + 1;
  static_assert(threads * Packet::size >= width);

  // The padding spreads both a lane's packets and neighbouring packets over all banks.
  struct SharedRow {
    Packet by_lane[packets][gpu::warp_size + 2];
    __device__ Packet& packet(unsigned n) { return by_lane[n % packets][n / packets]; }
    __device__ Real& value(unsigned n) { return packet(n / Packet::size).values[n % Packet::size]; }
  };
  struct Shared {
    SharedRow loaded[inboxes][rows];
    SharedRow handed_on[Shape::warps][2][rows];
  };

  // What one team does. A wall is always at the very edge of the strip's `width` columns.
  struct Strip {
    Box owned;
    int first_column;
    bool is_aligned;
    bool at_west_wall, at_east_wall;
  };

  struct Row {
    Real values[columns];
  };
  struct Registers {
    Row south[levels], centre[levels];
    double sums[4];
  };
  enum class Walls { none, columns, all };

  Pass<Update> pass;
  int strips = 1;
  int band_height = 1;

  constexpr bool touches(int side) const { return pass.cells.spans(0, pass.wall_index(side)); }

  // Where the columns that strip n owns begin.
  constexpr int strip_start(int n) const {
    const Box& cells = pass.cells;
    if (n == 0) return cells.lo[0];
    if (n == strips) return cells.hi[0];
    const int start = n * (width - 2 * margin) + (touches(0) ? margin : 0);
    const int clear_of_wall = (cells.extent(0) - margin) / sector * sector;
    return cells.lo[0] + (touches(1) ? std::min(start, clear_of_wall) : start);
  }

  __device__ Strip own_strip() const {
    const int n = static_cast<int>(blockIdx.x) % strips;
    const int top = pass.cells.lo[1] + static_cast<int>(blockIdx.x) / strips * band_height;
    Strip strip;
    strip.owned = {{strip_start(n), top, 0},
                   {strip_start(n + 1), std::min(top + band_height, pass.cells.hi[1]), 1}};
    strip.at_west_wall = n == 0 && touches(0);
    strip.at_east_wall = n == strips - 1 && touches(1);
    strip.first_column = strip.at_east_wall ? strip.owned.hi[0] - width
                                            : strip.owned.lo[0] - (strip.at_west_wall ? 0 : margin);
    const int aligned_column = pass.from.layout.block.lo[0];
    strip.is_aligned = ((strip.first_column - aligned_column) |
                        (strip.owned.lo[0] - aligned_column) | strip.owned.extent(0)) %
                           Packet::size ==
                       0;
    return strip;
  }

  // Calls move(shared address, offset in the field, Packet or Real) for this thread's share of
  // the rows from `first_row` on, as far as they lie within `box`.
  template <class Move>
  __device__ void move_rows(const Strip& strip, const Box& box, int first_row, SharedRow* shared,
                            const Move& move) const {
    const Layout& layout = pass.from.layout;
    const Count start = layout.offset(strip.first_column, first_row, 0);
    const unsigned thread = threadIdx.x;
    if (strip.is_aligned && first_row >= box.lo[1] && first_row + rows <= box.hi[1]) {
      const int column = thread * Packet::size;
      const int i = strip.first_column + column;
      if (column >= width || i + Packet::size <= box.lo[0] || i >= box.hi[0]) return;
#pragma unroll
      for (int row = 0; row < rows; ++row) {
        move(&shared[row].packet(thread), start + row * layout.stride[1] + column);
      }
      return;
    }
    const int end_row = std::min(box.hi[1] - first_row, int{rows});
#pragma unroll 1
    for (int row = std::max(box.lo[1] - first_row, 0); row < end_row; ++row) {
#pragma unroll
      for (int n = 0; n < Packet::size; ++n) {
        const int column = n * threads + thread;
        if (column >= width || !box.spans(0, strip.first_column + column)) continue;
        move(&shared[row].value(column), start + row * layout.stride[1] + column);
      }
    }
  }

  // Takes `row`, whose index is j, through this warp's levels. It comes out as row j − levels.
  template <Walls Near>
  __device__ __forceinline__ void advance(const Strip& strip, int lane, int j, Row& row,
                                          Registers& kept) const {
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      const Row centre = kept.centre[level];
      Row south = kept.south[level];
      Row north = row;
      Real west = gpu::from_west_lane(centre.values[columns - 1]);
      Real east = gpu::from_east_lane(centre.values[0]);

      const int centre_j = j - level - 1;
      const bool is_owned = strip.owned.spans(1, centre_j);
      if constexpr (Near != Walls::none) {
        const bool at_west = strip.at_west_wall && lane == 0;
        const bool at_east = strip.at_east_wall && lane == gpu::warp_size - 1;
        const Real ghost = pass.walls[strip.at_east_wall].ghost(
            at_east ? centre.values[columns - 1] : centre.values[0], kept.sums[0],
            is_owned && (at_west || at_east));
        west = at_west ? ghost : west;
        east = at_east ? ghost : east;
      }
      if constexpr (Near == Walls::all) {
        const auto mirror = [&](int side, Row& ghosts) {
          if (centre_j != pass.wall_index(side)) return;
#pragma unroll
          for (int c = 0; c < columns; ++c) {
            ghosts.values[c] = pass.walls[side].ghost(
                centre.values[c], kept.sums[side],
                is_owned && strip.owned.spans(0, strip.first_column + lane * columns + c));
          }
        };
        mirror(2, south);
        mirror(3, north);
      }

#pragma unroll
      for (int c = 0; c < columns; ++c) {
        row.values[c] = pass.update({centre.values[c], c == 0 ? west : centre.values[c - 1],
                                     c == columns - 1 ? east : centre.values[c + 1],
                                     south.values[c], north.values[c], 0, 0});
      }
      kept.south[level] = centre;
      kept.centre[level] = north;
    }
  }

  template <Walls Near>
  __device__ __forceinline__ void advance_round(const Strip& strip, int lane, int first_row,
                                                const SharedRow* in, SharedRow* out,
                                                Registers& kept) const {
#pragma unroll
    for (int n = 0; n < rows; ++n) {
      Row row;
#pragma unroll
      for (int p = 0; p < packets; ++p) {
        const Packet packet = in[n].by_lane[p][lane];
        for (int c = 0; c < Packet::size; ++c) row.values[p * Packet::size + c] = packet.values[c];
      }
      advance<Near>(strip, lane, first_row + n, row, kept);
#pragma unroll
      for (int p = 0; p < packets; ++p) {
        Packet packet;
        for (int c = 0; c < Packet::size; ++c) packet.values[c] = row.values[p * Packet::size + c];
        out[n].by_lane[p][lane] = packet;
      }
    }
  }

  __device__ void operator()(Shared& shared) const {
    const Strip strip = own_strip();
    const int lane = static_cast<int>(threadIdx.x) % gpu::warp_size;
    const int warp = gpu::warp_index();
    const int busy_warps = pass.steps / levels;
    const Box needed = strip.owned.grown({pass.steps, pass.steps, 0}).clipped(pass.domain);
    const int top = strip.owned.lo[1] - pass.steps;
    const int rounds = divide_up(strip.owned.extent(1) + 2 * pass.steps, int{rows});

    const auto ask_for = [&](int round) {
      move_rows(strip, needed, top + round * rows, shared.loaded[round % inboxes],
                [&](auto* place, Count offset) {
                  __pipeline_memcpy_async(place, pass.from.values.data() + offset, sizeof *place);
                });
      __pipeline_commit();
    };
    for (int round = 0; round < Shape::rounds_ahead; ++round) ask_for(round);

    Registers kept{};
    for (int round = 0; round < rounds + busy_warps; ++round) {
      __pipeline_wait_prior(Shape::rounds_ahead - 1);
      __syncthreads();
      ask_for(round + Shape::rounds_ahead);
      move_rows(strip, strip.owned, top - pass.steps + (round - busy_warps) * rows,
                shared.handed_on[busy_warps - 1][(round + 1) % 2], [&](auto* place, Count offset) {
                  *reinterpret_cast<decltype(place)>(pass.to.values.data() + offset) = *place;
                });

      // Each warp trails the one before by a round, and its first rows depend on missing ones.
      const int own_round = round - warp;
      if (warp >= busy_warps || own_round >= rounds ||
          (own_round + 1) * rows <= 2 * warp * levels) {
        continue;
      }
      const int first_row = top - warp * levels + own_round * rows;
      const SharedRow* in =
          warp == 0 ? shared.loaded[round % inboxes] : shared.handed_on[warp - 1][(round + 1) % 2];
      SharedRow* out = shared.handed_on[warp][round % 2];
      if (first_row - levels <= pass.wall_index(2) || first_row + rows - 2 >= pass.wall_index(3)) {
        advance_round<Walls::all>(strip, lane, first_row, in, out, kept);
      } else if (strip.at_west_wall || strip.at_east_wall) {
        advance_round<Walls::columns>(strip, lane, first_row, in, out, kept);
      } else {
        advance_round<Walls::none>(strip, lane, first_row, in, out, kept);
      }
    }
    pass.tally.add(strip.at_east_wall ? 1 : 0, blockIdx.x + warp, kept.sums[0]);
    pass.tally.add(2, threadIdx.x, kept.sums[2]);
    pass.tally.add(3, threadIdx.x, kept.sums[3]);
  }

  // The most steps, up to `wanted`, that one pass can take: 0 if this schedule cannot help.
  static int steps_within(const Pass<Update>& pass, int wanted) {
    const bool walls_are_apart = pass.domain.extent(0) >= 2 * margin + sector;
    return walls_are_apart && gpu::resident_teams<StripTeam>() > 0
               ? std::min(wanted / levels, int{Shape::warps}) * levels
               : 0;
  }

  static void launch(const Pass<Update>& pass) {
    StripTeam team{pass};
    const int walls = int{team.touches(0)} + int{team.touches(1)};
    team.strips =
        std::max({divide_up(pass.cells.extent(0) - walls * margin, width - 2 * margin), walls, 1});
    team.band_height =
        gpu::band_length(team.strips, pass.cells.extent(1), 2 * pass.steps + rows * Shape::warps,
                         gpu::resident_teams<StripTeam>());
    gpu::launch("nijimi::diffusion::strips",
                Count{team.strips} * divide_up(pass.cells.extent(1), team.band_height), team);
  }
};

}  // namespace nijimi::diffusion
