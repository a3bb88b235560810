#include "effective.hpp"

#include <fmt/format.h>

#include "io/result_file.hpp"
#include "run/time_loop.hpp"

namespace nijimi {
namespace {

io::Path fields_along(const EffectiveRequest& request, int axis) {
  const io::Path& given = request.fields;
  return io::Path(given).replace_filename(
      fmt::format("{}-{}{}", given.stem().string(), axis_names[axis], given.extension().string()));
}

bool is_wanted(const EffectiveRequest& request, int axis) {
  return request.axis.empty() || request.axis == axis_names[axis];
}

diffusion::Sample::Conduction solve_along(const diffusion::Sample& sample, int axis,
                                          const Context& context, const EffectiveRequest& request,
                                          std::vector<io::Path>& files) {
  diffusion::DiffusionCase problem = sample.case_along(axis);
  if (!request.fields.empty()) {
    problem.output.file = fields_along(request, axis);
    problem.output.fields = {"flux", "material"};
    problem.input_files = {request.image};
    problem.text = "# nijimi effective, along " + std::string(axis_names[axis]);
  }
  const ModelRun run(std::move(problem), context);
  const RunResult result = run_to_end(run, {.force = request.force, .display = request.display});
  std::ranges::copy(result.files, std::back_inserter(files));
  return sample.conduction_of(axis, result.readings, run.model().clock().iterations);
}

}  // namespace

void check_request(const Communicator& ranks, const EffectiveRequest& request) {
  if (request.conductivities.empty()) throw InputError("--conductivity is required");
  for (const auto& [label, value] : request.conductivities) {
    if (label == std::floor(label) && std::isfinite(value) && value >= 0) continue;
    throw InputError(fmt::format("--conductivity {}={}: {}", label, value, conductivity_advice));
  }
  const auto& thresholds = request.thresholds;
  if (!std::ranges::all_of(thresholds, [](double grey) { return std::isfinite(grey); }) ||
      !std::ranges::is_sorted(thresholds))
    throw InputError("--threshold takes finite numbers, in increasing order");
  if (!thresholds.empty() &&
      request.conductivities.rbegin()->first > static_cast<double>(thresholds.size()))
    throw InputError(fmt::format("with --threshold, the labels are from 0 to {}, darkest first",
                                 thresholds.size()));
  if (!request.axis.empty() && std::ranges::count(axis_names, request.axis) == 0)
    throw InputError("--axis is x, y or z, not " + request.axis);
  if (!request.fields.empty() && !io::is_result_name(request.fields))
    throw InputError("--fields must end in .h5, .hdf5 or .nc");
  for (int axis = 0; axis < 3 && !request.fields.empty() && !request.force; ++axis) {
    ranks.on_first([&] {
      const io::Path path = fields_along(request, axis);
      if (is_wanted(request, axis) && exists(path))
        throw InputError(path.string() + " already exists; --force replaces it");
    });
  }
}

EffectiveResult find_effective(const Context& context, const EffectiveRequest& request) {
  const diffusion::Sample sample(context, request.image, request.conductivities, request.thresholds,
                                 request.spacing);
  if (!request.axis.empty() && request.axis[0] - 'x' >= sample.dimensions())
    throw InputError(
        fmt::format("--axis {}: the image is {}-D", request.axis, sample.dimensions()));
  EffectiveResult result{sample.fractions()};
  const Stopwatch stopwatch;
  for (int axis = 0; axis < sample.dimensions(); ++axis) {
    if (!is_wanted(request, axis)) continue;
    auto conduction = solve_along(sample, axis, context, request, result.files);
    if (!sample.plainly_conducts(conduction) && sample.is_blocked(axis)) conduction = {0, true, 0};
    result.axes[std::string(axis_names[axis])] = {conduction, sample.tortuosity(conduction)};
  }
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace nijimi
