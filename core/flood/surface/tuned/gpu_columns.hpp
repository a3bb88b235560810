#pragma once

// A stage on an NVIDIA GPU. A warp walks up a tile, a lane to each column. Along y a lane carries
// what it has found in its registers, and along x it gets that from the lanes beside it.

#include "flood/surface/tiles.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::flood {

// A walk along a line of cells that finds each change, reconstruction and flow once.
template <class Real>
struct Sweep {
  Change<Real> change;    // from the cell that is waiting to the next one
  FaceState<Real> after;  // of the waiting cell
  Gain<Real> gain;        // of the waiting cell, but for its last face

  // Moves on to the next cell, given its water and the change beyond it. Returns the whole gain of
  // the one that was waiting.
  template <int Order>
  NIJIMI_INLINE Gain<Real> move_on(const Water<Real>& water, const Change<Real>& beyond,
                                   const Surroundings<Real>& around, Real fastest) {
    const Reconstruction<Real> faces = reconstruct<Order>(water, change, beyond, around);
    const FaceFlow<Real> flow = flow_between<Order>(after, faces.before, change, fastest);
    const Gain<Real> whole = less_flow(gain, flow);
    *this = {beyond, faces.after, gain_from(flow, faces.push)};
    return whole;
  }
};

template <class Real, StageKind Kind>
struct GpuColumns {
  static constexpr int order = order_of(Kind);
  static constexpr int warps = 4;
  static constexpr int threads = warps * gpu::warp_size;
  static constexpr int per_multiprocessor =
      sizeof(Real) == sizeof(float) ? (order == 1 ? 7 : 6) : 4;
  struct Shared {};

  Stage<Real, Kind> stage;
  Tiles tiles;

  struct Site {
    unsigned cell;  // 32 bits make each address one instruction
    Water<Real> water;
    double ground;
    Marks marks;
  };

  __device__ __forceinline__ Site load(unsigned cell) const {
    return {
        cell,
        {__ldg(stage.from.depth + cell), __ldg(stage.from.u + cell), __ldg(stage.from.v + cell)},
        __ldg(stage.terrain.ground + cell),
        {__ldg(stage.terrain.marks + cell)}};
  }

  static __device__ __forceinline__ Change<Real> change_along_y(const Site& site,
                                                                const Site& next) {
    return change_between(site.water.turned(), next.water.turned(),
                          static_cast<Real>(next.ground - site.ground));
  }

  __device__ __forceinline__ Gain<Real> gain_along_x(const Site& site) const {
    const auto east = [](auto value) { return gpu::from_east_lane(value); };
    const auto west = [](auto value) { return gpu::from_west_lane(value); };
    const auto if_second = [&](Real value) { return order == 2 ? west(value) : 0; };
    const Water<Real>& water = site.water;
    const Water<Real> next{east(water.depth), east(water.along), east(water.across)};
    const Change<Real> after =
        change_between(water, next, static_cast<Real>(east(site.ground) - site.ground));
    const Change<Real> before{west(after.slope), west(after.step), if_second(after.level),
                              if_second(after.along), if_second(after.across)};
    const Reconstruction<Real> faces =
        reconstruct<order>(water, before, after, site.marks.along(0, water.depth));

    const Water<Real>& own = faces.before.water;
    const FaceState<Real> beyond{{east(own.depth), order == 2 ? east(own.along) : next.along,
                                  order == 2 ? east(own.across) : next.across},
                                 east(faces.before.lift)};
    const FaceFlow<Real> out =
        flow_between<order>(faces.after, beyond, after, stage.fastest_outflow[0]);
    const FaceFlow<Real> in{west(out.volume), 0, west(out.momentum_to_after),
                            west(out.momentum_across)};
    return less_flow(gain_from(in, faces.push), out);
  }

