// The lines that several commands print.

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "base/version.hpp"
#include "build_record.hpp"
#include "commands.hpp"
#include "parallel/device.hpp"
#include "parallel/simd_width.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::app {
namespace {

// The rest of the first line that starts with `key`, after its separator.
std::string setting_in(const char* path, std::string_view key, char separator) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    std::erase(line, '"');
    return std::string(trimmed(std::string_view(line).substr(line.find(separator) + 1)));
  }
  return "unknown";
}

std::string cpu_name() { return setting_in("/proc/cpuinfo", "model name", ':'); }
std::string device_name() { return runs_on_gpu() ? gpu_name() : cpu_name(); }

}  // namespace

Report describe_method(const Communicator& ranks, bool is_tuned, bool is_single) {
  return {{"METHOD", is_tuned ? "tuned" : "reference"},
          {"PRECISION", is_single ? "single" : "double"},
          {"BACKEND", backend_name()},
          {"DEVICE", device_name()},
          {"RANKS", std::to_string(ranks.count())}};
}

Report describe_machine(const Communicator& ranks) {
  utsname system{};
  uname(&system);
  return {{"VERSION", version},
          {"BACKEND", backend_name()},
          {"DEVICE", device_name()},
          {"THREADS", std::to_string(thread_count())},
          {"RANKS", std::to_string(ranks.count())},
          {"CPU", cpu_name()},
          {"SIMD_BITS", std::to_string(8 * register_bytes())},
          {"GPU", runs_on_gpu() ? gpu_name() : "none"},
          {"DRIVER", runs_on_gpu() ? gpu_driver() : "none"},
          {"OS", fmt::format("{}, {} {}", setting_in("/etc/os-release", "PRETTY_NAME", '='),
                             system.sysname, system.release)},
          {"COMPILER", build_record::compiler},
          {"FLAGS", build_record::flags},
          {"KOKKOS", kokkos_version()},
          {"MPI", mpi_library()}};
}

void append(Report& report, const Report& more) {
  report.insert(report.end(), more.begin(), more.end());
}

void tell(const Communicator& ranks, const std::string& message) {
  if (ranks.is_first()) fmt::print(stderr, "nijimi: {}\n", message);
}

}  // namespace nijimi::app
