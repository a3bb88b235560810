#pragma once

// nijimi as a library; see docs/library.md. The caller starts Kokkos first. Each call works within
// the calling process, and reports a fault by throwing a std::exception.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "nijimi/backend.hpp"
#include "nijimi/simulation.hpp"

namespace nijimi {

// Runs a case file and writes its outputs, which must not exist yet. Returns the numbers that
// `nijimi run` prints: TIME, STEPS, MIN, MAX, MASS, BALANCE, PROBE.name and so on.
std::map<std::string, double> run_case(const std::filesystem::path& file,
                                       const std::vector<std::string>& overrides = {});

// What lies beyond the edges of a View.
enum class Edges { insulated, zero };

namespace detail {
// The first of `cells` runs fastest.
void diffuse(double* values, int dimensions, const std::array<std::int64_t, 3>& cells, double alpha,
             std::int64_t steps, Edges edges);
}  // namespace detail

// Takes steps of  v = u + alpha (the sum over the neighbours of their value less u)  on a View of
// doubles with one, two or three dimensions. The values never leave the device.
template <class View>
void diffuse(const View& u, double alpha, std::int64_t steps, Edges edges = Edges::insulated) {
  constexpr int rank = View::traits::rank;
  constexpr bool is_left = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>;
  static_assert(rank >= 1 && rank <= 3 && std::is_same_v<typename View::value_type, double>);
  static_assert(is_left || std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>);
  static_assert(Kokkos::SpaceAccessibility<Backend, typename View::memory_space>::accessible,
                "the View must be in the memory of nijimi::Backend");
  if (!u.span_is_contiguous())
    throw std::invalid_argument("nijimi::diffuse needs a contiguous View");
  std::array<std::int64_t, 3> cells{1, 1, 1};
  for (int axis = 0; axis < rank; ++axis) cells[axis] = u.extent(is_left ? axis : rank - 1 - axis);
  detail::diffuse(u.data(), rank, cells, alpha, steps, edges);
}

}  // namespace nijimi