  __device__ void operator()(Shared& /*none*/) const {
    const int tile = static_cast<int>(blockIdx.x) * warps + gpu::warp_index();
    if (tile >= tiles.places.count() || !tiles.is_awake(tile)) return;
    const SparseLayout& layout = stage.terrain.layout;
    const int band = tile / tiles.places.hi[0];
    const int first_row = layout.block.lo[1] + band * tiles.height;
    const int rows = min(tiles.height, layout.block.hi[1] - first_row);
    const int column = gpu::lane() - SparseLayout::halo;
    const int i =
        min(layout.block.lo[0] + (tile - band * tiles.places.hi[0]) * Tiles::width + column,
            layout.covered.hi[0] - 1);
    const bool is_own = column >= 0 && column < Tiles::width && i < layout.block.hi[0];

    // The strips are looked up a row before they are read, and read a row before they are used.
    const int* strip = layout.strips + layout.place_of(i, first_row - SparseLayout::halo);
    const int within = layout.within_strip(i);
    int rows_to_look_up = rows + 2 * SparseLayout::halo - 1;
    int next_strip = __ldg(strip);
    const auto load_next = [&] {
      const Site site = load(static_cast<unsigned>(next_strip) * SparseLayout::strip + within);
      if (rows_to_look_up-- > 0) next_strip = __ldg(strip += layout.strips_per_row);
      return site;
    };
    Site site = load_next();
    Site ahead = load_next();
    Site beyond = load_next();
    Sweep<Real> sweep{change_along_y(site, ahead), {}, {}};
    const auto move_on = [&] {
      return sweep.template move_on<order>(ahead.water.turned(), change_along_y(ahead, beyond),
                                           ahead.marks.along(1, ahead.water.depth),
                                           stage.fastest_outflow[1]);
    };
#pragma unroll
    for (int row = 0; row < SparseLayout::halo; ++row) {
      if (row > 0) beyond = load_next();
      move_on();
      site = ahead;
      ahead = beyond;
    }

    const bool is_uniform = stage.weather.is_uniform();
    CellWeather<Real> weather = stage.weather_at(site.cell);
    const std::uint32_t first_dither = dither_at(stage.dither, i, first_row);
    float fastest = 0;
    double soaked = 0;
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      // Warps that keep in step share their cache lines.
      __syncthreads();
      beyond = load_next();
      const CellRecord<Real> record =
          stage.record_of(site.cell, stage.terrain.manning_of(site.cell));
      // Most cells that end a step flooded begin it so, and most others need not be read.
      const bool was_flooded = site.water.depth >= stage.arrival_depth;
      FloodRecord<Real> flood{};
      if (was_flooded) flood = stage.flood_record_of(site.cell);
      const Gain<Real> x = gain_along_x(site);
      const Gain<Real> y = move_on();
      if (is_own && site.ground < wall_height) {
        Gain<Real> gain = stage.joined(x, y);
        if (site.marks.controls() != 0 || !is_uniform) {
          weather = stage.weather_at(site.cell);
          if (site.marks.controls() != 0) gain = stage.with_controls(gain, site.cell);
        }
        const CellOutcome<Real> outcome = stage.advance(site.cell, dither_at(first_dither, 0, row),
                                                        site.water, gain, weather, record);
        if (!was_flooded && outcome.depth >= stage.arrival_depth)
          flood = stage.flood_record_of(site.cell);
        stage.update_maps(site.cell, outcome, record, flood);
        fastest = greater(fastest, outcome.wave);
        if (weather.capacity > 0) [[unlikely]] {
          stage.weather.soak(site.cell, outcome.soaked);
          soaked += outcome.soaked;
        }
      }
      site = ahead;
      ahead = beyond;
    }

    StageTotals total{fastest, soaked};
    for (int lanes = gpu::warp_size / 2; lanes > 0; lanes /= 2) {
      total.join({__shfl_xor_sync(~0U, total.fastest_wave, lanes),
                  __shfl_xor_sync(~0U, total.soaked, lanes)});
    }
    if (gpu::lane() == 0) tiles.template add<Kind>(tile, total);
  }
};

template <class Real, StageKind Kind>
void run_tuned(const Stage<Real, Kind>& stage, const Tiles& tiles) {
  using Team = GpuColumns<Real, Kind>;
  gpu::launch("nijimi::flood::surface", divide_up<Count>(tiles.places.count(), Team::warps),
              Team{stage, tiles});
}

}  // namespace nijimi::flood
