#include "parallel/host_memory.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace nijimi {
namespace {

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

// Those of the address space, the resident set, and so on to the data.
std::array<double, 6> pages_in_use() {
  std::array<double, 6> pages{};
  std::ifstream usage("/proc/self/statm");
  for (double& count : pages) usage >> count;
  return pages;
}

}  // namespace

MemoryUse host_memory_use() {
  malloc_trim(0);
  // getrusage would count the peak of the program that started this one.
  std::ifstream status("/proc/self/status");
  double peak_kib = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> peak_kib;
  return {pages_in_use()[1] * page_bytes(), peak_kib * 1024};
}

double shared_memory_limit(const std::filesystem::path& root) {
  double least = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is number:controllers:path. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      std::ifstream file(root / "sys/fs/cgroup" / controllers / group /
                         (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) least = std::min(least, limit);
      if (group.empty()) break;
    }
  }
  return least;
}

double own_memory_limit() {
  const auto pages = pages_in_use();
  const auto left = [](auto resource, double used_pages) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return std::max(static_cast<double>(limit.rlim_cur) - used_pages * page_bytes(), 0.0);
  };
  return std::min(left(RLIMIT_AS, pages.front()), left(RLIMIT_DATA, pages.back()));
}

double host_memory_left(int sharers) {
  return std::min(shared_memory_limit() / sharers - host_memory_use().now, own_memory_limit());
}

}  // namespace nijimi
