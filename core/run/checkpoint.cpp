#include "run/checkpoint.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "case/identity.hpp"
#include "run/state_arrays.hpp"

namespace nijimi {
namespace {

using io::Hdf5File;

// A checkpoint's name has a hash of its settings, which changes with time.end. This finds those of
// the same problem and the same output files, whatever their end.
std::vector<io::Path> checkpoints_of_same_run(const Case& problem, const RunOptions& options) {
  const Output& output = problem.output;
  const bool has_outputs = !output.probes.empty() || !output.maps.empty() || !output.images.empty();
  std::vector<io::Path> found;
  for (const auto& entry :
       std::filesystem::directory_iterator(absolute(problem.file).parent_path())) {
    const io::Path path = problem.file.parent_path() / entry.path().filename();
    if (path.extension() != ".checkpoint" ||
        !path.stem().string().starts_with(problem.file.stem().string()) || !is_checkpoint(path))
      continue;
    const Hdf5File file(path, Hdf5File::Mode::read);
    const std::string identity = file.text("/", "identity");
    const auto version = static_cast<int>(file.number("/", "format_version"));
    const bool has_same_files =
        has_outputs || (version == 1 ? identity == problem.identity
                                     : !options.save.empty() &&
                                           file.text("/", "save") == saved_name(problem, options));
    if (has_same_files && is_same_problem(identity, problem.identity, version))
      found.push_back(path);
  }
  return found;
}

}  // namespace

void Checkpoint::write_structure(std::span<const double> frame_times, double output_checksum,
                                 const RestartState& restart) const {
  Hdf5File file(io::aside(path_), Hdf5File::Mode::create);
  file.set_format("checkpoint", format_version);
  file.set_text("/", "case", case_.text);
  provenance_.stamp(file, "/");
  file.set_number("/", "time", model_.clock().time);
  file.set_number("/", "steps", static_cast<double>(model_.clock().steps));
  file.set_number("/", "iterations", static_cast<double>(model_.clock().iterations));
  file.set_number("/", "frames", static_cast<double>(frame_times.size()));
  file.set_number("/", "output_checksum", output_checksum);
  const auto add = [&](const std::string& name, std::span<const double> numbers) {
    file.add_array(name, {std::ssize(numbers)});
    if (!numbers.empty()) file.write(name, {0}, {std::ssize(numbers)}, numbers);
  };
  add("frame_times", frame_times);
  for (const auto& [name, numbers] : restart) add(name, numbers);
  if (!frame_times.empty()) add_state_arrays(file, "", model_);
  file.close();
  io::File(io::aside(path_), io::File::Mode::update).reserve_disk_space();
}

void Checkpoint::write(std::span<const double> frame_times, double output_checksum) {
  const RestartState restart = frame_times.empty() ? RestartState{} : model_.restart_state();
  const io::AsideGuard guard(path_);
  model_.ranks().on_first([&] { write_structure(frame_times, output_checksum, restart); });

  if (!frame_times.empty()) write_state_arrays(io::aside(path_), "", model_);
  model_.ranks().on_first([&] { io::put_in_place(path_); });
}

std::pair<std::vector<double>, std::optional<double>> Checkpoint::inspect() const {
  const Hdf5File file(path_, Hdf5File::Mode::read);
  file.require_format("checkpoint", format_version);
  const auto count = [&](const char* name) { return static_cast<Count>(file.number("/", name)); };
  const std::string difference =
      provenance_.difference(file, "/", static_cast<int>(count("format_version")));
  if (!difference.empty())
    throw InputError(path_.string() + " is a checkpoint of a different problem: " + difference);
  provenance_.require_same_options(file, "/", true);

  // Format 1 has only their count.
  std::vector<double> times = case_.output_times();
  times.resize(count("frames"));
  if (count("format_version") == 1 || times.empty()) return {times, std::nullopt};
  file.read("frame_times", {0}, {std::ssize(times)}, times);
  return {times, file.number("/", "output_checksum")};
}

void Checkpoint::restore_model() const {
  const Hdf5File file(path_, Hdf5File::Mode::read);
  const auto count = [&](const char* name) { return static_cast<Count>(file.number("/", name)); };
  read_state_arrays(file, "", model_, count("format_version") == 1);

  RestartState restart = model_.restart_state();  // for its names and sizes
  for (auto& [name, numbers] : restart) {
    if (!file.has(name)) numbers.clear();
    if (!numbers.empty()) file.read(name, {0}, {std::ssize(numbers)}, numbers);
  }
  model_.restore({file.number("/", "time"), count("steps"), count("iterations")}, restart);
}

bool Checkpoint::is_old_and_names(const io::Path& file) const {
  if (!is_checkpoint(path_)) return false;
  const Hdf5File stored(path_, Hdf5File::Mode::read);
  return stored.number("/", "format_version") == 1 &&
         stored.text("/", "case").find(file.filename().string()) != std::string::npos;
}

bool is_checkpoint(const io::Path& path) {
  try {
    return Hdf5File(path, Hdf5File::Mode::read).has_format("checkpoint");
  } catch (const InputError&) {
    return false;
  }
}

// Named after the result file, or else the case. The runs of a sweep must not share one.
io::Path checkpoint_path(const Communicator& ranks, const Case& problem, bool has_overrides,
                         const RunOptions& options) {
  const bool is_unwanted =
      problem.output.checkpoint_minutes == 0 && problem.output.file.empty() && !options.resume;
  if (!problem.time || is_unwanted) return {};
  if (!problem.output.file.empty())
    return io::Path(problem.output.file).replace_extension(".checkpoint");
  const std::uint32_t hash = checksum_of(problem.identity + saved_name(problem, options));
  const std::string tag =
      has_overrides || !options.save.empty() ? fmt::format(".{:08x}", hash) : "";
  io::Path path = io::Path(problem.file).replace_extension(tag + ".checkpoint");
  std::vector<char> letters;
  ranks.on_first([&] {
    const auto others = options.resume && !exists(path) ? checkpoints_of_same_run(problem, options)
                                                        : std::vector<io::Path>{};
    if (others.size() > 1) {
      throw InputError(
          fmt::format("both {} and {} are of this problem; give the time.end and --save of one",
                      others[0].string(), others[1].string()));
    }
    std::ranges::copy((others.empty() ? path : others[0]).string(), std::back_inserter(letters));
  });
  letters = ranks.concatenate(letters);
  return {letters.begin(), letters.end()};
}

}  // namespace nijimi
