#pragma once

// A tridiagonal system in each column of a box, solved by Thomas's algorithm with nothing but the
// system's own inputs and outputs in main memory. Columns run along the box's second axis.
//
// There is an unknown on the bottom face of each cell, and the top of the last one has 0.
// A System has a type Real, a count `kept`, and two calls:
//   element(i, level, j), which gives a ColumnElement;
//   finish(i, level, j, kept, bottom, top), with the solution, after all of a column's elements.

#include "parallel/device.hpp"
#include "parallel/fused_loop.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi {

// What a cell adds to the equation of one of its faces.
template <class Real>
struct FaceTerms {
  Real diagonal;
  Real coupling;  // to the cell's other face
  Real right_side;
};

template <class Real, int Kept>
struct ColumnElement {
  FaceTerms<Real> bottom, top;
  std::array<Real, Kept> kept;
};

// A face's unknown is value − ratio × that of the face above.
template <class Real>
struct Eliminated {
  Real ratio, value;

  NIJIMI_INLINE Eliminated next(Real lower, Real diagonal, Real upper, Real right_side) const {
    const Real per_pivot = reciprocal(std::fma(-lower, ratio, diagonal));
    return {upper * per_pivot, std::fma(-lower, value, right_side) * per_pivot};
  }
  NIJIMI_INLINE Real solution(Real above) const { return std::fma(-ratio, above, value); }
};

// So many fit a GPU's shared memory.
inline constexpr int most_column_levels = 1000;

#if NIJIMI_ON_CUDA
namespace gpu {

inline constexpr int column_threads = 256;

// A team takes blockDim.x columns. All its threads assemble and finish them, a run of levels each,
// and one thread to a column solves in between, while other teams keep the memory busy.
template <class System>
__global__ void __launch_bounds__(column_threads, 3)
    run_columns(const Box box, const __grid_constant__ System system) {
  using Real = typename System::Real;
  extern __shared__ Packet<double> shared[];
  const int levels = box.hi[1];
  const int width = static_cast<int>(blockDim.x);
  const int size = levels * width;
  Real* const lower = reinterpret_cast<Real*>(shared) + threadIdx.x;
  Real* const diagonal = lower + size;
  Real* const upper = diagonal + size;
  Real* const right = upper + size;
  Real* const kept = right + size;

  const auto across = static_cast<unsigned>(divide_up(box.extent(0), width));
  const int i = box.lo[0] + static_cast<int>(blockIdx.x % across * width + threadIdx.x);
  const int j = box.lo[2] + static_cast<int>(blockIdx.x / across);
  const int run = divide_up(levels, static_cast<int>(blockDim.y));
  const int first = static_cast<int>(threadIdx.y) * run;
  const int end = i < box.hi[0] ? min(first + run, levels) : 0;

  FaceTerms<Real> below{};
  for (int level = first; level < end; ++level) {
    const auto element = system.element(i, level, j);
    const int n = level * width;
    lower[n] = below.coupling;
    diagonal[n] = below.diagonal + element.bottom.diagonal;
    upper[n] = element.bottom.coupling;
    right[n] = below.right_side + element.bottom.right_side;
#pragma unroll
    for (int part = 0; part < System::kept; ++part) kept[part * size + n] = element.kept[part];
    below = element.top;
  }
  __syncthreads();
  if (first < end && end < levels) {
    lower[end * width] = below.coupling;
    diagonal[end * width] += below.diagonal;
    right[end * width] += below.right_side;
  }
  __syncthreads();

  if (first == 0 && end > 0) {
    // Each level is fetched a turn early, to keep the wait out of the chain of divisions.
    Eliminated<Real> row{};
    std::array<Real, 4> next{lower[0], diagonal[0], upper[0], right[0]};
    for (int n = 0; n < size; n += width) {
      const std::array<Real, 4> now = next;
      const int ahead = min(n + width, size - width);
      next = {lower[ahead], diagonal[ahead], upper[ahead], right[ahead]};
      row = row.next(now[0], now[1], now[2], now[3]);
      upper[n] = row.ratio;
      right[n] = row.value;
    }
    Real above = 0;
    for (int n = size - width; n >= 0; n -= width) {
      const Eliminated<Real> now = row;
      const int ahead = max(n - width, 0);
      row = {upper[ahead], right[ahead]};
      right[n] = above = now.solution(above);
    }
  }
  __syncthreads();

  for (int level = first; level < end; ++level) {
    const int n = level * width;
    std::array<Real, System::kept> own;
#pragma unroll
    for (int part = 0; part < System::kept; ++part) own[part] = kept[part * size + n];
    system.finish(i, level, j, own, right[n], level + 1 < levels ? right[n + width] : Real{0});
  }
}

}  // namespace gpu

