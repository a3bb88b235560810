#include "commands.hpp"
#include "parallel/ranks.hpp"
#include "parallel/runtime.hpp"

namespace nijimi::app {

Action info_command(CLI::App& /*command*/) {
  return [] {
    const Runtime runtime;
    Report report = describe_machine();
    if (runs_on_gpu() && ranks::count() > 1) {
      report.emplace_back("HALOS",
                          ranks::can_send_device_memory() ? "from GPU to GPU" : "through the host");
    }
    for (int rank = 0; rank < ranks::count(); ++rank)
      report.emplace_back("RANK." + std::to_string(rank), describe(seats()[rank]));
    for (const std::string& warning : sharing_warnings(seats())) tell("warning: " + warning);
    return Outcome{report};
  };
}

}  // namespace nijimi::app
