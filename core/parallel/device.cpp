#include "parallel/device.hpp"

#include "base/error.hpp"
#include "parallel/kokkos.hpp"

#if !NIJIMI_ON_HOST
#include <KokkosKernels_ExecSpaceUtils.hpp>
#endif

namespace nijimi {
namespace {

int host_threads = 1;

#if NIJIMI_ON_CUDA
std::optional<int> choose_gpu(int place_on_node) {
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status != cudaSuccess || gpus == 0) {
    throw InputError(std::string("this is a CUDA build, and it finds no usable GPU (") +
                     cudaGetErrorString(status) + "); the openmp preset builds for the CPU");
  }
  return place_on_node % gpus;
}
#else
// Left to itself, Kokkos goes by the rank's place on its node, as the launcher gives that.
std::optional<int> choose_gpu(int /*place_on_node*/) { return std::nullopt; }
#endif

}  // namespace

KokkosSession::KokkosSession(int threads, int place_on_node) {
  host_threads = threads;
  initialise_kokkos(runs_on_gpu() ? 1 : threads, choose_gpu(place_on_node));
  adopt_this_thread();
}

KokkosSession::~KokkosSession() { Kokkos::finalize(); }

void adopt_this_thread() { share_kokkos_with_this_thread(); }

std::string backend_name() { return Execution::name(); }

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

bool runs_on_gpu() { return NIJIMI_ON_HOST == 0; }
int thread_count() { return runs_on_gpu() ? 1 : Execution().concurrency(); }
int host_thread_count() { return runs_on_gpu() ? host_threads : thread_count(); }

#if NIJIMI_ON_CUDA
std::string gpu_name() { return Execution().cuda_device_prop().name; }

std::string gpu_driver() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string gpu_address() {
  std::array<char, 32> address{};
  cudaDeviceGetPCIBusId(address.data(), address.size(), Execution().cuda_device());
  return address.data();
}
#elif NIJIMI_ON_HOST
std::string gpu_name() { return ""; }
std::string gpu_driver() { return ""; }
std::string gpu_address() { return ""; }
#else
std::string gpu_name() { return backend_name() + " device"; }
std::string gpu_driver() { return backend_name(); }
std::string gpu_address() { return std::to_string(Kokkos::device_id()); }
#endif

double free_gpu_memory() {
  std::size_t free = 0;
#if !NIJIMI_ON_HOST
  std::size_t total = 0;
  KokkosKernels::Impl::kk_get_free_total_memory<Memory>(free, total);
#endif
  return static_cast<double>(free);
}

void fence() { Kokkos::fence(); }

ProfileRegion::ProfileRegion(const char* label)
    : is_watched_(Kokkos::Tools::profileLibraryLoaded()) {
  if (is_watched_) Kokkos::Profiling::pushRegion(label);
}

ProfileRegion::~ProfileRegion() {
  if (is_watched_) Kokkos::Profiling::popRegion();
}

}  // namespace nijimi
