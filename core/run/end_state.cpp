#include "run/end_state.hpp"

#include "base/error.hpp"
#include "io/result_file.hpp"
#include "run/checkpoint.hpp"
#include "run/state_arrays.hpp"

namespace nijimi {
namespace {

constexpr const char* end_group = "nijimi/end_state/";

bool frames_show_state(const Model& model) {
  return std::ranges::all_of(state_of(model.fields()), [](const FieldInfo& field) {
    return field.place == Place::centres && field.role != FieldInfo::Role::internal;
  });
}

}  // namespace

void add_end_fields(io::Hdf5File& result, const Model& model) {
  if (!frames_show_state(model)) add_state_arrays(result, end_group, model);
}

void write_end_fields(const io::Path& result, Model& model) {
  if (!frames_show_state(model)) write_state_arrays(result, end_group, model);
}

void write_end_state(io::Hdf5File& result, const Clock& clock, const RestartState& restart) {
  result.set_number("time", "end_steps", static_cast<double>(clock.steps));
  result.set_number("time", "end_iterations", static_cast<double>(clock.iterations));
  for (const auto& [name, numbers] : restart) {
    if (!numbers.empty()) result.set_numbers("time", "end_" + name, numbers);
  }
}

std::vector<double> inspect_end_state(const io::Path& result, const Provenance& provenance) {
  const auto refuse = [&](const std::string& why) {
    throw InputError("there is no checkpoint to resume, and " + result.string() + " " + why);
  };
  std::vector<double> times = io::frame_times(result);
  const io::Hdf5File file(result, io::Hdf5File::Mode::read);
  if (std::ssize(times) < file.shape("time").at(0)) refuse("is unfinished; --force starts again");
  if (!file.has_attribute("time", "identity"))
    refuse("does not hold the state at its end; a new case can take it as its initial value");
  const std::string difference = provenance.difference(file, "time", Checkpoint::format_version);
  if (!difference.empty()) refuse("is of a different problem: " + difference);
  provenance.require_same_options(file, "time", false);
  return times;
}

void restore_end_state(const io::Path& result, Model& model) {
  const std::vector<double> times = io::frame_times(result);
  const io::Hdf5File file(result, io::Hdf5File::Mode::read);
  RestartState restart = model.restart_state();  // for its names and sizes
  for (auto& [name, numbers] : restart) {
    if (!file.has_attribute("time", "end_" + name)) numbers.clear();
    if (!numbers.empty()) file.read_numbers("time", "end_" + name, numbers);
  }

  if (frames_show_state(model)) {
    const double zero = model.zero_of_state(restart);
    visit_state(model, [&](const FieldInfo& field, const Box& slab, std::span<double> values) {
      io::StoredField(result, field.name, std::ssize(times) - 1).read(slab, values);
      for (double& value : values) value -= zero;
      model.write_state(field.name, slab, values);
    });
  } else {
    read_state_arrays(file, end_group, model);
  }

  const auto count = [&](const char* name) {
    return static_cast<Count>(file.number("time", name));
  };
  model.restore({times.back(), count("end_steps"), count("end_iterations")}, restart);
}

}  // namespace nijimi
