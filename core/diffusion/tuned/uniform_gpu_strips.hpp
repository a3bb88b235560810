#pragma once

// Temporal blocking in 2-D for NVIDIA GPUs. A team streams down a strip of the grid. Its warps form
// a pipeline: each keeps two rows of several time levels in registers, takes east and west
// neighbours by shuffle, and hands its newest rows to the next warp through shared memory.
// Strips overlap and recompute their margins, so teams never wait for each other.

#include "diffusion/explicit/uniform_pass.hpp"
#include "diffusion/tuned/depth.hpp"
#include "parallel/bands.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::diffusion {

template <class Update>
struct StripTeam {
  using Real = typename Update::Real;
  using Packet = gpu::Packet<Real>;

  static constexpr int warps = 4;
  static constexpr int threads = warps * gpu::warp_size;
  static constexpr int per_multiprocessor = sizeof(Real) == sizeof(double) ? 2 : 3;
  static constexpr int levels = uniform_depth(2) / warps;  // time levels per warp
  // Per lane. With more, the loops below would outgrow the instruction cache.
  static constexpr int columns = 8;
  static constexpr int packets = columns / Packet::size;
  static constexpr int width = columns * gpu::warp_size;
  static constexpr int sector = 2 * Packet::size;
  static constexpr int margin = round_up(levels * warps, sector);
  // With three rows to a round, the rows rotate through the registers without being moved.
  static constexpr int rows = 3;
  static constexpr int rounds_ahead = 3;  // how early rows are asked for
  static constexpr unsigned inboxes = rounds_ahead + 1;

  // The padding spreads both a lane's packets and neighbouring packets over all banks.
  struct SharedRow {
    Packet by_lane[packets][gpu::warp_size + 8 / packets];
    __device__ Packet& own_packet() {
      return by_lane[threadIdx.x % packets][threadIdx.x / packets % gpu::warp_size];
    }
  };
  struct Shared {
    SharedRow loaded[inboxes][rows];
    SharedRow handed_on[warps][2][rows];
  };

  // What one team does. A wall is always in the first or the last packet of its `width` columns.
  struct Strip {
    Box owned;
    int first_column;
    bool at_west_wall, at_east_wall;
    int spare_columns;  // beyond the east wall
  };

  struct Row {
    Real values[columns];
  };

  // One thread's way down a box of a field, a packet of each row at a time.
  template <class Value>
  struct Cursor {
    Value* place;
    int row;             // counted from the box's first
    unsigned row_count;  // 0 if the packet is beside the box

    __device__ bool is_in_box() const { return static_cast<unsigned>(row) < row_count; }
    __device__ void move_on(Count pitch) {
      ++row;
      place += pitch;
    }
  };

  // What one thread carries from round to round.
  struct Progress {
    Row south[levels], centre[levels];
    double sums[4];  // by side
    Cursor<const Real> loading;
    Cursor<Real> storing;
    unsigned round_number;
    int first_row;  // that its warp takes in this round
  };

  enum class Walls { none, west, east, all };

  UniformPass<Update> pass;
  int strips = 1;
  Bands bands{};  // the strips at walls are its slow columns

