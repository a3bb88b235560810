#pragma once

// Temporal blocking in 3-D for NVIDIA GPUs (3.5-D blocking: Nguyen and others, 2010). A team
// streams along z through a tile of the x-y plane. Each thread keeps a small patch of two planes of
// every time level in registers. Neighbours in x come by shuffle, and neighbours in y through
// shared memory. Tiles overlap, like strips in 2-D.

#include "diffusion/explicit/uniform_pass.hpp"
#include "diffusion/tuned/depth.hpp"
#include "parallel/bands.hpp"
#include "parallel/cuda_team.hpp"
#include "parallel/tiling.hpp"

namespace nijimi::diffusion {

template <class Update>
struct PlaneTeam {
  using Real = typename Update::Real;
  using Packet = gpu::Packet<Real>;

  static constexpr int warps = 8;
  static constexpr int threads = warps * gpu::warp_size;
  static constexpr int per_multiprocessor = 1;
  static constexpr int levels = uniform_depth(3);
  static constexpr int rows = 4;  // per thread
  static constexpr int columns = Packet::size;
  static_assert(levels % columns == 0, "margins are whole packets");
  // How early planes are asked for. GPUs with too little shared memory for four are slow in double
  // precision, and gain only in single.
  static constexpr int planes_ahead = sizeof(Real) == sizeof(double) ? 4 : 2;

  struct Patch {
    Packet row[rows];
  };
  struct alignas(16) Column {
    Real values[rows];
  };
  // The first and last rows of every patch, for the warps on either side. Nobody needs the tile's
  // own outer rows, so their places hold the ghosts of a wall there.
  struct Edges {
    Packet first_rows[levels][threads];
    Packet last_rows[levels][threads];
  };
  struct Shared {
    Packet loaded[planes_ahead][rows][threads];
    Edges edges[2];
    Column x_ghosts[warps][2][levels];
  };

  // What one thread does. It touches at most one wall along each axis.
  struct Task {
    int first_plane, end_plane;  // that its team owns
    int end_needed;
    Count offset;                                     // of its patch in plane 0
    unsigned needed_rows, owned_rows, owned_columns;  // a bit for each
    int south_place, north_place;     // of the rows beyond its patch, in packets from Edges' start
    int x_side, wall_column, y_side;  // −1 without a wall
  };
  struct Registers {
    Patch below[levels], centre[levels];
    double x_wall_sum, y_wall_sum;
    const Real* loading;  // its patch in the next plane to ask for
    Real* storing;
  };

  UniformPass<Update> pass;
  Tiling x, y;  // a y wall is at the very edge of its tile; along x, tiles must start on a packet
  Bands bands{};

  __device__ Task own_task() const {
    const int thread = static_cast<int>(threadIdx.x);
    const Bands::Piece piece = bands.piece(static_cast<int>(blockIdx.x));
    const int tile_x = piece.column % x.count;
    const int tile_y = piece.column / x.count;
    const Box owned =
        y.owned(tile_y, x.owned(tile_x, pass.cells))
            .with_range(2, pass.cells.lo[2] + piece.first, pass.cells.lo[2] + piece.end);
    const Box needed = owned.grown({levels, levels, levels}).clipped(pass.domain);
    const int warp = gpu::warp_index();
    const int i = x.start(tile_x) + thread % gpu::warp_size * columns;
    const int j = y.start(tile_y) + warp * rows;
    const auto bits = [](const Box& box, int axis, int first, int count) {
      const auto below = [&](int index) { return (1U << std::clamp(index - first, 0, count)) - 1; };
      return below(box.hi[axis]) & ~below(box.lo[axis]);
    };

    Task task{owned.lo[2], owned.hi[2], needed.hi[2], pass.from.layout.offset(i, j, 0)};
    task.needed_rows = bits(needed, 0, i, columns) == 0 ? 0 : bits(needed, 1, j, rows);
    task.owned_columns = bits(owned, 0, i, columns);
    task.owned_rows = task.owned_columns == 0 ? 0 : bits(owned, 1, j, rows);
    constexpr int last_rows = levels * threads;
    task.south_place = warp == 0 ? thread : last_rows + thread - gpu::warp_size;
    task.north_place = warp == warps - 1 ? last_rows + thread : thread + gpu::warp_size;
    const int east_column = pass.wall_index(1) - i;
    task.x_side = i == pass.wall_index(0) ? 0 : east_column >= 0 && east_column < columns ? 1 : -1;
    task.wall_column = task.x_side == 1 ? east_column : task.x_side;
    task.y_side = j == pass.wall_index(2) && warp == 0                      ? 2
                  : j + rows - 1 == pass.wall_index(3) && warp == warps - 1 ? 3
                                                                            : -1;
    return task;
  }

  static __device__ bool has_bit(unsigned bits, int n) { return (bits >> n & 1U) != 0; }
  static __device__ bool owns_plane(const Task& task, int k) {
    return task.first_plane <= k && k < task.end_plane;
  }

