#pragma once

#include <filesystem>

namespace nijimi {

struct MemoryUse {
  double now;
  double peak;
};

// What this process has resident.
MemoryUse host_memory_use();

// The node's memory, or the least limit of this process's cgroup and those above it.
// The kernel's files are looked for under `root`.
double shared_memory_limit(const std::filesystem::path& root = "/");

// What this process's limits on its address space and its data leave.
double own_memory_limit();

// What this process may still take, if so many share the machine.
double host_memory_left(int sharers);

}  // namespace nijimi
