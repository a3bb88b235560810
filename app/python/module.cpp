// nijimi._core: plain values in, plain values and arrays out. The package gives them their form.

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/version.hpp"
#include "effective.hpp"
#include "io/cf.hpp"
#include "io/unit.hpp"
#include "models.hpp"
#include "run/live_run.hpp"
#include "run/result_layout.hpp"
#include "session.hpp"

namespace nb = nanobind;

namespace nijimi::python {
namespace {

using Words = std::vector<std::string>;
using Files = io::StandIns::Table;

// With no file, the overrides are the whole case.
std::unique_ptr<ModelCase> case_of(const std::optional<io::Path>& file, const Words& overrides) {
  return file ? read_case(*file, overrides) : parse_case("", "", overrides);
}

nb::object array_of(std::vector<double> values, const std::vector<Count>& shape) {
  auto held = std::make_unique<std::vector<double>>(std::move(values));
  const nb::capsule owner(
      held.get(), [](void* own) noexcept { delete static_cast<std::vector<double>*>(own); });
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  return nb::ndarray<nb::numpy, double>(held.release()->data(), extents.size(), extents.data(),
                                        owner)
      .cast();
}

nb::dict dict_of(const io::Attributes& attributes) {
  nb::dict dict;
  for (const auto& [name, value] : attributes) {
    const auto* numbers = std::get_if<std::vector<double>>(&value);
    dict[name.c_str()] = numbers == nullptr     ? nb::cast(std::get<std::string>(value))
                         : numbers->size() == 1 ? nb::cast(numbers->front())
                                                : array_of(*numbers, {std::ssize(*numbers)});
  }
  return dict;
}

nb::dict dict_of(const Readings& readings) {
  nb::dict dict;
  for (const Reading& reading : readings) dict[reading.name.c_str()] = reading.value;
  return dict;
}

// The arguments of an xarray.Dataset, with those of the layout's fields that are given.
nb::tuple dataset_of(const io::ResultLayout& layout, const std::vector<double>& times,
                     std::map<std::string, std::vector<double>> fields) {
  const io::Variables all = io::cf_variables(layout);
  nb::dict variables;
  const auto add = [&](const io::Variable& variable, std::vector<double> values) {
    variables[variable.name.c_str()] =
        nb::make_tuple(variable.dimensions, array_of(std::move(values), variable.shape),
                       dict_of(variable.attributes));
  };
  for (const io::Variable& coordinate : all.coordinates) {
    std::vector<double> values(coordinate.shape.empty() ? 1 : coordinate.shape[0]);
    for (Count n = 0; n < std::ssize(values); ++n)
      values[n] =
          coordinate.value_at ? coordinate.value_at(n) : times[times.size() - values.size() + n];
    add(coordinate, std::move(values));
  }
  for (const io::Variable& field : all.fields) {
    if (fields.contains(field.name)) add(field, std::move(fields[field.name]));
  }
  return nb::make_tuple(variables, dict_of(all.attributes));
}

nb::dict run(const std::optional<io::Path>& file, const Words& overrides, const Files& files,
             bool is_single, bool verify, bool force, bool has_all_frames, bool is_live) {
  KeptResult kept{has_all_frames};
  Words notes;
  RunResult result;
  Clock clock;
  call([&] {
    const io::StandIns stand_ins(files);
    auto problem = case_of(file, overrides);
    const auto held = runtime();
    const Study study =
        run_study(std::move(problem), held->context(), {.is_single = is_single},
                  {.force = force, .verify = verify, .display = display(is_live), .kept = &kept},
                  [&](const std::string& note) { notes.push_back(note); });
    result = study.result;
    clock = study.run->model().clock();
  });
  nb::list columns;
  for (const io::ResultReading& reading : kept.layout.readings)
    columns.append(nb::make_tuple(reading.name, reading.label, reading.units));
  nb::dict found;
  found["readings"] = dict_of(all_readings(clock, result.summary, result.readings));
  found["failure"] = result.summary.passes() ? "" : result.summary.failure();
  found["notes"] = notes;
  found["files"] = result.files;
  found["dataset"] = dataset_of(kept.layout, kept.times, std::move(kept.fields));
  found["times"] = kept.times;
  found["columns"] = columns;
  found["rows"] = array_of(std::move(kept.readings),
                           {std::ssize(kept.times), std::ssize(kept.layout.readings)});
  return found;
}

nb::tuple effective(const io::Path& image, const Files& files,
                    const std::map<double, double>& conductivities,
                    const std::vector<double>& thresholds, const std::string& axis,
                    const std::vector<double>& spacing, bool is_live) {
  const EffectiveRequest request{image, conductivities, thresholds,      axis, spacing,
                                 {},    false,          display(is_live)};
  EffectiveResult result;
  call([&] {
    const io::StandIns stand_ins(files);
    check_request({}, request);
    result = find_effective(runtime()->context(), request);
  });
  nb::dict axes;
  for (const auto& [name, along] : result.axes)
    axes[name.c_str()] = nb::make_tuple(along.effective, along.is_blocked, along.tortuosity);
  return nb::make_tuple(result.fractions, axes);
}

// The scale and the offset.
nb::tuple conversion(const std::string& stated, const std::string& wanted, const std::string& key) {
  std::optional<io::Conversion> found = io::Conversion{};
  if (!stated.empty() && !wanted.empty())
    call([&] { found = io::find_conversion(stated, wanted); });
  if (!found)
    throw InputError(key + ": its unit, '" + stated + "', cannot be converted to " + wanted +
                     "; .values gives the bare numbers");
  return nb::make_tuple(found->scale, found->offset);
}

class Simulation {
 public:
  Simulation(const std::optional<io::Path>& file, const Words& overrides, const Files& files,
             bool is_live) {
    call([&] {
      const io::StandIns stand_ins(files);
      auto problem = case_of(file, overrides);
      runtime_ = runtime();
      run_ = std::make_unique<LiveRun>(std::move(problem), runtime_->context(), display(is_live),
                                       [&](const std::string& note) { notes.push_back(note); });
    });
  }
  ~Simulation() {
    if (has_lost_gpu()) {
      static_cast<void>(run_.release());  // its arrays are the parent's
      return;
    }
    call([&] {
      run_.reset();
      runtime_.reset();
    });
  }
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  double time() const { return run_->clock().time; }
  double end() const { return run_->end(); }
  Count steps() const { return run_->clock().steps; }

