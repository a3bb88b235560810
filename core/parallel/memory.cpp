#include "parallel/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace nijimi {
namespace {

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

}  // namespace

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
  std::array<double, 6> pages{};
  std::ifstream usage("/proc/self/statm");
  for (double& count : pages) usage >> count;
  const auto left = [](auto resource, double used_pages) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return std::max(static_cast<double>(limit.rlim_cur) - used_pages * page_bytes(), 0.0);
  };
  return std::min(left(RLIMIT_AS, pages.front()), left(RLIMIT_DATA, pages.back()));
}

}  // namespace nijimi