  constexpr bool touches(int side) const { return pass.cells.spans(0, pass.wall_index(side)); }
  constexpr int padded_width() const { return round_up(pass.cells.extent(0), int{Packet::size}); }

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
    const auto [is_at_wall, column, first, end] = bands.piece(static_cast<int>(blockIdx.x));
    const int n = !is_at_wall                 ? column + int{touches(0)}
                  : column == 0 && touches(0) ? 0
                                              : strips - 1;
    Strip strip;
    strip.owned = {{strip_start(n), pass.cells.lo[1] + first, 0},
                   {strip_start(n + 1), pass.cells.lo[1] + end, 1}};
    strip.at_west_wall = n == 0 && touches(0);
    strip.at_east_wall = n == strips - 1 && touches(1);
    strip.first_column = strip.at_east_wall ? pass.cells.lo[0] + padded_width() - width
                                            : strip.owned.lo[0] - (strip.at_west_wall ? 0 : margin);
    strip.spare_columns = padded_width() - pass.cells.extent(0);
    return strip;
  }

  template <class Value>
  static __device__ Cursor<Value> cursor(const Strip& strip, const Field<Value>& field,
                                         const Box& box, int first_row) {
    const int i = strip.first_column + static_cast<int>(threadIdx.x) * Packet::size;
    const bool is_inside =
        i + Packet::size > box.lo[0] && i < std::min(box.hi[0], strip.first_column + width);
    return {field.values.data() + field.layout.offset(i, first_row, 0), first_row - box.lo[1],
            is_inside ? static_cast<unsigned>(box.extent(1)) : 0};
  }

  __device__ __forceinline__ void ask_for_row(Progress& now, SharedRow& inbox) const {
    if (now.loading.is_in_box())
      __pipeline_memcpy_async(&inbox.own_packet(), now.loading.place, sizeof(Packet));
    now.loading.move_on(pass.from.layout.stride[1]);
  }

  __device__ __forceinline__ void store_row(Progress& now, Packet values) const {
    if (now.storing.is_in_box()) *reinterpret_cast<Packet*>(now.storing.place) = values;
    now.storing.move_on(pass.from.layout.stride[1]);
  }

  static __device__ bool is_at_wall(const Strip& strip, int side) {
    return side == 0 ? strip.at_west_wall && gpu::lane() == 0
                     : strip.at_east_wall && gpu::lane() == gpu::warp_size - 1;
  }

  // The ghost goes beside the wall's column, which is one of the last few.
  __device__ __forceinline__ void set_east_ghost(const Strip& strip, bool is_owned, Row& centre,
                                                 Real& east, double& sum) const {
    Real inner = centre.values[columns - 1];
#pragma unroll
    for (int n = 1; n < Packet::size; ++n)
      inner = gpu::select(strip.spare_columns == n, centre.values[columns - 1 - n], inner);
    const Real ghost = pass.walls[1].ghost(inner, sum, is_owned);
#pragma unroll
    for (int n = 0; n < Packet::size; ++n) {
      Real& place = n == 0 ? east : centre.values[columns - n];
      place = gpu::select(is_at_wall(strip, 1) && strip.spare_columns == n, ghost, place);
    }
  }

  __device__ __forceinline__ void set_ghost_row(const Strip& strip, int side, bool is_owned,
                                                const Row& centre, Row& ghosts, double& sum) const {
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      const int i = strip.first_column + gpu::lane() * columns + c;
      ghosts.values[c] =
          pass.walls[side].ghost(centre.values[c], sum, is_owned && strip.owned.spans(0, i));
    }
  }

  // Takes `row`, whose index is j, through this warp's levels. It comes out as row j − levels.
  template <Walls Near>
  __device__ __forceinline__ void advance(const Strip& strip, int j, Row& row,
                                          Progress& now) const {
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      Row centre = now.centre[level];
      Row south = now.south[level];
      Row north = row;
      Real west = gpu::from_west_lane(centre.values[columns - 1]);
      Real east = gpu::from_east_lane(centre.values[0]);

      // Every lane works out an x ghost and its sum, but only those of the lane at a wall are used.
      const int centre_j = j - level - 1;
      const bool is_owned = strip.owned.spans(1, centre_j);
      if constexpr (Near == Walls::west || Near == Walls::all) {
        const Real ghost = pass.walls[0].ghost(centre.values[0], now.sums[0], is_owned);
        west = gpu::select(is_at_wall(strip, 0), ghost, west);
      }
      if constexpr (Near == Walls::east || Near == Walls::all)
        set_east_ghost(strip, is_owned, centre, east, now.sums[1]);
      if constexpr (Near == Walls::all) {
        if (centre_j == pass.wall_index(2))
          set_ghost_row(strip, 2, is_owned, centre, south, now.sums[2]);
        if (centre_j == pass.wall_index(3))
          set_ghost_row(strip, 3, is_owned, centre, north, now.sums[3]);
      }

#pragma unroll
      for (int c = 0; c < columns; ++c) {
        row.values[c] = pass.update({centre.values[c], c == 0 ? west : centre.values[c - 1],
                                     c == columns - 1 ? east : centre.values[c + 1],
                                     south.values[c], north.values[c], 0, 0});
      }
      now.south[level] = centre;
      now.centre[level] = north;
    }
  }

  static __device__ __forceinline__ Row read(const SharedRow& place) {
    Row row;
#pragma unroll
    for (int p = 0; p < packets; ++p) {
      const Packet packet = place.by_lane[p][gpu::lane()];
      for (int c = 0; c < Packet::size; ++c) row.values[p * Packet::size + c] = packet.values[c];
    }
    return row;
  }

  static __device__ __forceinline__ void write(const Row& row, SharedRow& place) {
#pragma unroll
    for (int p = 0; p < packets; ++p) {
      Packet packet;
      for (int c = 0; c < Packet::size; ++c) packet.values[c] = row.values[p * Packet::size + c];
      place.by_lane[p][gpu::lane()] = packet;
    }
  }

  // Waits for the last round's rows, and takes them. Meanwhile it stores those that are finished,
  // and asks for more. Each read of shared memory comes well before its use.
  template <Walls Near>
  __device__ __forceinline__ void take_round(const Strip& strip, int warp, bool has_work,
                                             Progress& now, Shared& shared) const {
    const unsigned turn = now.round_number % 2;
    const SharedRow* in = warp == 0 ? shared.loaded[now.round_number % inboxes]
                                    : shared.handed_on[warp - 1][1 - turn];
    SharedRow* finished = shared.handed_on[pass.steps / levels - 1][1 - turn];
    SharedRow* inbox = shared.loaded[(now.round_number + rounds_ahead) % inboxes];
    __pipeline_wait_prior(rounds_ahead - 1);
    __barrier_sync(0);  // unlike __syncthreads, it lets warps wait in different loops
    Row next = read(in[0]);
    // Code that seldom runs is faster short than unrolled.
    constexpr int unrolled = Near == Walls::all ? 1 : rows;
#pragma unroll unrolled
    for (int n = 0; n < rows; ++n) {
      const Packet to_store = finished[n].own_packet();
      Row row = next;
      if (has_work) advance<Near>(strip, now.first_row + n, row, now);
      if (n + 1 < rows) next = read(in[n + 1]);
      if (has_work) write(row, shared.handed_on[warp][turn][n]);
      store_row(now, to_store);
      ask_for_row(now, inbox[n]);
    }
    __pipeline_commit();
  }

  // Nearly all the time goes here, in a loop with no branches.
  template <Walls Near>
  __device__ __forceinline__ void take_rounds(const Strip& strip, int warp, int end_row,
                                              Progress& now, Shared& shared) const {
#pragma unroll 1
    for (; now.first_row < end_row; ++now.round_number, now.first_row += rows)
      take_round<Near>(strip, warp, true, now, shared);
  }

  __device__ void operator()(Shared& shared) const {
    const Strip strip = own_strip();
    const int warp = gpu::warp_index();
    const int busy_warps = pass.steps / levels;
    const Box needed = strip.owned.grown({pass.steps, pass.steps, 0}).clipped(pass.domain);
    const int top = needed.lo[1];
    const unsigned rounds = divide_up(strip.owned.hi[1] + pass.steps - top, int{rows}) + busy_warps;

    // Each warp trails the one before by a round and by its levels, and needs fewer rows.
    constexpr int lag = rows + levels;
    const int reach = pass.steps - warp * levels;
    const int first_needed = std::max(strip.owned.lo[1] - reach, top);
    const int end_needed = std::min(strip.owned.hi[1] + reach, pass.domain.hi[1] + levels);
    const int end_of_open_rows = std::min(end_needed, pass.wall_index(3) - rows + 2);

    Progress now{};
    now.loading = cursor(strip, pass.from, needed, top);
    now.storing = cursor(strip, pass.to, strip.owned, top - busy_warps * lag);
    now.first_row = top - warp * lag;
    const auto has_work = [&] {
      return warp < busy_warps && now.first_row + rows > first_needed && now.first_row < end_needed;
    };

#pragma unroll 1
    for (int round = 0; round < rounds_ahead; ++round) {
      for (SharedRow& inbox : shared.loaded[round]) ask_for_row(now, inbox);
      __pipeline_commit();
    }
    // The barrier needs all warps to begin `rounds` rounds. take_rounds always leaves one or more.
    for (; now.round_number < rounds; ++now.round_number, now.first_row += rows) {
      if (has_work() && now.first_row - levels > pass.wall_index(2)) {
        if (strip.at_west_wall) {
          take_rounds<Walls::west>(strip, warp, end_of_open_rows, now, shared);
        } else if (strip.at_east_wall) {
          take_rounds<Walls::east>(strip, warp, end_of_open_rows, now, shared);
        } else {
          take_rounds<Walls::none>(strip, warp, end_of_open_rows, now, shared);
        }
      }
      take_round<Walls::all>(strip, warp, has_work(), now, shared);
    }

#pragma unroll
    for (int side = 0; side < 4; ++side) {
      if (side >= 2 || is_at_wall(strip, side))
        pass.add_to_tally(side, blockIdx.x + threadIdx.x, now.sums[side]);
    }
  }

  // The most steps, up to `wanted`, that one pass can take: 0 if this schedule cannot help.
  static int steps_within(const Box& domain, int wanted) {
    const bool walls_are_apart =
        domain.extent(0) >= 2 * margin + 8;  // a sector, in either precision
    return walls_are_apart && gpu::resident_teams<StripTeam>() > 0
               ? std::min(wanted / levels, int{warps}) * levels
               : 0;
  }

  static void launch(const UniformPass<Update>& pass) {
    StripTeam team{pass};
    const int walls = int{team.touches(0)} + int{team.touches(1)};
    team.strips =
        std::max({divide_up(team.padded_width() - walls * margin, width - 2 * margin), walls, 1});
    const bool ends_at_wall = pass.cells.spans(1, pass.wall_index(3));
    // What walls cost was measured on an H200.
    team.bands = Bands::plan({.slow_columns = walls,
                              .other_columns = team.strips - walls,
                              .slowness = 1.2,
                              .length = pass.cells.extent(1),
                              .run_up = 2 * pass.steps + rows * warps,
                              .finish = ends_at_wall ? 8 * rows : 0},
                             gpu::resident_teams<StripTeam>());
    gpu::launch("nijimi::diffusion::strips", team.bands.count(), team);
  }
};

}  // namespace nijimi::diffusion
