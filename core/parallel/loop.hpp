#pragma once

// Parallel loops that hide the policy. Labels read nijimi::topic::step, for profilers.
//
// A function in a header that holds a KOKKOS_LAMBDA is `static`, unless its template arguments
// are particular to one source. nvcc keeps part of each lambda per source file, and crashes the
// program if the linker merges two files' copies of the function.

#include <limits>
#include <stdexcept>

#include "base/box.hpp"
#include "parallel/kokkos.hpp"
#include "parallel/subnormals.hpp"

namespace nijimi {

using Range = Kokkos::RangePolicy<Execution, Kokkos::IndexType<Count>>;

#if NIJIMI_ON_HOST
// Below this many light iterations, waking other threads costs more than it saves.
inline constexpr Count cells_per_task = 4096;
inline constexpr Count indices_per_task = 1024;

// Calls task(n) for n below `count`, each on one thread, with subnormals flushed.
template <class Schedule = Kokkos::Static, class Task>
void for_each_task(const char* label, Count count, const Task& task) {
  const auto flushed = [&](Count n) {
    const FlushSubnormals flush;
    task(n);
  };
  if (count == 0) return;
  if (count == 1) return flushed(0);
  using Policy =
      Kokkos::RangePolicy<Execution, Kokkos::IndexType<Count>, Kokkos::Schedule<Schedule>>;
  Kokkos::parallel_for(label, Policy(0, count).set_chunk_size(1), flushed);
}

// A box cut into tasks of whole rows, or of pieces of one long row.
class RowTasks {
 public:
  explicit RowTasks(const Box& box)
      : box_(box),
        rows_(Count{box.extent(1)} * box.extent(2)),
        rows_per_task_(std::max<Count>(1, cells_per_task / std::max(box.extent(0), 1))),
        pieces_(divide_up(box.extent(0), longest_piece)) {}

  Count count() const { return divide_up(rows_, rows_per_task_) * pieces_; }

  // Calls row(first i, end i, j, k).
  template <class Row>
  void visit(Count task, const Row& row) const {
    const int first = box_.lo[0] + static_cast<int>(task % pieces_) * longest_piece;
    const int end = std::min(first + longest_piece, box_.hi[0]);
    const Count first_row = task / pieces_ * rows_per_task_;
    Cell cell = box_.cell_at(first_row * box_.extent(0));
    for (Count n = first_row; n < std::min(first_row + rows_per_task_, rows_); ++n) {
      row(first, end, cell[1], cell[2]);
      if (++cell[1] == box_.hi[1]) cell = {cell[0], box_.lo[1], cell[2] + 1};
    }
  }

 private:
  static constexpr int longest_piece = 1 << 14;
  Box box_;
  Count rows_, rows_per_task_;
  int pieces_;
};

template <class Row>
void for_each_row(const char* label, const Box& box, const Row& row) {
  const RowTasks tasks(box);
  for_each_task(label, tasks.count(), [&](Count task) { tasks.visit(task, row); });
}
#endif

// For work that calls Kokkos itself: does it with subnormals flushed on every thread, as they are
// in the loops here.
template <class Work>
void with_subnormals_flushed(const Work& work) {
#if NIJIMI_ON_HOST
  static thread_local std::optional<FlushSubnormals> flush;
  const auto one_each = Range(0, Execution().concurrency()).set_chunk_size(1);
  Kokkos::parallel_for("nijimi::subnormals::flush", one_each,
                       [](Count /*thread*/) { flush.emplace(); });
  work();
  Kokkos::parallel_for("nijimi::subnormals::restore", one_each,
                       [](Count /*thread*/) { flush.reset(); });
#else
  work();
#endif
}

// Calls body(n) for n below `count`.
template <class Body>
void for_each_index(const char* label, Count count, const Body& body) {
#if NIJIMI_ON_HOST
  for_each_task(label, divide_up(count, indices_per_task), [&](Count task) {
    const Count end = std::min(count, (task + 1) * indices_per_task);
    for (Count n = task * indices_per_task; n < end; ++n) body(n);
  });
#else
  if (count > 0) Kokkos::parallel_for(label, Range(0, count), body);
#endif
}

// The same, where each call takes long and some take far longer than others.
template <class Body>
void for_each_costly_index(const char* label, Count count, const Body& body) {
#if NIJIMI_ON_HOST
  constexpr Count chunk = 16;
  for_each_task<Kokkos::Dynamic>(label, divide_up(count, chunk), [&](Count task) {
    for (Count n = task * chunk; n < std::min(count, (task + 1) * chunk); ++n) body(n);
  });
#else
  // The threads of a warp wait for each other, so few calls get a warp each.
  const Count spread = std::clamp<Count>((Count{1} << 18) / std::max<Count>(count, 1), 1, 32);
  for_each_index(
      label, count * spread, KOKKOS_LAMBDA(Count n) {
        if (n % spread == 0) body(n / spread);
      });
#endif
}

template <class T>
static void fill(const Array<T>& array, T value) {
  for_each_index(
      "nijimi::array::fill", std::ssize(array), KOKKOS_LAMBDA(Count n) { array(n) = value; });
}

// The threads that will use an entry touch it first, which places it in their own memory.
template <class T>
Array<T> zeroed_array(const std::string& label, Count size) {
  auto array = uninitialised_array<T>(label, size);
  fill(array, T{});
  return array;
}

template <int Rank>
using Tiled = Kokkos::MDRangePolicy<Execution, XFastest<Rank>, Kokkos::IndexType<int>>;

// Calls body(i, j, k) for each cell. No call may depend on another.
template <class Body>
void for_each_cell(const char* label, const Box& box, const Body& body) {
  if (box.empty()) return;
#if NIJIMI_ON_HOST
  // MDRangePolicy's host loops do not vectorise; rows do.
  for_each_row(label, box, [&](int first, int end, int j, int k) {
#pragma omp simd
    for (int i = first; i < end; ++i) body(i, j, k);
  });
#else
  const auto [lo, hi] = box;
  const int k = lo[2];
  const int tall = box.extent(1) == 1 ? 1 : 4;
  if (box.extent(2) == 1) {
    Kokkos::parallel_for(
        label, Tiled<2>({lo[0], lo[1]}, {hi[0], hi[1]}, {256 / tall, tall}),
        KOKKOS_LAMBDA(int i, int j) { body(i, j, k); });
  } else {
    Kokkos::parallel_for(
        label, Tiled<3>({lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]}, {tile_width, 4, 1}), body);
  }
#endif
}

