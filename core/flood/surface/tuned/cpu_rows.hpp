#pragma once

// A stage on a CPU. A thread walks up a run of tiles, with a few rows of it in its cache. Each pass
// over a row is one SIMD loop, whose body is a lambda: GCC keeps a loop's own variables in memory.
// The few cells at shores and controls are then done again, one by one.

#include "flood/surface/tiles.hpp"
#include "parallel/columns.hpp"

namespace nijimi::flood {

inline constexpr int tiles_per_run = 8;

// What flows along x and y, which is the same for both stages of an order.
template <class Real, int Order>
class RowFlows {
 public:
  static constexpr int strip = SparseLayout::strip;
  static constexpr int longest = tiles_per_run * Tiles::width;

  // Indices count from the first cell of the run.
  template <class T>
  using Padded = PaddedRow<T, longest, strip>;
  template <class T>
  using Columns = nijimi::Columns<T, Real, longest, strip>;

  struct Row {
    Columns<Water<Real>> water;
    Padded<double> ground;
    Padded<std::int32_t> marks;
    Padded<Real> critical_fall;

    bool has_controls;
  };

  template <class Body>
  [[gnu::always_inline]] static void for_each(int first, int end, const Body& body) {
#pragma omp simd
    for (int n = first; n < end; ++n) body(n);
  }

  void start(const Terrain& terrain, const WaterArrays<Real>& water, const Box& box,
             const std::array<Real, 2>& fastest) {
    terrain_ = terrain;
    water_ = water;
    first_ = box.lo[0];
    length_ = box.extent(0);
    fastest_ = fastest;
    const int j = box.lo[1];
    for (int row = j - 2; row < j + 2; ++row) {
      load(row);

      if (row > j - 1) find_faces<1>(row - 1);
      if (row > j) find_flows<1>(row - 2);
    }
  }

  // For each row in turn.
  void move_to(int j) {
    load(j + 2);

    find_faces<1>(j + 1);
    find_flows<1>(j);

    find_faces<0>(j);
    find_flows<0>(j);
  }

  const Row& row(int j) const { return rows_[wrap(j, 3)]; }

  // What is known along an axis: of each cell, and of the face after it.
  struct Along {
    Columns<Reconstruction<Real>> faces;
    Columns<FaceFlow<Real>> flows;
  };

  template <int Axis>
  Along& along(int j) {
    return along_[Axis == 0 ? 2 : j & 1];
  }

 private:
  // As wide as a Real, so that a loop takes one register of each.
  using Flag = std::conditional_t<sizeof(Real) == 8, std::int64_t, std::int32_t>;

  template <int Axis>
  static Water<Real> water_in(const Row& row, int n) {
    return Axis == 0 ? row.water[n] : row.water[n].turned();
  }

  template <int Axis>
  [[gnu::always_inline]] static Change<Real> change_after(const Row& own, const Row& next, int n) {
    const int m = n + 1 - Axis;
    return change_between(water_in<Axis>(own, n), water_in<Axis>(next, m),
                          static_cast<Real>(next.ground[m] - own.ground[n]));
  }

  // The cells of the run, and along x one more at each end. It takes whole registers, so that every
  // store is aligned and no loop needs a scalar tail.
  template <int Axis, class Body>
  [[gnu::always_inline]] void for_run(const Body& body) const {
    constexpr int lanes = 32 / sizeof(Real);
    for_each(Axis == 0 ? -lanes : 0, round_up(length_ + 1 - Axis, lanes), body);
  }

  [[gnu::noinline]] void load(int j) {
    Row& row = rows_[wrap(j, 3)];
    const Terrain terrain = terrain_;
    const WaterArrays<Real> water = water_;
    for (int first = -strip; first < round_up(length_, strip) + strip; first += strip) {
      const Count origin = terrain.layout.offset(first_ + first, j) - first;
      for_each(0, strip, [&](int within) NIJIMI_INLINE_LAMBDA {
        const int n = first + within;
        row.water.set(n, water[origin + n]);
        row.ground[n] = terrain.ground[origin + n];
        row.marks[n] = terrain.marks[origin + n];
        row.critical_fall[n] =
            terrain.marks_of(origin + n).critical_fall(static_cast<float>(water.depth[origin + n]));
      });
    }
    std::int32_t marks = 0;
    for (int n = -strip / 2; n < round_up(length_, strip) + strip / 2; ++n) marks |= row.marks[n];
    row.has_controls = Marks{marks}.controls() != 0;
  }