  // A ghost goes into the patch if it has room, and otherwise waits in shared memory.
  template <bool NearEnd, int Side, int C>
  __device__ __forceinline__ void set_x_ghosts(const Task& task, int k, Shared& shared,
                                               Registers& kept) const {
    if (task.x_side == Side && task.wall_column == C) {
      auto& waiting = shared.x_ghosts[threadIdx.x / gpu::warp_size][Side];
      Column ghosts[levels];
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        double sum = 0;
#pragma unroll
        for (int level = 0; level < levels; ++level) {
          Real* u = kept.centre[level].row[r].values + C;
          (Side == 1 && C + 1 < columns ? u[1] : ghosts[level].values[r]) =
              pass.walls[Side].ghost(*u, sum, !NearEnd || owns_plane(task, k - level));
        }
        if (has_bit(task.owned_rows, r) && has_bit(task.owned_columns, C)) kept.x_wall_sum += sum;
      }
      if constexpr (Side == 0 || C + 1 == columns) {
#pragma unroll
        for (int level = 0; level < levels; ++level) waiting[level] = ghosts[level];
      }
    }
    if constexpr (Side == 1 && C + 1 < columns)
      set_x_ghosts<NearEnd, Side, C + 1>(task, k, shared, kept);
  }

  // The rows at a y wall are already in the places where their ghosts belong.
  template <bool NearEnd>
  __device__ __forceinline__ void set_y_ghosts(const Task& task, int k, Edges& edges,
                                               Registers& kept) const {
    const bool is_south = task.y_side == 2;
    auto& places = is_south ? edges.first_rows : edges.last_rows;
    const Wall<Real> wall = pass.walls[task.y_side];
    double sums[columns] = {};
    Packet inner[levels];
#pragma unroll
    for (int level = 0; level < levels; ++level) inner[level] = places[level][threadIdx.x];
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      Packet row = inner[level];
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        row.values[c] = wall.ghost(row.values[c], sums[c], !NearEnd || owns_plane(task, k - level));
      }
      places[level][threadIdx.x] = row;
    }
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      if (has_bit(task.owned_rows, is_south ? 0 : rows - 1) && has_bit(task.owned_columns, c))
        kept.y_wall_sum += sums[c];
    }
  }

  __device__ __forceinline__ void set_z_ghosts(int side, const Task& task, int k,
                                               const Patch& centre, Patch& beyond) const {
    if (k != pass.wall_index(side)) return;
    double sum = 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        beyond.row[r].values[c] =
            pass.walls[side].ghost(centre.row[r].values[c], sum,
                                   has_bit(task.owned_rows, r) && has_bit(task.owned_columns, c));
      }
    }
    if (owns_plane(task, k)) pass.add_to_tally(side, threadIdx.x, sum);
  }

  // Takes `newest`, the patch of plane k, through all levels. It comes out that many planes lower.
  template <bool NearEnd, bool HasWalls>
  __device__ __forceinline__ void advance(const Task& task, int k, Shared& shared, Patch& newest,
                                          Registers& kept) const {
    const Packet* old_edges = shared.edges[(k + 1) & 1].first_rows[0];
    Edges& edges = shared.edges[k & 1];
    const auto& x_ghosts = shared.x_ghosts[threadIdx.x / gpu::warp_size];
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      const Patch centre = kept.centre[level];
      Patch below = kept.below[level];
      Patch above = newest;
      if constexpr (NearEnd) {
        set_z_ghosts(4, task, k - level - 1, centre, below);
        set_z_ghosts(5, task, k - level - 1, centre, above);
      }
      const Packet south = old_edges[level * threads + task.south_place];
      const Packet north = old_edges[level * threads + task.north_place];
      Column west, east;
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        west.values[r] = gpu::from_west_lane(centre.row[r].values[columns - 1]);
        east.values[r] = gpu::from_east_lane(centre.row[r].values[0]);
      }
      if (HasWalls && task.x_side == 0) west = x_ghosts[0][level];
      if (HasWalls && task.x_side == 1) east = x_ghosts[1][level];
      edges.first_rows[level][threadIdx.x] = above.row[0];
      edges.last_rows[level][threadIdx.x] = above.row[rows - 1];

