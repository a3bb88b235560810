#pragma once

// Temporal blocking through many materials, on NVIDIA GPUs. A team holds a tile of the grid in
// its registers, with every coefficient, and steps it in place. Neighbours in x come by shuffle,
// and those in y through shared memory. Tiles overlap and recompute their margins.

#include "diffusion/tuned/mixed_pass.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::diffusion {

template <class Step, bool HasSources>
struct TileTeam {
  using Real = typename Step::Real;
  using Packet = gpu::Packet<Real>;

  static constexpr int warps = 8;
  static constexpr int threads = warps * gpu::warp_size;
  static constexpr int per_multiprocessor = 1;
  // Per thread: as many as fit the registers, and in single precision a small GPU's shared memory.
  static constexpr int rows = HasSources ? 8 : sizeof(Real) == sizeof(double) ? 10 : 9;
  static constexpr int columns = Packet::size;
  static constexpr int width = columns * gpu::warp_size;
  static constexpr int height = rows * warps;

  struct Shared {
    Packet u[2][height][gpu::warp_size];  // only the patches' outer rows, unless there is a surface
    std::uint16_t surface_cells[width * height];
    int surface_count;

    __device__ Real& value(int turn, int n) {
      return u[turn][n / width][n % width / columns].values[n % columns];
    }
  };

  // What one thread holds.
  struct Patch {
    Packet u[rows];
    Real x_faces[rows][columns + 1];
    Real y_faces[rows + 1][columns];
    Real rate[rows][columns];
    Real source[rows][columns];
  };

  struct Tile {
    Cell corner;
    Box owned;
  };

  MixedPass<Step> pass;
  Cell first_corner;
  Cell margin;
  int tiles_across;
  int tile_count;

  static __device__ int first_row() {
    return static_cast<int>(threadIdx.x) / gpu::warp_size * rows;
  }

  __device__ Tile tile_number(int n) const {
    const int i = first_corner[0] + n % tiles_across * (width - 2 * margin[0]);
    const int j = first_corner[1] + n / tiles_across * (height - 2 * margin[1]);
    const Box whole{{i, j, 0}, {i + width, j + height, 1}};
    return {whole.lo, whole.grown({-margin[0], -margin[1], 0}).clipped(pass.cells)};
  }

  // The offset of a packet, given by its place in a tile. Beyond what is stored, other cells stand
  // in: nothing flows across a wall, and a halo is deep enough.
  __device__ Count offset_in(const Tile& tile, int packet, int row) const {
    const Layout& layout = pass.cell_step.from.layout;
    const int i = tile.corner[0] + packet * columns;
    const bool is_stored = i + columns > layout.stored.lo[0] && i < layout.stored.hi[0];
    const int j = std::clamp(tile.corner[1] + row, layout.stored.lo[1], layout.stored.hi[1] - 1);
    return layout.offset(is_stored ? i : layout.block.lo[0], j, 0);
  }
  __device__ Count row_offset(const Tile& tile, int r) const {
    return offset_in(tile, gpu::lane(), first_row() + r);
  }

  __device__ __forceinline__ void load_sources(const Tile& tile, int step, Patch& patch) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < columns; ++c)
        patch.source[r][c] = HasSources ? pass.source(step, row_offset(tile, r) + c) : 0;
    }
  }

  // Cells beyond a wall stand still: if they overflowed, NaN would cross even a conductance of 0.
  __device__ __forceinline__ void load(const Tile& tile, Patch& patch) const {
    const int first_column = tile.corner[0] + gpu::lane() * columns;
#pragma unroll
    for (int r = 0; r <= rows; ++r) {
      const Count row = row_offset(tile, r);
      const Count south = row_offset(tile, r - 1);
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        patch.y_faces[r][c] = pass.cell_step.between(south + c, row + c, 1);
        if (r == rows) continue;
        patch.x_faces[r][c] = pass.cell_step.between(row + c - 1, row + c, 0);
        patch.rate[r][c] = pass.domain.spans(0, first_column + c) ? pass.rate(row + c) : 0;
      }
      if (r < rows) patch.u[r] = *reinterpret_cast<const Packet*>(&pass.cell_step.from[row]);
    }
    load_sources(tile, 0, patch);
