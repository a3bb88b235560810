#pragma once

// Two steps per pass through many materials in 3-D, on NVIDIA GPUs. A team streams along z through
// a tile of the x-y plane. It finds each plane's coefficients once for both steps: the second takes
// five sides of a cell at once, and the sixth when the next plane has had its first step.

#include <bit>

#include "diffusion/tuned/mixed_gpu_walls.hpp"
#include "parallel/bands.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::diffusion {

template <class Step, bool HasSources>
struct MixedPlaneTeam {
  using Real = typename Step::Real;

  static constexpr int warps = HasSources ? 6 : 16;  // as many as the registers allow
  static constexpr int threads = warps * gpu::warp_size;
  static constexpr int per_multiprocessor = HasSources ? 2 : 1;
  static constexpr int rows = 2, columns = 2;  // per thread
  static constexpr int width = columns * gpu::warp_size;
  static constexpr int height = rows * warps;
  // The rows beyond the tile are loaded too, so the first step spoils none of its own. Along x, a
  // margin of two would do, but tiles would share sectors of memory.
  static constexpr int x_margin = 4, y_margin = 1;
  static constexpr int owned_width = width - 2 * x_margin;
  static constexpr int owned_height = height - 2 * y_margin;
  static constexpr int planes_ahead = 6;  // how early planes are asked for
  static constexpr unsigned inboxes = planes_ahead + 2;
  static_assert(std::has_single_bit(inboxes), "planes below 0 take their turn too");

  struct alignas(columns * sizeof(Real)) Pair {
    Real values[columns];
  };
  struct Patch {
    Pair row[rows];
  };
  struct Shared {
    Pair loaded[inboxes][height + 2][gpu::warp_size];
    std::uint32_t materials[inboxes][height + 2][gpu::warp_size];  // the word that holds each pair
    Pair first_rows[2][threads];                                   // after the first step
    Pair last_rows[2][threads];
  };

  // What one thread does. Its rows are numbered from −1, which is to the south of its patch.
  struct Task {
    int first_plane, end_plane;  // that its team owns
    int end_needed;
    Count offset;              // of its patch in plane 0
    int row_starts[rows + 2];  // from there
    unsigned at_walls;         // for each side, a bit for each cell that would use the ghost there
    unsigned owned_rows;       // a bit for each

    __device__ int row_start(int r) const { return row_starts[r + 1]; }
  };

  // Of those rows in one plane.
  struct Materials {
    unsigned pairs[rows + 2];

    __device__ unsigned at(int r, int c) const { return pairs[r + 1] >> (8 * c) & 255U; }
  };

  struct Coefficients {
    Real x[rows][columns + 1];
    Real y[rows + 1][columns];
    Patch below, above;
    Patch rate;
    Patch sources[2];  // by step
  };

  // The last plane, whose second step lacks only its gain from above.
  struct Unfinished {
    Patch u, gain;
  };

  MixedPass<Step> pass;
  int tiles_across;
  Bands bands{};

