#pragma once

// Kokkos as the rest of nijimi sees it. Every difference between its versions is in this file.

#include <Kokkos_Core.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/box.hpp"
#include "parallel/cpu_memory.hpp"

namespace nijimi {

using Execution = Kokkos::NIJIMI_BACKEND;
using Memory = Execution::memory_space;
using Device = Kokkos::Device<Execution, Memory>;

// Host memory that kernels can read and write, for messages.
#if NIJIMI_ON_HOST
using MessageMemory = Kokkos::HostSpace;
#else
using MessageMemory = Kokkos::SharedHostPinnedSpace;
#endif

// In the device's memory, with the first index contiguous.
template <class Values>
using View = Kokkos::View<Values, Kokkos::LayoutLeft, Device>;
template <class T>
using Array = View<T*>;
// A few values that the host and kernels take turns with.
template <class T>
using SharedArray = Kokkos::View<T*, Kokkos::LayoutLeft, MessageMemory>;

// For an MDRangePolicy over such Views: the order of its indices, and its tiles' first extent.
template <int Rank>
using XFastest = Kokkos::Rank<Rank, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
inline constexpr int tile_width = NIJIMI_ON_HOST ? 2048 : 64;

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

template <class T>
Array<T> uninitialised_array(const std::string& label, Count size) {
  Array<T> array(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), size);
  if (NIJIMI_ON_HOST) prefer_huge_pages(array.data(), size * sizeof(T));
  return array;
}

// From a vector, or anything else that has data() and size().
template <class T, class Values>
void copy_to_device(const Array<T>& array, const Values& values) {
  Kokkos::deep_copy(array, HostSpan<const T>(values.data(), values.size()));
}

template <class Values>
auto to_device(const std::string& label, const Values& values) {
  using T = std::remove_cvref_t<decltype(*values.data())>;
  auto array = uninitialised_array<T>(label, static_cast<Count>(values.size()));
  copy_to_device(array, values);
  return array;
}

template <class T>
auto to_host(const Array<T>& array) {
  using Value = std::remove_const_t<T>;
  std::vector<Value> values(array.size());
  Kokkos::deep_copy(HostSpan<Value>(values.data(), values.size()), array);
  return values;
}

// A Kokkos reducer for any type that starts empty and has join().
template <class Total>
class Joiner {
 public:
  using reducer = Joiner;
  using value_type = Total;
  using result_view_type = Kokkos::View<Total, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  explicit Joiner(Total& result) : result_(&result) {}

  KOKKOS_INLINE_FUNCTION void init(Total& total) const { total = Total{}; }
#if KOKKOS_VERSION < 30700
  void join(volatile Total& total, const volatile Total& part) const {
    const_cast<Total&>(total).join(const_cast<const Total&>(part));
  }
#else
  KOKKOS_INLINE_FUNCTION void join(Total& total, const Total& part) const { total.join(part); }
#endif
  KOKKOS_INLINE_FUNCTION Total& reference() const { return *result_; }
  result_view_type view() const { return result_view_type(result_); }
  KOKKOS_INLINE_FUNCTION bool references_scalar() const { return true; }

 private:
  Total* result_;
};

inline void initialise_kokkos(int threads, std::optional<int> device) {
#if KOKKOS_VERSION < 30700
  Kokkos::InitArguments settings;
  settings.num_threads = threads;
  settings.device_id = device.value_or(-1);
  settings.disable_warnings = true;
#else
  auto settings = Kokkos::InitializationSettings();
  settings.set_num_threads(threads).set_disable_warnings(true);
  if (device) settings.set_device_id(*device);
#endif
  Kokkos::initialize(settings);
}

// Before 3.7, the OpenMP back end is known only to the thread that started it, which must be the
// first to call this afterwards.
inline void share_kokkos_with_this_thread() {
#if KOKKOS_VERSION < 30700 && defined(KOKKOS_ENABLE_OPENMP)
  if (!Kokkos::is_initialized()) return;
  static auto* const started = Kokkos::Impl::t_openmp_instance;
  Kokkos::Impl::t_openmp_instance = started;
#endif
}

}  // namespace nijimi