  template <int Axis>
  [[gnu::noinline]] void find_faces(int j) {
    const Row& last = row(j - Axis);
    const Row& own = row(j);
    const Row& next = row(j + Axis);
    auto& faces = along<Axis>(j).faces;
    const auto find = [&](int n, auto may_have_edge,
                          const Surroundings<Real>& around) NIJIMI_INLINE_LAMBDA {
      Change<Real> before = change_after<Axis>(last, own, n - 1 + Axis);
      Change<Real> after = change_after<Axis>(own, next, n);
      faces.set(n,
                reconstruct<Order, may_have_edge>(water_in<Axis>(own, n), before, after, around));
      is_shore_[n] = is_at_shore(own.water[n].depth, before, after) ? 1 : 0;
    };
    for_run<Axis>([&](int n) NIJIMI_INLINE_LAMBDA {
      find(n, std::false_type{}, {false, false, 0, 0, own.critical_fall[n]});
    });
    Flag has_edge = own.has_controls ? 1 : 0;
    for (int n = Axis - 1; n <= length_ - Axis; ++n) has_edge |= is_shore_[n];
    for (int n = Axis - 1; has_edge != 0 && n <= length_ - Axis; ++n) {
      const Marks marks{own.marks[n]};
      if (marks.controls() != 0 || is_shore_[n] != 0)
        find(n, std::true_type{}, marks.along(Axis, own.water[n].depth));
    }
  }

  template <int Axis>
  [[gnu::noinline]] void find_flows(int j) {
    Along& here = along<Axis>(j);
    const Along& next = along<Axis>(j + 1);
    const Row& own = row(j);
    const Row& beyond = row(j + Axis);
    const Real fastest = fastest_[Axis];
    // In one loop, each face would wait too long for its own divisions to overlap the next.
    for_run<Axis>([&](int n) NIJIMI_INLINE_LAMBDA {
      FaceState<Real> before = here.faces[n].after;
      FaceState<Real> after = next.faces[n + 1 - Axis].before;
      steps_.set(n, step_between(before.water, after.water,
                                 rise_at_face(before, after, change_after<Axis>(own, beyond, n))));
    });
    for_run<Axis>([&](int n) NIJIMI_INLINE_LAMBDA { lifted_.set(n, lift_onto_step(steps_[n])); });
    for_run<Axis>([&](int n)
                      NIJIMI_INLINE_LAMBDA { fans_.set(n, wave_fan(steps_[n], lifted_[n])); });
    for_run<Axis>([&](int n) NIJIMI_INLINE_LAMBDA {
      here.flows.set(
          n, face_flow<Order>(steps_[n], lifted_[n], fans_[n], here.faces[n].after.water.across,
                              next.faces[n + 1 - Axis].before.water.across, fastest));
    });
  }

  Terrain terrain_{};
  WaterArrays<Real> water_{};
  int first_ = 0;
  int length_ = 0;
  std::array<Real, 2> fastest_{};
  std::array<Row, 3> rows_{};
  Padded<Flag> is_shore_{};
  Columns<Step<Real>> steps_{};
  Columns<OnStep<Real>> lifted_{};
  Columns<WaveFan<Real>> fans_{};
  std::array<Along, 3> along_{};  // y for even rows and for odd ones, and x
};

template <class Real, StageKind Kind>
class CpuRows {
 public:
  // Of tiles that lie side by side.
  void step(const Stage<Real, Kind>& stage, const Tiles& tiles, Count first_tile, int count) {
    const Box box = tiles.cells(first_tile).joined(tiles.cells(first_tile + count - 1));
    const int length = box.extent(0);
    const SparseLayout& layout = stage.terrain.layout;
    std::fill_n(fastest_.begin(), length, 0.0F);
    std::fill_n(soaked_.begin(), length, 0.0);
    std::fill_n(manning_.begin(), length, stage.terrain.uniform_manning);
    for (int n = 0; n < length; ++n) weather_.set(n, stage.weather_at(0));
    flows_.start(stage.terrain, stage.from, box, stage.fastest_outflow);
    for (int j = box.lo[1]; j < box.hi[1]; ++j) {
      flows_.move_to(j);

      // Stored strips that follow each other lie end to end in memory.
      for (int first = 0, end = 0; first < length; first = end + Flows::strip) {
        for (end = first; end < length && layout.stores(box.lo[0] + end, j);) end += Flows::strip;
        if (end > first)
          finish(stage, box.lo[0], j, first, std::min(end, length),
                 layout.offset(box.lo[0] + first, j) - first);
      }
    }
    for (int tile = 0; tile < count; ++tile) {
      StageTotals total;
      for (int n = tile * Tiles::width; n < std::min((tile + 1) * Tiles::width, length); ++n)
        total.join({fastest_[n], soaked_[n]});
      tiles.add<Kind>(first_tile + tile, total);
    }
  }

