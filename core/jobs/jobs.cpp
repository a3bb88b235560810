#include "jobs/jobs.hpp"

#include <unistd.h>

#include "jobs/job_cases.hpp"
#include "models.hpp"
#include "run/time_loop.hpp"

namespace nijimi::bench {
namespace {

class ScratchFolder {
 public:
  explicit ScratchFolder(const Communicator& ranks)
      : path(io::Path("nijimi-bench-" + exact(ranks.max(getpid())))), is_own_(ranks.is_first()) {
    ranks.on_first([&] {
      if (!create_directory(path)) throw InputError(path.string() + " is in the way");
    });
  }
  ~ScratchFolder() {
    std::error_code ignored;
    if (is_own_) remove_all(path, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const io::Path path;

 private:
  bool is_own_;
};

void time_job(const Job& job, const io::Path& folder, const Options& options, Results& results) {
  const Communicator& ranks = options.context.ranks;
  if (job.write_input) ranks.on_first([&] { job.write_input(folder / "input.npy"); });
  RunOptions replacing;
  replacing.force = true;
  std::map<std::string, std::vector<double>> parts;
  Count cells = 0;
  bool is_right = true;
  for (int repeat = 0; repeat <= options.repeats; ++repeat) {
    RunResult result;
    const double whole = seconds_for(ranks, [&] {
      const ModelRun run(parse_case(job.text, folder / "case.toml"), options.context,
                         {.is_single = options.is_single});
      result = run_to_end(run, replacing);
      cells = run.problem().grid.box().count();
    });
    is_right = is_right && result.summary.passes() &&
               (!job.stored || std::abs(result.summary.stored() / *job.stored - 1) < 1e-4);
    if (repeat == 0) continue;
    parts["SECONDS"].push_back(whole);
    parts["SET_UP.SECONDS"].push_back(whole - result.stepping_seconds - result.output_seconds);
    parts["STEPPING.SECONDS"].push_back(result.stepping_seconds);
    parts["OUTPUT.SECONDS"].push_back(result.output_seconds);
  }
  results.report.emplace_back(job.name + ".CELLS", std::to_string(cells));
  for (const char* part : {"SECONDS", "SET_UP.SECONDS", "STEPPING.SECONDS", "OUTPUT.SECONDS"})
    results.add(job.name + "." + part, Timing::of(parts[part]).seconds);
  results.check(job.name, is_right);
}

}  // namespace

Results time_jobs(const Options& options) {
  const int size = options.size.value_or(runs_on_gpu() ? 512 : thread_count() < 8 ? 128 : 256);
  Results results;
  results.is_single = options.is_single;
  results.add("SIZE", size);
  const ScratchFolder folder(options.context.ranks);
  for (const Job& job : jobs_of_size(size)) time_job(job, folder.path, options, results);
  return results;
}

}  // namespace nijimi::bench