  void advance_to(double time) {
    call([&] { run_->advance_to(time); });
  }

  nb::dict readings() {
    Readings all;
    call([&] { all = run_->readings(); });
    return dict_of(all);
  }

  // Along each of its axes, x first.
  std::vector<std::vector<double>> centres(const std::string& field) const {
    std::vector<std::vector<double>> all(run_->layout().dimensions_of(run_->field(field)));
    for (int axis = 0; axis < std::ssize(all); ++axis)
      all[axis] = run_->layout().grid.centres_along(axis);
    return all;
  }
  std::string units(const std::string& field) const { return run_->field(field).units; }

  nb::object read(const std::string& field) {
    std::vector<double> values;
    call([&] { values = run_->read(field); });
    return array_of(std::move(values), run_->layout().shape_of(run_->field(field)));
  }

  nb::tuple dataset() {
    std::map<std::string, std::vector<double>> fields;
    call([&] {
      for (const std::string& name : run_->field_names()) fields[name] = run_->read(name);
    });
    return dataset_of(run_->layout(), {time()}, std::move(fields));
  }

  void write(const std::string& field,
             const nb::ndarray<const double, nb::c_contig, nb::device::cpu>& values) {
    call([&] { run_->write(field, {values.data(), values.size()}); });
  }

  Words notes;

 private:
  std::shared_ptr<const Runtime> runtime_;
  std::unique_ptr<LiveRun> run_;
};

}  // namespace
}  // namespace nijimi::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace nijimi;
  using python::Simulation;
  // Python need not free its objects as it ends.
  nb::set_leak_warnings(false);
  python::start_session();
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<RunFailure> run_failure(module, "RunFailure", PyExc_RuntimeError);
  module.attr("version") = version;
  module.attr("backend") = backend_name();
  nb::class_<io::StandIn>(module, "StandIn")
      .def(nb::init<io::Path, std::vector<std::vector<double>>, std::string>());
  module.def("conversion", python::conversion);
  module.def("end_session", python::end_session);
  module.def("run", python::run);
  module.def("effective", python::effective);
  nb::class_<Simulation>(module, "Simulation")
      .def(nb::init<const std::optional<io::Path>&, const python::Words&, const python::Files&,
                    bool>())
      .def_prop_ro("time", &Simulation::time)
      .def_prop_ro("end", &Simulation::end)
      .def_prop_ro("steps", &Simulation::steps)
      .def_ro("notes", &Simulation::notes)
      .def("advance_to", &Simulation::advance_to)
      .def("readings", &Simulation::readings)
      .def("centres", &Simulation::centres)
      .def("units", &Simulation::units)
      .def("read", &Simulation::read)
      .def("dataset", &Simulation::dataset)
      .def("write", &Simulation::write);
}
