#pragma once

// Teams of warps with more shared memory than Kokkos's TeamPolicy grants, on Kokkos's stream.
// A Team has `threads`, `per_multiprocessor`, a type `Shared`, and operator()(Shared&).

#include <cuda_pipeline.h>

#include <stdexcept>

#include "parallel/kokkos.hpp"

namespace nijimi::gpu {

inline constexpr int warp_size = 32;

// The 16 bytes that one thread moves with one instruction.
template <class Real>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(Real);
  Real values[size];
};

template <class Real>
__device__ Real from_west_lane(Real value) {
  return __shfl_up_sync(~0U, value, 1);
}
template <class Real>
__device__ Real from_east_lane(Real value) {
  return __shfl_down_sync(~0U, value, 1);
}

__device__ inline double warp_sum(double value) {
  for (int distance = 1; distance < warp_size; distance *= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ inline int lane() { return static_cast<int>(threadIdx.x % warp_size); }

// The shuffle shows the compiler that branches on this never split a warp.
__device__ inline int warp_index() {
  return __shfl_sync(~0U, static_cast<int>(threadIdx.x) / warp_size, 0);
}

// Chooses by value. A plain ?: may choose by address, which moves an array out of the registers.
template <class Real>
__device__ __forceinline__ Real select(bool condition, Real if_true, Real if_false) {
  return condition ? if_true : if_false;
}

// Asks for an address to be brought into the second-level cache.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class Team>
__global__ void __launch_bounds__(Team::threads, Team::per_multiprocessor)
    run_team(const __grid_constant__ Team team) {
  extern __shared__ Packet<double> shared[];
  team(*reinterpret_cast<typename Team::Shared*>(shared));
}

inline std::size_t shared_bytes_per_team() {
  return Execution().cuda_device_prop().sharedMemPerBlockOptin;
}

// How many teams the GPU runs at once; 0 if it has too little shared memory for one.
template <class Team>
int resident_teams() {
  static const int teams = [] {
    constexpr int bytes = sizeof(typename Team::Shared);
    if (bytes > shared_bytes_per_team()) return 0;
    check(cudaFuncSetAttribute(run_team<Team>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    int each = 0;
    check(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, run_team<Team>, Team::threads, bytes));
    return each * Execution().cuda_device_prop().multiProcessorCount;
  }();
  return teams;
}

// Shows Kokkos Tools a kernel that Kokkos does not launch.
template <class Launch>
void profiled(const char* label, const Launch& launch_kernel) {
  const bool is_watched = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t kernel = 0;
  if (is_watched) Kokkos::Tools::beginParallelFor(label, 0, &kernel);
  launch_kernel();
  check(cudaGetLastError());
  if (is_watched) Kokkos::Tools::endParallelFor(kernel);
}

template <class Team>
void launch(const char* label, Count teams, const Team& team) {
  profiled(label, [&] {
    run_team<<<teams, Team::threads, sizeof(typename Team::Shared), Execution().cuda_stream()>>>(
        team);
  });
}

}  // namespace nijimi::gpu
