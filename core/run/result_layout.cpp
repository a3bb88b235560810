#include "run/result_layout.hpp"

#include <unordered_map>

namespace nijimi {

io::ResultLayout layout_of(const ModelCase& problem, const Model& model) {
  io::ResultLayout layout{.grid = problem.grid,
                          .coordinate_system = problem.coordinate_system,
                          .start = problem.start,
                          .frames = std::ssize(problem.output_times()),
                          .scene = problem.scene(),
                          .is_single = model.has_single_results(),
                          .case_text = problem.text};
  for (const Probe& probe : problem.probes)
    layout.scene.landmarks.push_back({io::Landmark::Kind::probe, probe.name, {probe.at}});
  for (const FieldInfo& field : model.fields()) {
    if (field.role == FieldInfo::Role::internal) continue;
    layout.fields.push_back({field.name, field.units, field.long_name, field.standard_name,
                             field.style, field.role == FieldInfo::Role::frames,
                             field.role == FieldInfo::Role::map, field.is_on_ground});
  }
  return layout;
}

void append_field(Model& model, const std::string& name, const Box& cells,
                  std::vector<double>& values) {
  for (const Box& slab : slabs(cells)) {
    values.resize(values.size() + slab.count());
    model.read(name, slab, std::span(values).last(slab.count()));
  }
}

Readings readings_of(Model& model, const Summary& summary) {
  Readings readings = model.readings();
  readings.add(summary.readings());
  return readings;
}

Readings all_readings(const Clock& clock, const Summary& summary, const Readings& own) {
  Readings readings;
  readings.add("TIME", clock.time);
  readings.add("STEPS", static_cast<double>(clock.steps));
  readings.add(summary.readings());
  readings.add(own);
  return readings;
}

std::vector<io::ResultReading> describe_readings(const ModelCase& problem,
                                                 const Readings& readings) {
  const std::vector<ReadingKind> kinds = problem.reading_kinds();
  std::vector<io::ResultReading> all;
  for (const Reading& reading : readings) {
    const std::string& name = reading.name;
    io::ResultReading& own =
        all.emplace_back(io::ResultReading{name, name, name.substr(0, name.find('.')), ""});
    for (const ReadingKind& kind : kinds) {
      const auto label = kind.label_for(name);
      if (!label) continue;
      own = {name, *label, kind.quantity, kind.units, kind.rank == ReadingKind::Rank::curve};
      break;
    }
  }
  return all;
}

std::vector<double> row_of(const io::ResultLayout& layout, const Readings& readings) {
  std::unordered_map<std::string_view, double> values;
  for (const Reading& reading : readings) values.emplace(reading.name, reading.value);
  std::vector<double> row;
  row.reserve(layout.readings.size());
  for (const io::ResultReading& column : layout.readings)
    row.push_back(values.contains(column.name) ? values.at(column.name) : NAN);
  return row;
}

}  // namespace nijimi