template <class System>
void solve_columns(const char* label, const Box& box, const System& system) {
  if (box.empty()) return;
  using Real = typename System::Real;
  static const std::size_t room = [] {
    const std::size_t bytes = gpu::shared_bytes_per_team();
    gpu::check(cudaFuncSetAttribute(gpu::run_columns<System>,
                                    cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    return bytes;
  }();
  const std::size_t column_bytes = (4 + System::kept) * box.hi[1] * sizeof(Real);
  // A cache line wide, if three teams then fit a multiprocessor and there are enough for all.
  int width = 128 / sizeof(Real);
  const auto teams = [&] { return Count{divide_up(box.extent(0), width)} * box.extent(2); };
  while (width > 4 && (3 * width * column_bytes > room || teams() < 128)) width /= 2;
  while (width * column_bytes > room) width /= 2;
  gpu::profiled(label, [&] {
    gpu::run_columns<<<teams(), dim3(width, gpu::column_threads / width), width * column_bytes,
                       Execution().cuda_stream()>>>(box, system);
  });
}

#else

// Some columns side by side, which a thread sweeps up and down with one in each SIMD lane.
template <class System>
class ColumnStrip {
 public:
  static constexpr int widest = 128;

  static void solve(const Box& strip, const System& system) {
    static thread_local std::vector<Level> levels;
    levels.resize(strip.hi[1] + 2);
    levels.front() = levels.back() = {};
    Carried carried{};
    for (int level = 0; level < strip.hi[1]; ++level)
      eliminate(system, strip, level, &levels[level + 1], carried);
    for (int level = strip.hi[1] - 1; level >= 0; --level)
      substitute(system, strip, level, &levels[level + 1]);
  }

 private:
  using Real = typename System::Real;
  // The spare line keeps rows from colliding in the cache.
  using Row = std::array<Real, widest + 64 / sizeof(Real)>;
  struct alignas(64) Level {
    Row ratio, value;
    std::array<Row, System::kept> kept;
  };
  struct alignas(64) Carried {
    Row diagonal, coupling, right_side;
  };

  [[gnu::noinline]] static void eliminate(const System& given, const Box strip, int level,
                                          Level* own, Carried& below) {
    const System system = given;
    const auto one = [&](int n) NIJIMI_INLINE_LAMBDA {
      const auto element = system.element(strip.lo[0] + n, level, strip.lo[2]);
      const auto row = Eliminated<Real>{own[-1].ratio[n], own[-1].value[n]}.next(
          below.coupling[n], below.diagonal[n] + element.bottom.diagonal, element.bottom.coupling,
          below.right_side[n] + element.bottom.right_side);
      own->ratio[n] = row.ratio;
      own->value[n] = row.value;
#pragma GCC unroll 8
      for (int part = 0; part < System::kept; ++part) own->kept[part][n] = element.kept[part];
      below.diagonal[n] = element.top.diagonal;
      below.coupling[n] = element.top.coupling;
      below.right_side[n] = element.top.right_side;
    };
    const int width = strip.extent(0);
#pragma omp simd
    for (int n = 0; n < width; ++n) one(n);
  }

  [[gnu::noinline]] static void substitute(const System& given, const Box strip, int level,
                                           Level* own) {
    const System system = given;
    const auto one = [&](int n) NIJIMI_INLINE_LAMBDA {
      const Real top = own[1].value[n];
      const Real bottom = Eliminated<Real>{own->ratio[n], own->value[n]}.solution(top);
      own->value[n] = bottom;
      std::array<Real, System::kept> kept;
#pragma GCC unroll 8
      for (int part = 0; part < System::kept; ++part) kept[part] = own->kept[part][n];
      system.finish(strip.lo[0] + n, level, strip.lo[2], kept, bottom, top);
    };
    const int width = strip.extent(0);
#pragma omp simd
    for (int n = 0; n < width; ++n) one(n);
  }
};

template <class System>
void solve_columns(const char* label, const Box& box, const System& system) {
  if (box.empty()) return;
  constexpr int line = 16;
  const int pieces = round_up(divide_up(box.extent(0), ColumnStrip<System>::widest),
                              divide_up(thread_count(), box.extent(2)));
  const int width = round_up(divide_up(box.extent(0), pieces), line);
  const int across = divide_up(box.extent(0), width);
  for_each_task(label, Count{across} * box.extent(2), [&](Count task) {
    const int first = box.lo[0] + static_cast<int>(task % across) * width;
    const int j = box.lo[2] + static_cast<int>(task / across);
    ColumnStrip<System>::solve(
        box.with_range(0, first, std::min(first + width, box.hi[0])).with_range(2, j, j + 1),
        system);
  });
}
#endif

}  // namespace nijimi