 private:
  using Flows = RowFlows<Real, order_of(Kind)>;

  // The stage is a copy, so that no store can change it.
  [[gnu::noinline]] void finish(Stage<Real, Kind> stage, int first_i, int j, int first, int end,
                                Count origin) {
    const auto& row = flows_.row(j);
    const auto& x = flows_.template along<0>(j);
    const auto& y = flows_.template along<1>(j);
    const auto& below = flows_.template along<1>(j - 1);
    Flows::for_each(first, end, [&](int n) NIJIMI_INLINE_LAMBDA {
      gains_.set(n,
                 stage.joined(less_flow(gain_from(x.flows[n - 1], x.faces[n].push), x.flows[n]),
                              less_flow(gain_from(below.flows[n], y.faces[n].push), y.flows[n])));
    });
    for (int n = first; row.has_controls && n < end; ++n) {
      if (Marks{row.marks[n]}.controls() != 0)
        gains_.set(n, stage.with_controls(gains_[n], origin + n));
    }
    for (int n = first; !stage.weather.is_uniform() && n < end; ++n)
      weather_.set(n, stage.weather_at(origin + n));

    const float* const manning =
        stage.terrain.manning != nullptr ? stage.terrain.manning + origin : manning_.data();
    Flows::for_each(first, end, [&](int n) NIJIMI_INLINE_LAMBDA {
      CellWeather<Real> weather = weather_[n];
      weather.rain = row.ground[n] < wall_height ? weather.rain : 0;
      unresisted_.set(n, stage.unresisted(dither_at(stage.dither, first_i + n, j), row.water[n],
                                          gains_[n], weather, stage.record_of(origin + n, 0)));
    });
    Flows::for_each(first, end, [&](int n) NIJIMI_INLINE_LAMBDA {
      resistances_[n] = stage.resistance(unresisted_[n], manning[n]);
    });
    Flows::for_each(first, end, [&](int n) NIJIMI_INLINE_LAMBDA {
      CellRecord<Real> record = stage.record_of(origin + n, 0);
      CellOutcome<Real> outcome =
          stage.settle(origin + n, unresisted_[n], resistances_[n], weather_[n]);
      stage.update_maps(origin + n, outcome, record, stage.flood_record_of(origin + n));
      fastest_[n] = greater(fastest_[n], outcome.wave);
      soaked_[n] += soaked_now_[n] = outcome.soaked;
    });
    for (int n = first; n < end; ++n) stage.weather.soak(origin + n, soaked_now_[n]);
  }

  Flows flows_;
  typename Flows::template Columns<Gain<Real>> gains_{};
  typename Flows::template Columns<CellWeather<Real>> weather_{};
  std::array<float, Flows::longest> fastest_{}, manning_{};
  typename Flows::template Columns<Unresisted<Real>> unresisted_{};
  std::array<Real, Flows::longest> resistances_{}, soaked_now_{};
  std::array<double, Flows::longest> soaked_{};
};

template <class Real, StageKind Kind>
void run_tuned(const Stage<Real, Kind>& stage, const Tiles& tiles) {
  const int per_band = tiles.places.extent(0);
  const Box pieces = tiles.places.with_range(0, 0, divide_up(per_band, tiles_per_run));
  const auto step_piece = [&](Count piece) {
    static thread_local const auto rows = std::make_unique<CpuRows<Real, Kind>>();
    const Cell place = pieces.cell_at(piece);
    const Count band = Count{place[1]} * per_band;
    const Count last = band + std::min((place[0] + 1) * tiles_per_run, per_band);
    for (Count first = band + place[0] * tiles_per_run, end = 0; first < last; first = end + 1) {
      for (end = first; end < last && tiles.is_awake(end);) ++end;
      if (end > first) rows->step(stage, tiles, first, static_cast<int>(end - first));
    }
  };
  const bool is_small = tiles.block.count() < 1024;
  for_each_task<Kokkos::Dynamic>(
      "nijimi::flood::surface", is_small ? 1 : pieces.count(), [&](Count task) {
        for (Count piece = task; piece < (is_small ? pieces.count() : task + 1); ++piece)
          step_piece(piece);
      });
}

}  // namespace nijimi::flood