  // Beyond what is stored, other cells stand in: nothing flows across a wall, and a halo is deep
  // enough.
  __device__ Task own_task() const {
    const Bands::Piece piece = bands.piece(static_cast<int>(blockIdx.x));
    const Layout& layout = pass.cell_step.from.layout;
    const Box tile{{0, 0, piece.first}, {owned_width, owned_height, piece.end}};
    const Box owned = tile.moved(pass.cells.lo)
                          .moved({piece.column % tiles_across * owned_width,
                                  piece.column / tiles_across * owned_height, 0})
                          .clipped(pass.cells);
    const int i = owned.lo[0] - x_margin + gpu::lane() * columns;
    const int j = owned.lo[1] - y_margin + gpu::warp_index() * rows;
    const auto stored_row = [&](int r) {
      return std::clamp(j + r, layout.stored.lo[1], layout.stored.hi[1] - 1);
    };
    Task task{owned.lo[2], owned.hi[2], std::min(owned.hi[2] + 2, layout.stored.hi[2]),
              layout.offset(i < layout.stored.hi[0] ? i : owned.lo[0], stored_row(0), 0)};
#pragma unroll
    for (int r = -1; r <= rows; ++r)
      task.row_starts[r + 1] = (stored_row(r) - stored_row(0)) * static_cast<int>(layout.stride[1]);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      task.owned_rows |= (owned.contains({i, j + r, owned.lo[2]}) ? 1U : 0U) << r;
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        const bool is_inside = pass.domain.spans(0, i + c) && pass.domain.spans(1, j + r);
        const unsigned walls = open_walls_at(pass, {i + c, j + r, pass.domain.hi[2]});
        const unsigned sides = walls != 0 ? 1U << (4 * (__ffs(walls) - 1)) : 0x11'0000U;
        task.at_walls |= (is_inside ? sides : 0) << (r * columns + c);
      }
    }
    return task;
  }

  __device__ Count offset_in(const Task& task, int k) const {
    return task.offset + k * pass.cell_step.from.layout.stride[2];
  }

  // This thread's entry for a row of plane k.
  template <class Inboxes>
  static __device__ auto& entry(Inboxes& all, int k, int r) {
    const int row = static_cast<int>(threadIdx.x) / gpu::warp_size * rows + r + 1;
    return all[static_cast<unsigned>(k) % inboxes][row][gpu::lane()];
  }
  static __device__ Pair& loaded(Shared& shared, int k, int r) {
    return entry(shared.loaded, k, r);
  }

  __device__ __forceinline__ void ask_for(const Task& task, int k, Shared& shared) const {
    const Real* first = pass.cell_step.from.values.data() + offset_in(task, k);
    const std::uint8_t* word =
        pass.cell_step.medium.material.values.data() + (offset_in(task, k) & ~3);
    const int warp = gpu::warp_index();
#pragma unroll
    for (int r = -1; r <= rows; ++r) {
      if (k >= task.end_needed || (r < 0 && warp > 0) || (r == rows && warp < warps - 1)) continue;
      __pipeline_memcpy_async(&loaded(shared, k, r), first + task.row_start(r), sizeof(Pair));
      __pipeline_memcpy_async(&entry(shared.materials, k, r), word + task.row_start(r), 4);
    }
    __pipeline_commit();
  }

  static __device__ __forceinline__ Patch take(int k, Shared& shared) {
    return {{loaded(shared, k, 0), loaded(shared, k, 1)}};
  }

  static __device__ __forceinline__ Materials materials_in(const Task& task, int k,
                                                           Shared& shared) {
    Materials materials;
#pragma unroll
    for (int r = -1; r <= rows; ++r)
      materials.pairs[r + 1] = entry(shared.materials, k, r) >> (task.offset % 4 != 0 ? 16 : 0);
    return materials;
  }

  // Not 0 if the materials of a row differ between plane k and the next.
  static __device__ __forceinline__ unsigned changes(int k, int r, Shared& shared) {
    return entry(shared.materials, k, r) ^ entry(shared.materials, k + 1, r);
  }

  // A patch of what value_of(row, column) gives.
  template <class ValueOf>
  static __device__ __forceinline__ Patch each(const ValueOf& value_of) {
    return {{{{value_of(0, 0), value_of(0, 1)}}, {{value_of(1, 0), value_of(1, 1)}}}};
  }

  __device__ __forceinline__ Patch z_faces(const Materials& lower, const Materials& upper) const {
    return each([&](int r, int c) {
      return pass.cell_step.medium.between_materials(lower.at(r, c), upper.at(r, c), 2);
    });
  }

  // Of plane k.
  __device__ __forceinline__ Coefficients coefficients_of(const Task& task, int k,
                                                          const Patch& below,
                                                          Shared& shared) const {
    const auto& medium = pass.cell_step.medium;
    const Materials own = materials_in(task, k, shared);
    Coefficients given{.below = below, .above = z_faces(own, materials_in(task, k + 1, shared))};
    given.rate = each([&](int r, int c) { return pass.cell_step.rates(own.at(r, c)); });
#pragma unroll
    for (int step = 0; step < (HasSources ? 2 : 0); ++step) {
      given.sources[step] = each([&](int r, int c) {
        return pass.source(step, offset_in(task, k) + task.row_start(r) + c, own.at(r, c));
      });
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const unsigned west = gpu::from_west_lane(own.at(r, 1));
      const unsigned east = gpu::from_east_lane(own.at(r, 0));
      given.x[r][0] = medium.between_materials(west, own.at(r, 0), 0);
      given.x[r][1] = medium.between_materials(own.at(r, 0), own.at(r, 1), 0);
      given.x[r][2] = medium.between_materials(own.at(r, 1), east, 0);
    }
#pragma unroll
    for (int r = 0; r <= rows; ++r) {
      for (int c = 0; c < columns; ++c)
        given.y[r][c] = medium.between_materials(own.at(r - 1, c), own.at(r, c), 1);
    }
    return given;
  }

  // What the cells gain in a step, from their sources and across their first `Sides` sides.
  template <int Sides>
  static __device__ __forceinline__ Patch gains(const Coefficients& given, int step,
                                                const Patch& centre, Pair south, Pair north,
                                                const Patch& below, const Patch& above) {
    return each([&](int r, int c) {
      const Real* u = centre.row[r].values;
      return net_gain<3, Sides>(Neighbourhood<Real>{u[c], c == 0 ? gpu::from_west_lane(u[1]) : u[0],
                                                    c == 0 ? u[1] : gpu::from_east_lane(u[0]),
                                                    (r == 0 ? south : centre.row[0]).values[c],
                                                    (r == 0 ? centre.row[1] : north).values[c],
                                                    below.row[r].values[c], above.row[r].values[c]},
                                {given.x[r][c], given.x[r][c + 1], given.y[r][c], given.y[r + 1][c],
                                 given.below.row[r].values[c], given.above.row[r].values[c]},
                                given.sources[step].row[r].values[c]);
    });
  }

  // Completes the first step of the cells at open walls; see mixed_gpu_walls.hpp.
  __device__ __forceinline__ void add_walls(const Task& task, int k, Patch& next,
                                            Shared& shared) const {
    constexpr unsigned all = 15;
    const unsigned z_side = pass.is_open[4] && k == pass.domain.lo[2]       ? all << 16U
                            : pass.is_open[5] && k == pass.domain.hi[2] - 1 ? all << 20U
                                                                            : 0;
    const unsigned users = task.at_walls & (0xFFFFU | z_side);
    if (users == 0) return;
    const unsigned owned_rows = task.first_plane <= k && k < task.end_plane ? task.owned_rows : 0;
    Real* first = pass.cell_step.to.values.data() + offset_in(task, k);
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      const unsigned cells = users >> (4 * side) & all;
      if (cells == 0) continue;
      const Cell step = across({}, side);
#pragma unroll
      for (int n = 0; n < rows * columns; ++n) {
        const int r = n / columns;
        const int c = n % columns;
        if ((cells >> n & 1U) == 0) continue;
        Real& value = next.row[r].values[c];
        value += (loaded(shared, k + step[2], r + step[1]).values + c)[step[0]];
        // An east ghost may be stored with its pair.
        if (side == 1 && c == 0) next.row[r].values[1] = value;
        if ((owned_rows >> r & 1U) != 0)
          first[task.row_start(r) + c + pass.cell_step.to.layout.step(side)] = value;
      }
    }
  }

  __device__ __forceinline__ void finish(const Task& task, int k, const Unfinished& last,
                                         const Patch& rate, const Patch& conductance,
                                         const Patch& above) const {
    const Patch result = each([&](int r, int c) {
      const Real u = last.u.row[r].values[c];
      const Real gain = add_gain(5, conductance.row[r].values[c], u, above.row[r].values[c],
                                 last.gain.row[r].values[c]);
      return pass.steps == 1 ? u : Step::warmed(u, rate.row[r].values[c], gain);
    });
    Real* first = pass.cell_step.to.values.data() + offset_in(task, k);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (k >= task.first_plane && (task.owned_rows >> r & 1U) != 0)
        *reinterpret_cast<Pair*>(first + task.row_start(r)) = result.row[r];
    }
  }

  __device__ void operator()(Shared& shared) const {
    const Task task = own_task();
    const int first = std::max(task.first_plane - 1, pass.domain.lo[2]);
    const int end = std::min(task.end_plane + 1, pass.domain.hi[2]);
    const unsigned thread = threadIdx.x;
    for (int n = -1; n < planes_ahead; ++n) ask_for(task, first + n, shared);
    __pipeline_wait_prior(planes_ahead - 1);
    __syncthreads();
    Patch below = take(first - 1, shared);
    Patch centre = take(first, shared);
    Coefficients given{
        .above = z_faces(materials_in(task, first - 1, shared), materials_in(task, first, shared))};
    Unfinished last{};
    unsigned changed = 1;  // in its own rows, from the plane below to this one
#pragma unroll 1
    for (int k = first; k < end; ++k) {
      ask_for(task, k + planes_ahead, shared);
      __pipeline_wait_prior(planes_ahead - 1);
      // Most planes of a real part have the coefficients of the one below.
      const Patch last_rate = given.rate;
      const unsigned will_change = changes(k, 0, shared) | changes(k, 1, shared);
      changed |= changes(k - 1, -1, shared) | changes(k - 1, rows, shared);
      given.below = given.above;
      if (__any_sync(~0U, changed | will_change) != 0 ||
          (HasSources && pass.cell_step.sources.by_cell.exists()))
        given = coefficients_of(task, k, given.below, shared);
      changed = will_change;
      const Patch above = take(k + 1, shared);
      const Patch gain =
          gains<6>(given, 0, centre, loaded(shared, k, -1), loaded(shared, k, rows), below, above);
      Patch next = each([&](int r, int c) {
        return Step::warmed(centre.row[r].values[c], given.rate.row[r].values[c],
                            gain.row[r].values[c]);
      });
      add_walls(task, k, next, shared);
      shared.first_rows[k & 1][thread] = next.row[0];
      shared.last_rows[k & 1][thread] = next.row[rows - 1];
      finish(task, k - 1, last, last_rate, given.below, next);
      __syncthreads();
      const Pair south = shared.last_rows[k & 1][(thread + threads - gpu::warp_size) % threads];
      const Pair north = shared.first_rows[k & 1][(thread + gpu::warp_size) % threads];
      last = {next, gains<5>(given, 1, next, south, north, last.u, next)};
      below = centre;
      centre = above;
    }
    if (end == task.end_plane) finish(task, end - 1, last, given.rate, given.above, last.u);
  }

  static void launch(const MixedPass<Step>& pass) {
    MixedPlaneTeam team{pass, divide_up(pass.cells.extent(0), int{owned_width})};
    team.bands = Bands::plan(
        {.other_columns = team.tiles_across * divide_up(pass.cells.extent(1), int{owned_height}),
         .length = pass.cells.extent(2),
         .run_up = 4},
        gpu::resident_teams<MixedPlaneTeam>());
    gpu::launch("nijimi::diffusion::mixed_planes", team.bands.count(), team);
  }
};

inline constexpr std::size_t shared_bytes_for_planes =
    sizeof(MixedPlaneTeam<CellStep<double, 3, PairConductances<double>>, false>::Shared);

template <class Real, class Conductances, class Step = CellStep<Real, 3, Conductances>>
void blocked_pass(const MixedPass<CellStep<Real, 3, Conductances>>& pass) {
  if (!pass.has_first_rises) WallTeam<Step>::launch(pass, 0);
  pass.has_sources ? MixedPlaneTeam<Step, true>::launch(pass)
                   : MixedPlaneTeam<Step, false>::launch(pass);
  if (pass.steps == 2) WallTeam<Step>::launch(pass, 1);
}

}  // namespace nijimi::diffusion
