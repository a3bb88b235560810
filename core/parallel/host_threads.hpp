#pragma once

// Loops on the host's threads, whatever the back end. They are for set-up, which needs the standard
// library and may throw. They pass on the exception that a loop on one thread would have met first.

#include <functional>
#include <memory>

#include "base/box.hpp"
#include "parallel/cpu_memory.hpp"

namespace nijimi {

// What is worth sharing out at once, of work that the host cannot hold whole.
inline constexpr Count cells_for_all_threads = Count{1} << 22;

// Ends the idle threads that this one has started. The next loop starts new ones.
void release_host_threads();

// Calls task(n) for n below `count`.
void for_each_task_on_host(Count count, const std::function<void(Count)>& task);

// The same for bodies that are too light to be tasks.
template <class Body>
void for_each_on_host(Count count, const Body& body) {
  constexpr Count chunk = 64;
  for_each_task_on_host(divide_up(count, chunk), [&](Count task) {
    for (Count n = task * chunk; n < std::min((task + 1) * chunk, count); ++n) body(n);
  });
}

// Calls work(piece) for pieces that cover a box, and returns what it gives in the cells' order.
template <class Work>
auto map_pieces_on_host(const Box& box, const Work& work) {
  const std::vector<Box> pieces = slabs(box, Count{1} << 18);
  std::vector<decltype(work(box))> results(pieces.size());
  for_each_task_on_host(std::ssize(pieces), [&](Count n) { results[n] = work(pieces[n]); });
  return results;
}

template <class Work>
void for_each_piece_on_host(const Box& box, const Work& work) {
  const std::vector<Box> pieces = slabs(box, Count{1} << 18);
  for_each_task_on_host(std::ssize(pieces), [&](Count n) { work(pieces[n]); });
}

// An array whose pages are first touched by the threads that fill it. A vector's would all be
// touched by one, which takes longer than the filling.
template <class T>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(Count size) : size_(size), values_(new T[size]) {
    prefer_huge_pages(data(), size * sizeof(T));
  }
  HostArray(Count size, T value) : HostArray(size) {
    constexpr Count run = huge_page / sizeof(T);
    for_each_task_on_host(divide_up(size, run), [&](Count n) {
      std::fill_n(data() + n * run, std::min(run, size - n * run), value);
    });
  }

  Count size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return values_.get(); }
  const T* data() const { return values_.get(); }
  T& operator[](Count n) { return values_[n]; }
  const T& operator[](Count n) const { return values_[n]; }

 private:
  Count size_ = 0;
  std::unique_ptr<T[]> values_;  // NOLINT(modernize-avoid-c-arrays)
};

// What value_of(cell) gives, in the order of Box::position.
template <class T, class ValueOf>
HostArray<T> sample_on_host(const Box& box, const ValueOf& value_of) {
  HostArray<T> samples(box.count());
  for_each_piece_on_host(box, [&](const Box& piece) {
    T* next = &samples[box.position(piece.lo)];
    visit_cells(piece, [&](const Cell& cell) { *next++ = value_of(cell); });
  });
  return samples;
}

}  // namespace nijimi