#pragma unroll
    for (auto& faces : patch.x_faces) faces[columns] = gpu::from_east_lane(faces[0]);
  }

  __device__ __forceinline__ bool touches_surface(const Tile& tile) const {
    using Bytes = std::conditional_t<columns == 2, std::uint16_t, std::uint32_t>;
    unsigned any = 0;
#pragma unroll
    for (int r = 0; r < rows; ++r)
      any |= *reinterpret_cast<const Bytes*>(&pass.open_sides[row_offset(tile, r)]);
    return any != 0;
  }

  static __device__ Cell cell_in(const Tile& tile, int n) {
    return {tile.corner[0] + n % width, tile.corner[1] + n / width, 0};
  }

  __device__ void list_surface(const Tile& tile, Shared& shared) const {
    const Box needed = tile.owned.grown({pass.steps - 1, pass.steps - 1, 0}).clipped(pass.domain);
#pragma unroll 1
    for (int m = 0; m < rows * columns; ++m) {
      const int n = (first_row() + m / columns) * width + gpu::lane() * columns + m % columns;
      const Cell cell = cell_in(tile, n);
      if (!needed.contains(cell) || pass.open_sides(cell[0], cell[1], 0) == 0) continue;
      shared.surface_cells[atomicAdd(&shared.surface_count, 1)] = n;
    }
  }

  template <bool Whole>
  static __device__ __forceinline__ void publish(const Patch& patch, int turn, Shared& shared) {
#pragma unroll
    for (int r = 0; r < rows; r += Whole ? 1 : rows - 1)
      shared.u[turn][first_row() + r][gpu::lane()] = patch.u[r];
    __syncthreads();
  }

  static __device__ __forceinline__ void advance(Patch& patch, int turn, const Shared& shared) {
    Packet south = shared.u[turn][std::max(first_row() - 1, 0)][gpu::lane()];
    const Packet beyond = shared.u[turn][std::min(first_row() + rows, height - 1)][gpu::lane()];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const Packet centre = patch.u[r];
      const Packet north = r + 1 < rows ? patch.u[r + 1] : beyond;
      const Real west = gpu::from_west_lane(centre.values[columns - 1]);
      const Real east = gpu::from_east_lane(centre.values[0]);
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        const Real* u = centre.values + c;
        patch.u[r].values[c] =
            Step::next({*u, c == 0 ? west : u[-1], c == columns - 1 ? east : u[1], south.values[c],
                        north.values[c], 0, 0},
                       {{patch.x_faces[r][c], patch.x_faces[r][c + 1], patch.y_faces[r][c],
                         patch.y_faces[r + 1][c]},
                        patch.source[r][c],
                        patch.rate[r][c]});
      }
      south = centre;
    }
  }

  // The team shares out the cells with boundary faces, and finishes their step in shared memory.
  __device__ __forceinline__ void add_surface(const Tile& tile, int step, Shared& shared) const {
    for (int m = static_cast<int>(threadIdx.x); m < shared.surface_count; m += threads) {
      const int n = shared.surface_cells[m];
      const Cell cell = cell_in(tile, n);
      const bool is_own = tile.owned.contains(cell);
      pass.add_surface(step, pass.cell_step.from.layout.offset(cell), shared.value(step % 2, n),
                       shared.value(1 - step % 2, n), [&](int patch, double heat) {
                         if (is_own) pass.tally.add(patch, Count{blockIdx.x} * threads + m, heat);
                       });
    }
    __syncthreads();
  }

  // A plain tile has no boundary face, and no source that changes.
  template <bool IsPlain>
  __device__ __forceinline__ void take_steps(const Tile& tile, Patch& patch, Shared& shared) const {
    publish<!IsPlain>(patch, 0, shared);
#pragma unroll 1
    for (int step = 0; step < pass.steps; ++step) {
      if (!IsPlain && HasSources && pass.sources_vary) load_sources(tile, step, patch);
      advance(patch, step % 2, shared);
      publish<!IsPlain>(patch, 1 - step % 2, shared);
      if (IsPlain || shared.surface_count == 0) continue;
      add_surface(tile, step, shared);
#pragma unroll
      for (int r = 0; r < rows; ++r)
        patch.u[r] = shared.u[1 - step % 2][first_row() + r][gpu::lane()];
    }
  }

  __device__ __forceinline__ void store(const Tile& tile, const Patch& patch) const {
    const Cell first = cell_in(tile, first_row() * width + gpu::lane() * columns);
    Real* start = pass.cell_step.to.values.data() + pass.cell_step.to.layout.offset(first);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (!tile.owned.contains(shifted(first, 1, r))) continue;
      *reinterpret_cast<Packet*>(start + r * pass.cell_step.to.layout.stride[1]) = patch.u[r];
    }
  }

  // Each thread asks for a cache line or so of a tile, while the one before is stepped.
  __device__ void prefetch(const Tile& tile) const {
    constexpr int per_row = 5;
    for (int n = static_cast<int>(threadIdx.x); n < height * per_row; n += threads) {
      const Count cell =
          offset_in(tile, n % per_row * (gpu::warp_size - 1) / (per_row - 1), n / per_row);
      gpu::prefetch(&pass.cell_step.from[cell]);
      gpu::prefetch(&pass.cell_step.medium.material[cell]);
      gpu::prefetch(&pass.open_sides[cell]);
    }
  }

  __device__ void operator()(Shared& shared) const {
    const auto teams = static_cast<int>(gridDim.x);
#pragma unroll 1
    for (int n = static_cast<int>(blockIdx.x); n < tile_count; n += teams) {
      const Tile tile = tile_number(n);
      const bool has_surface = touches_surface(tile);
      Patch patch;
      load(tile, patch);
      if (n + teams < tile_count) prefetch(tile_number(n + teams));
      if (__syncthreads_or(has_surface || pass.sources_vary)) {
        if (threadIdx.x == 0) shared.surface_count = 0;
        __syncthreads();
        if (has_surface) list_surface(tile, shared);
        take_steps<false>(tile, patch, shared);
      } else {
        take_steps<true>(tile, patch, shared);
      }
      store(tile, patch);
    }
  }

  static void launch(const MixedPass<Step>& pass) {
    const Box& cells = pass.cells;
    const Cell margin{round_up(pass.steps, int{columns}), pass.steps, 0};
    const int across = divide_up(cells.extent(0), width - 2 * margin[0]);
    const int count = across * divide_up(cells.extent(1), height - 2 * margin[1]);
    gpu::launch(
        "nijimi::diffusion::tiles", std::min(count, gpu::resident_teams<TileTeam>()),
        TileTeam{
            pass, {cells.lo[0] - margin[0], cells.lo[1] - margin[1], 0}, margin, across, count});
  }
};

inline constexpr std::size_t shared_bytes_for_tiles =
    std::max(sizeof(TileTeam<CellStep<double, 2, FieldConductances>, false>::Shared),
             sizeof(TileTeam<CellStep<float, 2, FieldConductances>, false>::Shared));

template <class Real, class Conductances, class Step = CellStep<Real, 2, Conductances>>
void blocked_pass(const MixedPass<CellStep<Real, 2, Conductances>>& pass) {
  pass.has_sources ? TileTeam<Step, true>::launch(pass) : TileTeam<Step, false>::launch(pass);
}

}  // namespace nijimi::diffusion
