#pragma once

// The tuned 3-D schedule for NVIDIA GPUs. A team streams along z through a tile of the x-y plane.
// Each thread keeps a small patch of two planes of every time level in registers. Neighbours in x
// come by shuffle, and neighbours in y through shared memory. Tiles overlap, like strips in 2-D.

#include "diffusion/uniform/pass.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::diffusion {

struct PlaneShape {
  static constexpr int levels = 4;
  static constexpr int rows = 4;  // per thread
  static constexpr int warps = 8;
  static constexpr int planes_ahead = 2;  // how early planes are asked for
  static constexpr int per_multiprocessor = 1;
};

template <class Update, class Shape = PlaneShape>
struct PlaneTeam {
  using Real = typename Update::Real;
  using Packet = gpu::Packet<Real>;

  static constexpr int levels = Shape::levels;
  static constexpr int rows = Shape::rows;
  static constexpr int columns = Packet::size;
  static constexpr int threads = Shape::warps * gpu::warp_size;
  static constexpr int per_multiprocessor = Shape::per_multiprocessor;

  struct Shared {
    Packet loaded[Shape::planes_ahead][rows][threads];
    Packet first_rows[2][levels][threads];
    Packet last_rows[2][levels][threads];
  };
  struct Patch {
    Packet row[rows];
  };
  // A patch with a border of one cell.
  using Framed = Real[rows + 2][columns + 2];

  // Overlapping tiles along x or y. A tile needs no margin against a wall. Along y, a wall is
  // always at the very edge of its tile; along x the tiles must start on a packet instead.
  struct Tiling {
    int axis, size, margin;
    int first = 0, end = 0, count = 0;
    bool starts_at_wall = false, ends_at_wall = false;

    Tiling(const Pass<Update>& pass, int its_axis, int tile_size, int alignment)
        : axis(its_axis), size(tile_size), margin(round_up(int{levels}, alignment)) {
      const Box needed = pass.cells.grown({margin, margin, 0}).clipped(pass.domain);
      first = needed.lo[axis] - wrap(needed.lo[axis] - pass.from.layout.block.lo[axis], alignment);
      end = needed.hi[axis];
      starts_at_wall = axis == 1 && first == pass.domain.lo[axis];
      ends_at_wall = axis == 1 && end == pass.domain.hi[axis];
      count = std::max(divide_up(end - first - 2 * margin, size - 2 * margin),
                       starts_at_wall && ends_at_wall ? 2 : 1);
    }
    constexpr int start(int n) const {
      return ends_at_wall && n == count - 1 ? end - size : first + n * (size - 2 * margin);
    }
    constexpr int seam(int n) const {
      return n == 0       ? first
             : n == count ? end
                          : std::min(first + n * (size - 2 * margin) + margin, end - margin);
    }
    constexpr Box owned(int n, const Box& cells) const {
      return cells.clipped(cells.with_range(axis, seam(n), seam(n + 1)));
    }
  };

  // What one thread does.
  struct Task {
    Box owned;  // by its team
    bool at_south_wall, at_north_wall;
  };
  struct Registers {
    Patch below[levels], centre[levels];
    double x_wall_sum, y_wall_sum;
  };
  // Each kind takes in the one before.
  enum class Walls { none, sides, ends };

  Pass<Update> pass;
  Tiling x, y;
  int band_depth = 1;

  __device__ Wall<Real> either_wall(int axis, bool is_low) const {
    const Wall<Real> low = pass.walls[2 * axis];
    const Wall<Real> high = pass.walls[2 * axis + 1];
    return {gpu::select(is_low, low.a, high.a), gpu::select(is_low, low.b, high.b)};
  }

  // These two have no branches. A thread touches at most one wall along each axis.
  __device__ __forceinline__ void set_x_ghosts(const Cell& corner, const Box& owned, Framed& u,
                                               double& sum) const {
    const bool at_west = corner[0] == pass.wall_index(0);
    const int east_column = pass.wall_index(1) - corner[0];
    const int column = at_west ? 0 : east_column;
    const bool is_counted = column >= 0 && column < columns && owned.spans(0, corner[0] + column) &&
                            owned.spans(2, corner[2]);
    const Wall<Real> wall = either_wall(0, at_west);
#pragma unroll
    for (int r = 1; r <= rows; ++r) {
      Real inner = u[r][1];
      for (int c = 1; c < columns; ++c) inner = gpu::select(c == column, u[r][c + 1], inner);
      const Real ghost = wall.ghost(inner, sum, is_counted && owned.spans(1, corner[1] + r - 1));
      u[r][0] = gpu::select(at_west, ghost, u[r][0]);
      for (int c = 0; c < columns; ++c)
        u[r][c + 2] = gpu::select(c == east_column, ghost, u[r][c + 2]);
    }
  }