#pragma unroll
      for (int r = 0; r < rows; ++r) {
#pragma unroll
        for (int c = 0; c < columns; ++c) {
          const Real* u = &centre.row[r].values[c];
          newest.row[r].values[c] = pass.update(
              {*u, c == 0 ? west.values[r] : u[-1], c == columns - 1 ? east.values[r] : u[1],
               (r == 0 ? south : centre.row[r - 1]).values[c],
               (r == rows - 1 ? north : centre.row[r + 1]).values[c], below.row[r].values[c],
               above.row[r].values[c]});
        }
      }
      kept.below[level] = centre;
      kept.centre[level] = above;
    }
  }

  __device__ __forceinline__ void ask_for(const Task& task, int k, Shared& shared,
                                          Registers& kept) const {
    const auto& stride = pass.from.layout.stride;
    const Real* first = kept.loading;
    kept.loading += stride[2];
    auto& inbox = shared.loaded[static_cast<unsigned>(k) % planes_ahead];
    const unsigned wanted = k < task.end_needed ? task.needed_rows : 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (has_bit(wanted, r))
        __pipeline_memcpy_async(&inbox[r][threadIdx.x], first + r * stride[1], sizeof(Packet));
    }
    __pipeline_commit();
  }

  __device__ __forceinline__ void store(const Task& task, int k, const Patch& patch,
                                        Registers& kept) const {
    const auto& stride = pass.from.layout.stride;
    Real* first = kept.storing;
    kept.storing += stride[2];
    const unsigned wanted = k >= task.first_plane ? task.owned_rows : 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (has_bit(wanted, r)) *reinterpret_cast<Packet*>(first + r * stride[1]) = patch.row[r];
    }
  }

  // NearEnd is for planes near the ends of a band, where a level can meet a wall or not be owned.
  template <bool NearEnd, bool HasWalls>
  __device__ __forceinline__ void take_plane(const Task& task, int k, Shared& shared,
                                             Registers& kept) const {
    __pipeline_wait_prior(planes_ahead - 1);
    Patch newest;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      newest.row[r] = shared.loaded[static_cast<unsigned>(k) % planes_ahead][r][threadIdx.x];
    }
    __syncthreads();
    ask_for(task, k + planes_ahead, shared, kept);
    advance<NearEnd, HasWalls>(task, k, shared, newest, kept);
    store(task, k - levels, newest, kept);
    if (!HasWalls || (task.x_side < 0 && task.y_side < 0)) return;
    if (task.y_side >= 0) set_y_ghosts<NearEnd>(task, k, shared.edges[k & 1], kept);
    set_x_ghosts<NearEnd, 0, 0>(task, k, shared, kept);
    set_x_ghosts<NearEnd, 1, 0>(task, k, shared, kept);
  }

  // Nearly all the time goes here. With three planes to a round, they rotate through the registers
  // without being moved.
  template <bool HasWalls>
  __device__ __forceinline__ void take_rounds(const Task& task, int& k, int end, Shared& shared,
                                              Registers& kept) const {
    constexpr int planes = 3;
#pragma unroll 1
    while (k + planes <= end) {
#pragma unroll
      for (int n = 0; n < planes; ++n) take_plane<false, HasWalls>(task, k++, shared, kept);
    }
  }

  __device__ void operator()(Shared& shared) const {
    const Task task = own_task();
    const int first = std::max(task.first_plane - levels, pass.domain.lo[2]);
    const int end = task.end_plane + levels;
    const Count pitch = pass.from.layout.stride[2];
    Registers kept{};
    kept.loading = pass.from.values.data() + task.offset + first * pitch;
    kept.storing = pass.to.values.data() + task.offset + (first - levels) * pitch;
    for (int n = 0; n < planes_ahead; ++n) ask_for(task, first + n, shared, kept);

    if (__syncthreads_or(task.x_side >= 0 || task.y_side >= 0) == 0) {
      Task inland = task;
      inland.x_side = inland.y_side = -1;
#pragma unroll 1
      for (int k = first; k < end; ++k) {
        if (k > pass.wall_index(4) + levels)
          take_rounds<false>(inland, k, std::min(end - 1, pass.domain.hi[2]), shared, kept);
        take_plane<true, false>(inland, k, shared, kept);
      }
      return;
    }
#pragma unroll 1
    for (int k = first; k < end; ++k) {
      if (k > task.first_plane + levels) take_rounds<true>(task, k, task.end_plane, shared, kept);
      take_plane<true, true>(task, k, shared, kept);
    }
    pass.add_to_tally(std::max(task.x_side, 0), threadIdx.x, kept.x_wall_sum);
    pass.add_to_tally(std::max(task.y_side, 0), threadIdx.x, kept.y_wall_sum);
  }

  // The most steps, up to `wanted`, that one pass can take: 0 if this schedule cannot help.
  static int steps_within(const Box& domain, int wanted) {
    const bool walls_are_apart = domain.extent(0) > columns && domain.extent(1) >= 2 * levels;
    return walls_are_apart && wanted >= levels && gpu::resident_teams<PlaneTeam>() > 0 ? levels : 0;
  }

  static void launch(const UniformPass<Update>& pass) {
    PlaneTeam team{
        pass, Tiling(pass.cells, pass.domain, 0, columns * gpu::warp_size, levels),
        Tiling(pass.cells, pass.domain, 1, rows * warps, levels).flush_with_walls(pass.domain)};
    // Teams that go far drift apart, and then no longer find their shared margins in the cache.
    team.bands = Bands::tapered({.other_columns = team.x.count * team.y.count,
                                 .length = pass.cells.extent(2),
                                 .run_up = 2 * levels + 2},
                                gpu::resident_teams<PlaneTeam>(), 96);
    gpu::launch("nijimi::diffusion::planes", team.bands.count(), team);
  }
};

}  // namespace nijimi::diffusion