// Joins what body(n, total) adds for each n below `count`, on this rank.
template <class Total, class Body>
Total reduce_indices(const char* label, Count count, const Body& body) {
  Total total{};
  if (count == 0) return total;
#if NIJIMI_ON_HOST
  if (count <= indices_per_task) {
    for (Count n = 0; n < count; ++n) body(n, total);
    return total;
  }
#endif
  Kokkos::parallel_reduce(label, Range(0, count), body, Joiner<Total>(total));
  return total;
}

// Joins what body(i, j, k, total) adds for each cell, on this rank.
template <class Total, class Body>
Total reduce_cells(const char* label, const Box& box, const Body& body) {
  if (box.empty()) return {};
#if NIJIMI_ON_HOST
  const RowTasks tasks(box);
  std::vector<Total> parts(tasks.count());
  for_each_task(label, tasks.count(), [&](Count task) {
    Total part{};
    tasks.visit(task, [&](int first, int end, int j, int k) {
      for (int i = first; i < end; ++i) body(i, j, k, part);
    });
    parts[task] = part;
  });
  // Joined in order, the total does not depend on the number of threads.
  Total total{};
  for (const Total& part : parts) total.join(part);
  return total;
#else
  // A thread takes a short column, to share the cost of finding its place. Kokkos gives each block
  // one stretch of the range, so only a column along z finds a stencil's planes in the cache.
  constexpr int tall = 8;
  const int axis = box.extent(2) >= tall ? 2 : 1;
  const int bottom = box.lo[axis];
  const int top = box.hi[axis];
  const Box columns = box.with_range(axis, 0, divide_up(top - bottom, tall));
  return reduce_indices<Total>(
      label, columns.count(), KOKKOS_LAMBDA(Count n, Total & total) {
        const Cell column = columns.cell_at(n);
        const int first = bottom + (axis == 1 ? column[1] : column[2]) * tall;
        for (int m = first; m < std::min(first + tall, top); ++m)
          body(column[0], axis == 1 ? m : column[1], axis == 2 ? m : column[2], total);
      });
#endif
}

// Replaces each count by the sum of those before it, and returns the sum of all.
template <class Integer>
static Integer counts_to_starts(const Array<Integer>& counts) {
  Count total = 0;
  Kokkos::parallel_scan(
      "nijimi::array::scan", Range(0, counts.size()),
      KOKKOS_LAMBDA(Count n, Count & before, bool is_last_pass) {
        const Integer own = counts(n);
        if (is_last_pass) counts(n) = static_cast<Integer>(before);
        before += own;
      },
      total);
  if (total > std::numeric_limits<Integer>::max())
    throw std::overflow_error("the job is too large for one rank");
  return static_cast<Integer>(total);
}

// Brings some entries of an array to the host. A negative index gives 0.
template <class T>
static std::vector<std::remove_const_t<T>> pick(const Array<T>& array,
                                                const std::vector<Count>& indices) {
  const auto places = to_device("nijimi::array::places", indices);
  const auto picked =
      uninitialised_array<std::remove_const_t<T>>("nijimi::array::picked", std::ssize(indices));
  for_each_index(
      "nijimi::array::pick", std::ssize(indices),
      KOKKOS_LAMBDA(Count n) { picked(n) = places(n) < 0 ? T{} : array(places(n)); });
  return to_host(picked);
}

template <class T>
static void put(const std::vector<T>& values, const std::vector<Count>& indices,
                const Array<T>& array) {
  const auto places = to_device("nijimi::array::places", indices);
  const auto given = to_device("nijimi::array::given", values);
  for_each_index(
      "nijimi::array::put", std::ssize(indices),
      KOKKOS_LAMBDA(Count n) { array(places(n)) = given(n); });
}

}  // namespace nijimi
