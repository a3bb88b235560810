// Ryutaro Himeno's benchmark: Jacobi sweeps of a 19-point Poisson stencil with stored coefficients,
// in single precision. Its i, j, k run from the slowest axis to the fastest.

#include "base/sum.hpp"
#include "bench/yardsticks.hpp"
#include "parallel/loop.hpp"

namespace nijimi::bench {
namespace {

enum Coefficient { a0, a1, a2, a3, b0, b1, b2, c0, c1, c2, wrk1, bnd, coefficient_count };

struct Sweep {
  Count di, dj;
  Count spacing;  // from one coefficient array to the next
  Array<float> coefficients, p, next;

  // Returns r².
  KOKKOS_FORCEINLINE_FUNCTION float operator()(Count n) const {
    const float* at = &p(n);
    const auto c = [&](Coefficient which) { return coefficients(which * spacing + n); };
    const auto cross = [&](Count m, Count l) {
      return at[m + l] - at[m - l] - at[l - m] + at[-m - l];
    };
    const float s = c(a0) * at[di] + c(a1) * at[dj] + c(a2) * at[1] + c(b0) * cross(di, dj) +
                    c(b1) * cross(dj, 1) + c(b2) * cross(di, 1) + c(c0) * at[-di] +
                    c(c1) * at[-dj] + c(c2) * at[-1] + c(wrk1);
    const float r = (s * c(a3) - *at) * c(bnd);
    next(n) = *at + 0.8F * r;
    return r * r;
  }
};

// Each item is a short run along the fastest axis on a CPU, and a short column on a GPU.
double iterate(const Sweep& sweep, int size) {
  const int length = 2 * size;
#if NIJIMI_ON_HOST
  return reduce_cells<Moments>("nijimi::bench::himeno", {{0, 1, 1}, {1, size - 1, size - 1}},
                               [&](int, int j, int i, Moments& gosa) {
                                 double sum = 0;
#pragma omp simd reduction(+ : sum)
                                 for (int k = 1; k < length - 1; ++k)
                                   sum += sweep(i * sweep.di + j * sweep.dj + k);
                                 gosa.sum += sum;
                               })
      .sum;
#else
  return reduce_cells<Moments>(
             "nijimi::bench::himeno", {{0, 1, 1}, {length, size - 1, size - 1}},
             KOKKOS_LAMBDA(int k, int j, int i, Moments& gosa) {
               if (k > 0 && k < length - 1) gosa.sum += sweep(i * sweep.di + j * sweep.dj + k);
             })
      .sum;
#endif
}

}  // namespace

Himeno time_himeno(int size, int repeats) {
  const Count dj = Count{2} * size;
  const Count points = dj * size * size;
  // Arrays that are a power of two apart would collide in the cache.
  const Count spacing = points + 1056;
  require_memory(4.0 * (coefficient_count + 2) * static_cast<double>(spacing),
                 "Himeno's benchmark at this size");
  const Sweep start{
      dj * size,
      dj,
      spacing,
      uninitialised_array<float>("nijimi::bench::coefficients", coefficient_count * spacing),
      uninitialised_array<float>("nijimi::bench::p", points),
      uninitialised_array<float>("nijimi::bench::p", points)};
  for_each_index(
      "nijimi::bench::himeno_start", points, KOKKOS_LAMBDA(Count n) {
        const Count i = n / start.di;
        start.p(n) = start.next(n) =
            static_cast<float>(i * i) / static_cast<float>((size - 1) * (size - 1));
        for (int which = 0; which < coefficient_count; ++which) {
          const bool is_zero = which == b0 || which == b1 || which == b2 || which == wrk1;
          start.coefficients(which * spacing + n) = which == a3 ? 1.0F / 6 : is_zero ? 0.0F : 1.0F;
        }
      });

  Sweep sweep = start;
  double gosa = 0;
  const auto three_iterations = [&] {
    for (int n = 0; n < 3; ++n) {
      gosa = iterate(sweep, size);
      std::swap(sweep.p, sweep.next);
    }
  };
  three_iterations();
  Himeno result{{}, gosa};
  result.iteration = time_repeats(repeats, three_iterations);
  result.iteration.seconds /= 3;
  return result;
}

}  // namespace nijimi::bench
