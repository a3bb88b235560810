#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "base/error.hpp"
#include "base/version.hpp"
#include "commands.hpp"
#include "io/hdf5.hpp"
#include "ranks/communicator.hpp"
#include "run/signals.hpp"

namespace nijimi::app {
namespace {

constexpr int bad_input = 1;
constexpr int failed = 2;

constexpr const char* examples = R"(Examples:
  nijimi 2048 2048 500 --save final.npy
  nijimi example plate
  nijimi run plate.toml
  nijimi run plate.toml --set time.end=3600 --set output.every=60 --force
  nijimi plot plate.h5 warming.gif
  nijimi effective scan.tif --conductivity 0=0.026,255=12
  nijimi compare cpu.npy gpu.npy
Exit status: 0 done, 1 bad input, 2 a failed check, solve or comparison.)";

int dispatch(const Communicator& ranks, int count, char** arguments) {
  CLI::App program(
      "Diffusion, heat, floods and the atmosphere on structured grids.\nWith no command, the "
      "built-in problem.",
      "nijimi");
  program.footer(examples);
  program.set_version_flag("--version", fmt::format("nijimi {}", version));
  program.require_subcommand(0, 1);
#ifdef NIJIMI_HAS_DIFFUSION
  Action action = builtin_command(program);
#else
  Action action;
  program.require_subcommand(1);
#endif
  const auto add = [&](const char* name, const char* summary, Action (*declare)(CLI::App&)) {
    CLI::App* command = program.add_subcommand(name, summary);
    command->callback([&action, &program, name, own = declare(*command)] {
      for (const CLI::Option* option : program.get_options()) {
        if (option->count() > 0)
          throw InputError(fmt::format("{} cannot come before {}", option->get_name(), name));
      }
      action = own;
    });
  };
  add("run", "Solve a case file", run_command);
#ifdef NIJIMI_HAS_DIFFUSION
  add("effective", "The effective conductivity of a labelled image", effective_command);
#endif
  add("plot", "Draw a picture of a result", plot_command);
  add("example", "Copy an example into this folder", example_command);
  add("compare", "Compare two fields, result files or logs", compare_command);
  add("bench", "Measure speed", bench_command);
  add("info", "Show what this build runs on", info_command);

  try {
    program.parse(count, arguments);
  } catch (const CLI::Success& request) {
    return ranks.is_first() ? program.exit(request) : 0;
  }
  const Outcome outcome = action(ranks);
  if (ranks.is_first()) {
    for (const auto& [key, value] : outcome.report) fmt::print("{}={}\n", key, value);
    if (std::fflush(stdout) != 0) throw InputError("cannot write the results to standard output");
    if (!outcome.summary.empty() && isatty(STDERR_FILENO) != 0)
      fmt::print(stderr, "\n{}", outcome.summary);
  }
  return outcome.has_passed ? 0 : failed;
}

int dispatch_or_fail(const MpiSession& session, int count, char** arguments) {
  const auto fail = [&](int status, const char* message) {
    session.fail(status, [&] { std::fprintf(stderr, "nijimi: %s\n", message); });
    return status;
  };
  try {
    return dispatch(session.world(), count, arguments);
  } catch (const Interrupted& stop) {
    return fail(stop.status, stop.what());
  } catch (const RunFailure& failure) {
    return fail(failed, failure.what());
  } catch (const std::bad_alloc&) {
    return fail(bad_input, "out of memory");
  } catch (const std::exception& error) {
    return fail(bad_input, error.what());
  }
}

}  // namespace
}  // namespace nijimi::app

int main(int count, char** arguments) {
  // A limit on file size then gives an error like a full disk, and not a kill.
  std::signal(SIGXFSZ, SIG_IGN);
  nijimi::io::start_hdf5();
  const nijimi::MpiSession session;
  return nijimi::app::dispatch_or_fail(session, count, arguments);
}
