#pragma once

// The back end that runs the kernels, for code that does not see Kokkos.

#include <string>

namespace nijimi {

// Starts Kokkos, and stops it again. The ranks of a node take its GPUs in turn.
class KokkosSession {
 public:
  KokkosSession(int threads, int place_on_node);
  ~KokkosSession();
  KokkosSession(const KokkosSession&) = delete;
  KokkosSession& operator=(const KokkosSession&) = delete;
};

// Lets this thread run kernels, though another started Kokkos. Two may not at once.
void adopt_this_thread();

std::string backend_name();
std::string kokkos_version();
bool runs_on_gpu();
int thread_count();
int host_thread_count();  // for set-up, which the host does even beside a GPU

// These are empty, or 0, without a GPU.
std::string gpu_name();
std::string gpu_driver();
std::string gpu_address();  // tells apart the GPUs of a node
double free_gpu_memory();

// Waits for all work on the device.
void fence();

// Names a stretch of work for profilers that use Kokkos Tools.
class ProfileRegion {
 public:
  explicit ProfileRegion(const char* label);
  ~ProfileRegion();
  ProfileRegion(const ProfileRegion&) = delete;
  ProfileRegion& operator=(const ProfileRegion&) = delete;

 private:
  bool is_watched_;
};

}  // namespace nijimi
