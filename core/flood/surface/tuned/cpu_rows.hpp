#pragma once

// A stage on a CPU. A thread walks up a run of tiles, with a few rows of it in its cache. Each pass
// over a row is one SIMD loop, whose body is a lambda: GCC keeps a loop's own variables in memory.
// The few cells with controls are then done again, one by one.

#include <cstring>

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
    std::array<Padded<Real>, 2> bank;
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
      if (row > j - 2) find_changes<1>(row - 1);
      if (row > j - 1) find_faces<1>(row - 1);
      if (row > j) find_flows<1>(row - 2);
    }
  }

  // For each row in turn.
  void move_to(int j) {
    load(j + 2);
    find_changes<1>(j + 1);
    find_faces<1>(j + 1);
    find_flows<1>(j);
    find_changes<0>(j);
    find_faces<0>(j);
    find_flows<0>(j);
  }

  const Row& row(int j) const { return rows_[wrap(j, 3)]; }

  // What is known along an axis: of each cell, and of the face after it.
  struct Along {
    Columns<Change<Real>> changes;
    Columns<Reconstruction<Real>> faces;
    Columns<FaceFlow<Real>> flows;
  };

  template <int Axis>
  Along& along(int j) {
    return along_[Axis == 0 ? 2 : j & 1];
  }

 private:
  template <int Axis>
  static Water<Real> water_in(const Row& row, int n) {
    return Axis == 0 ? row.water[n] : row.water[n].turned();
  }

  // The cells of the run, and along x so many more before and after it. It takes whole registers,
  // so that no loop needs a scalar tail.
  template <int Axis, class Body>
  [[gnu::always_inline]] void for_run(int before, int after, const Body& body) const {
    const int first = Axis == 0 ? -before : 0;
    for_each(first,
             first + round_up<int>(length_ + (Axis == 0 ? before + after : 0), 32 / sizeof(Real)),
             body);
  }

  void load(int j) {
    Row& row = rows_[wrap(j, 3)];
    for (int n = -strip; n < round_up(length_, strip) + strip; n += strip) {
      const Count cell = terrain_.layout.offset(first_ + n, j);
      std::memcpy(&row.water.rows[0][n], water_.depth + cell, strip * sizeof(Real));
      std::memcpy(&row.water.rows[1][n], water_.u + cell, strip * sizeof(Real));
      std::memcpy(&row.water.rows[2][n], water_.v + cell, strip * sizeof(Real));
      std::memcpy(&row.ground[n], terrain_.ground + cell, strip * sizeof(double));
      std::memcpy(&row.marks[n], terrain_.marks + cell, strip * sizeof(Marks));
    }
    int controls = 0;
    for (int n = -strip / 2; n < round_up(length_, strip) + strip / 2; ++n) {
      const Marks marks{row.marks[n]};
      controls |= marks.controls();
      row.bank[0][n] = static_cast<Real>(marks.bank(0));
      row.bank[1][n] = static_cast<Real>(marks.bank(1));
    }
    row.has_controls = controls != 0;
  }

  template <int Axis>
  [[gnu::noinline]] void find_changes(int j) {
    const Row& own = row(j);
    const Row& next = row(j + Axis);
    auto& changes = along<Axis>(j).changes;
    for_run<Axis>(2, 1, [&](int n) NIJIMI_INLINE_LAMBDA {
      const int m = n + 1 - Axis;
      changes.set(n, change_between(water_in<Axis>(own, n), water_in<Axis>(next, m),
                                    static_cast<Real>(next.ground[m] - own.ground[n])));
    });
  }

  template <int Axis>
  [[gnu::noinline]] void find_faces(int j) {
    const Row& own = row(j);
    const Along& last = along<Axis>(j - 1);
    Along& here = along<Axis>(j);
    const auto find = [&](int n, bool is_controlled_before,
                          bool is_controlled_after) NIJIMI_INLINE_LAMBDA {
      here.faces.set(
          n, reconstruct<Order>(water_in<Axis>(own, n), last.changes[n - 1 + Axis], here.changes[n],
                                Surroundings<Real>{is_controlled_before, is_controlled_after,
                                                   own.bank[Axis][n], own.bank[1 - Axis][n]}));
    };
    for_run<Axis>(1, 1, [&](int n) NIJIMI_INLINE_LAMBDA { find(n, false, false); });
    for (int n = Axis - 1; own.has_controls && n <= length_ - Axis; ++n) {
      const Surroundings<int> around = Marks{own.marks[n]}.along(Axis);
      if (around.is_controlled_before || around.is_controlled_after)
        find(n, around.is_controlled_before, around.is_controlled_after);
    }
  }

  template <int Axis>
  [[gnu::noinline]] void find_flows(int j) {
    Along& here = along<Axis>(j);
    const Along& next = along<Axis>(j + 1);
    const Real fastest = fastest_[Axis];
    const auto step_at = [&](int n) NIJIMI_INLINE_LAMBDA {
      FaceState<Real> before = here.faces[n].after;
      FaceState<Real> after = next.faces[n + 1 - Axis].before;
      return step_between(before.water, after.water, rise_at_face(before, after, here.changes[n]));
    };
    // In one loop, each face would wait too long for its own divisions to overlap the next.
    for_run<Axis>(1, 0,
                  [&](int n) NIJIMI_INLINE_LAMBDA { lifted_.set(n, lift_onto_step(step_at(n))); });
    for_run<Axis>(1, 0, [&](int n) NIJIMI_INLINE_LAMBDA {
      here.flows.set(n, face_flow<Order>(step_at(n), lifted_[n], here.faces[n].after.water.across,
                                         next.faces[n + 1 - Axis].before.water.across, fastest));
    });
  }

  Terrain terrain_{};
  WaterArrays<Real> water_{};
  int first_ = 0;
  int length_ = 0;
  std::array<Real, 2> fastest_{};
  std::array<Row, 3> rows_{};
  Columns<OnStep<Real>> lifted_{};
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
    std::fill_n(soaked_.begin(), length, Real{0});
    std::fill_n(manning_.begin(), length, stage.terrain.uniform_manning);
    for (int n = 0; n < length; ++n) weather_.set(n, stage.weather_at(0));
    flows_.start(stage.terrain, stage.from, box, stage.fastest_outflow);
    for (int j = box.lo[1]; j < box.hi[1]; ++j) {
      flows_.move_to(j);
      prefetch(stage, box.lo[0], length, j);
      // Stored strips that follow each other lie end to end in memory.
      for (int first = 0, end = 0; first < length; first = end + Flows::strip) {
        for (end = first; end < length && layout.stores(box.lo[0] + end, j);) end += Flows::strip;
        if (end > first)
          finish(stage, j, first, std::min(end, length),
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

  // Short runs of many fields are too much for the processor to foresee.
  static void prefetch(const Stage<Real, Kind>& stage, int first, int length, int j) {
    const Terrain& terrain = stage.terrain;
    for (int i = first; i < first + length; i += Flows::strip) {
      const auto fetch = [&](int row, const auto*... fields) {
        const Count cell =
            terrain.layout.offset(i, std::min(row, terrain.layout.covered.hi[1] - 1));
        (__builtin_prefetch(fields + cell, 0, 2), ...);
        (__builtin_prefetch(fields + cell + Flows::strip / 2, 0, 2), ...);
      };
      fetch(j + 3, stage.from.depth, stage.from.u, stage.from.v, terrain.ground, terrain.marks);
      fetch(j + 1, stage.to.depth, stage.to.u, stage.to.v);
      if (Kind != StageKind::predictor)
        fetch(j + 1, stage.maps.max_depth, stage.maps.max_speed, stage.maps.hazard,
              stage.maps.arrival);
    }
  }

  // The stage is a copy, so that no store can change it.
  [[gnu::noinline]] void finish(Stage<Real, Kind> stage, int j, int first, int end, Count origin) {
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
      CellRecord<Real> record = stage.record_of(origin + n, manning[n]);
      CellOutcome<Real> outcome =
          stage.advance(origin + n, row.water[n], gains_[n], weather, record);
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
  std::array<Real, Flows::longest> soaked_{}, soaked_now_{};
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