  __device__ __forceinline__ void set_y_ghosts(const Cell& corner, const Task& task, Framed& u,
                                               double& sum) const {
    const int j = corner[1] + (task.at_south_wall ? 0 : rows - 1);
    const Wall<Real> wall = either_wall(1, task.at_south_wall);
#pragma unroll
    for (int c = 1; c <= columns; ++c) {
      const bool is_counted = (task.at_south_wall || task.at_north_wall) &&
                              task.owned.contains({corner[0] + c - 1, j, corner[2]});
      const Real ghost =
          wall.ghost(gpu::select(task.at_south_wall, u[1][c], u[rows][c]), sum, is_counted);
      u[0][c] = gpu::select(task.at_south_wall, ghost, u[0][c]);
      u[rows + 1][c] = gpu::select(task.at_north_wall, ghost, u[rows + 1][c]);
    }
  }

  __device__ __forceinline__ void set_z_ghosts(int side, const Cell& corner, const Box& owned,
                                               const Patch& centre, Patch& beyond) const {
    if (corner[2] != pass.wall_index(side)) return;
    double sum = 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        beyond.row[r].values[c] =
            pass.walls[side].ghost(centre.row[r].values[c], sum,
                                   owned.contains({corner[0] + c, corner[1] + r, corner[2]}));
      }
    }
    pass.tally.add(side, threadIdx.x, sum);
  }

  // Takes `newest`, the patch of plane corner[2], through all levels. It comes out that many lower.
  template <Walls Near>
  __device__ __forceinline__ void advance(Cell corner, const Task& task, const Shared& shared,
                                          Patch& newest, Registers& kept) const {
    const int thread = static_cast<int>(threadIdx.x);
    const int turn = corner[2] & 1;
#pragma unroll
    for (int level = 0; level < levels; ++level) {
      --corner[2];
      Framed u;
      const Packet south = shared.last_rows[turn][level][std::max(thread - gpu::warp_size, 0)];
      const Packet north =
          shared.first_rows[turn][level][std::min(thread + gpu::warp_size, threads - 1)];
#pragma unroll
      for (int r = 0; r < rows + 2; ++r) {
        const Packet& row = r == 0 ? south : r > rows ? north : kept.centre[level].row[r - 1];
        for (int c = 0; c < columns; ++c) u[r][c + 1] = row.values[c];
        if (r == 0 || r > rows) continue;
        u[r][0] = gpu::from_west_lane(row.values[columns - 1]);
        u[r][columns + 1] = gpu::from_east_lane(row.values[0]);
      }

      Patch above = newest;
      Patch& below = kept.below[level];
      if constexpr (Near != Walls::none) {
        set_y_ghosts(corner, task, u, kept.y_wall_sum);
        set_x_ghosts(corner, task.owned, u, kept.x_wall_sum);
      }
      if constexpr (Near == Walls::ends) {
        set_z_ghosts(4, corner, task.owned, kept.centre[level], below);
        set_z_ghosts(5, corner, task.owned, kept.centre[level], above);
      }

#pragma unroll
      for (int r = 0; r < rows; ++r) {
#pragma unroll
        for (int c = 0; c < columns; ++c) {
          newest.row[r].values[c] =
              pass.update({u[r + 1][c + 1], u[r + 1][c], u[r + 1][c + 2], u[r][c + 1],
                           u[r + 2][c + 1], below.row[r].values[c], above.row[r].values[c]});
        }
      }
      below = kept.centre[level];
      kept.centre[level] = above;
    }
  }

  __device__ __forceinline__ void store(const Cell& corner, const Box& owned,
                                        const Patch& patch) const {
    if (!owned.spans(2, corner[2]) || corner[0] + columns <= owned.lo[0] ||
        corner[0] >= owned.hi[0])
      return;
    const bool is_whole = owned.spans(0, corner[0]) && owned.spans(0, corner[0] + columns - 1);
    Real* first = pass.to.values.data() + pass.to.layout.offset(corner);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (!owned.spans(1, corner[1] + r)) continue;
      Real* place = first + r * pass.to.layout.stride[1];
      if (is_whole) *reinterpret_cast<Packet*>(place) = patch.row[r];
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        if (!is_whole && owned.spans(0, corner[0] + c)) place[c] = patch.row[r].values[c];
      }
    }
  }

  __device__ void operator()(Shared& shared) const {
    const int thread = static_cast<int>(threadIdx.x);
    const int team = static_cast<int>(blockIdx.x);
    const int tile_x = team % x.count;
    const int tile_y = team / x.count % y.count;
    const int bottom = pass.cells.lo[2] + team / x.count / y.count * band_depth;
    const Box owned = y.owned(tile_y, x.owned(tile_x, pass.cells))
                          .with_range(2, bottom, std::min(bottom + band_depth, pass.cells.hi[2]));
    const Box needed = owned.grown({levels, levels, levels}).clipped(pass.domain);
    const int i = x.start(tile_x) + thread % gpu::warp_size * columns;
    const int j = y.start(tile_y) + gpu::warp_index() * rows;
    const Task task{owned, y.starts_at_wall && tile_y == 0 && j == y.first,
                    y.ends_at_wall && tile_y == y.count - 1 && j + rows == y.end};
    const bool at_side_wall = task.at_south_wall || task.at_north_wall ||
                              x.start(tile_x) <= pass.wall_index(0) ||
                              x.start(tile_x) + x.size > pass.wall_index(1);

    const auto inbox = [&](int k) {
      return shared.loaded[static_cast<unsigned>(k - needed.lo[2]) % Shape::planes_ahead];
    };
    const auto ask_for = [&](int k) {
      if (needed.spans(2, k) && i + columns > needed.lo[0] && i < needed.hi[0]) {
        const Real* first = pass.from.values.data() + pass.from.layout.offset(i, j, k);
#pragma unroll
        for (int r = 0; r < rows; ++r) {
          if (!needed.spans(1, j + r)) continue;
          __pipeline_memcpy_async(&inbox(k)[r][thread], first + r * pass.from.layout.stride[1],
                                  sizeof(Packet));
        }
      }
      __pipeline_commit();
    };
    for (int n = 0; n < Shape::planes_ahead; ++n) ask_for(needed.lo[2] + n);

    Registers kept{};
    for (int k = needed.lo[2]; k < owned.hi[2] + levels; ++k) {
#pragma unroll
      for (int level = 0; level < levels; ++level) {
        shared.first_rows[k & 1][level][thread] = kept.centre[level].row[0];
        shared.last_rows[k & 1][level][thread] = kept.centre[level].row[rows - 1];
      }
      __pipeline_wait_prior(Shape::planes_ahead - 1);
      Patch newest;
#pragma unroll
      for (int r = 0; r < rows; ++r) newest.row[r] = inbox(k)[r][thread];
      __syncthreads();
      ask_for(k + Shape::planes_ahead);

      if (k - levels <= pass.wall_index(4) || k > pass.wall_index(5)) {
        advance<Walls::ends>({i, j, k}, task, shared, newest, kept);
      } else if (at_side_wall) {
        advance<Walls::sides>({i, j, k}, task, shared, newest, kept);
      } else {
        advance<Walls::none>({i, j, k}, task, shared, newest, kept);
      }
      store({i, j, k - levels}, owned, newest);
    }
    pass.tally.add(i == pass.wall_index(0) ? 0 : 1, thread, kept.x_wall_sum);
    pass.tally.add(task.at_south_wall ? 2 : 3, thread, kept.y_wall_sum);
  }

  // The most steps, up to `wanted`, that one pass can take: 0 if this schedule cannot help.
  static int steps_within(const Pass<Update>& pass, int wanted) {
    const bool walls_are_apart =
        pass.domain.extent(0) > columns && pass.domain.extent(1) >= 2 * levels;
    return walls_are_apart && wanted >= levels && gpu::resident_teams<PlaneTeam>() > 0 ? levels : 0;
  }

  static void launch(const Pass<Update>& pass) {
    PlaneTeam team{pass, Tiling(pass, 0, columns * gpu::warp_size, columns),
                   Tiling(pass, 1, rows * Shape::warps, 1)};
    const Count tiles = Count{team.x.count} * team.y.count;
    team.band_depth = gpu::band_length(tiles, pass.cells.extent(2), 2 * levels + 2,
                                       gpu::resident_teams<PlaneTeam>());
    gpu::launch("nijimi::diffusion::planes",
                tiles * divide_up(pass.cells.extent(2), team.band_depth), team);
  }
};

}  // namespace nijimi::diffusion
