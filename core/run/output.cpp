#include "run/output.hpp"

#include <set>

#include "base/error.hpp"
#include "parallel/ranks.hpp"

namespace nijimi {
namespace {

void check_paths(const Case& problem, const std::vector<io::Path>& outputs,
                 const RunOptions& options) {
  std::set<io::Path> taken;
  for (const io::Path& input : problem.input_files) taken.insert(weakly_canonical(absolute(input)));
  if (!problem.file.empty()) taken.insert(weakly_canonical(absolute(problem.file)));
  for (const io::Path& path : outputs) {
    if (!taken.insert(weakly_canonical(absolute(path))).second) {
      throw InputError("cannot write " + path.string() +
                       ": the run already reads or writes that file");
    }
    if (options.force || options.resume || !exists(path)) continue;
    throw InputError(
        path.string() +
        (path == options.checkpoint
             ? " is an unfinished run; --resume goes on with it, and --force starts again"
             : " already exists; --force replaces it"));
  }
  // The checkpoint last, since the user did not name it.
  for (const io::Path& path : outputs) {
    if (path != options.checkpoint) io::require_writable(path);
  }
  if (!options.checkpoint.empty()) io::require_writable(options.checkpoint);
  if (options.resume && !exists(options.checkpoint)) {
    throw InputError("there is no checkpoint to resume" +
                     (options.checkpoint.empty() ? "" : " at " + options.checkpoint.string()));
  }
}

}  // namespace

Writers make_writers(const Case& problem, Model& model) {
  Writers writers;
  if (!problem.output.file.empty()) writers.push_back(make_result_writer(problem, model));
  if (!problem.output.probes.empty()) writers.push_back(make_history_writer(problem, model));
  if (!problem.output.maps.empty()) writers.push_back(make_map_writer(problem, model));
  for (const io::Path& image : problem.output.images)
    writers.push_back(make_picture_writer(problem, model, image));
  return writers;
}

void check_outputs(const Case& problem, const Writers& writers, const RunOptions& options) {
  std::vector<io::Path> outputs{options.checkpoint};
  for (const auto& writer : writers)
    std::ranges::copy(writer->paths(), std::back_inserter(outputs));
  outputs.push_back(options.save);
  std::erase(outputs, io::Path());
  ranks::on_first([&] { check_paths(problem, outputs, options); });
}

void refuse_to_resume(const io::Path& path, const std::string& parts) {
  throw InputError(path.string() + " lacks " + parts +
                   " that the checkpoint had; start again with --force");
}

}  // namespace nijimi
