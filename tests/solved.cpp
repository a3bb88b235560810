#include "solved.hpp"

#include <unistd.h>

#include <fstream>

#include "run/study.hpp"

namespace nijimi {

Context& test_context() {
  static Context context;
  return context;
}

Solved::Solved(std::unique_ptr<ModelCase> problem, const Method& method) {
  Output& output = problem->output;
  output.file = output.probes = output.maps = std::filesystem::path();
  output.images.clear();
  const auto [run, result] = run_study(std::move(problem), test_context(), method, {},
                                       [&](const std::string& note) { notes += note; });
  grid = run->problem().grid;
  Model& model = run->model();
  scheme = model.plan().scheme;
  schedule = model.plan().schedule;
  clock = model.clock();
  summary = result.summary;
  for (const Balance& balance : summary.balances) EXPECT_LE(balance.error, balance.limit);
  for (const Reading& reading : result.readings) readings[reading.name] = reading.value;

  for (const FieldInfo& each : model.fields()) {
    if (each.role == FieldInfo::Role::internal) continue;
    std::vector<double>& whole = fields[each.name];
    const Box all = each.among(grid.box(), grid);
    whole.resize(all.count());
    visit_slabs(model, each, [&](const Box& slab, std::span<const double> values) {
      visit_cells(
          slab, [&](const Cell& cell) { whole[all.position(cell)] = values[slab.position(cell)]; });
    });
    model.ranks().sum(whole);
  }
  field = fields[model.main_field().name];
}

Solved::Solved(const std::string& text, const std::vector<std::string>& overrides,
               const Method& method)
    : Solved(parse_case(text, "case.toml", overrides), method) {}

Solved Solved::example(const std::string& name, const std::vector<std::string>& overrides) {
  return Solved(read_case("examples/" + name + ".toml", overrides));
}

double Solved::error_from(const std::string& formula) const {
  const Value exact = formula_value(formula, grid);
  double largest = 0;
  visit_cells(grid.box(), [&](const Cell& cell) {
    largest = std::max(largest, std::abs(at(cell) - exact.in_cell(grid, cell, clock.time)));
  });
  return largest;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "accepted";
}

std::string temporary_file(const std::string& name, const std::string& contents) {
  struct Folder {
    std::filesystem::path path = testing::TempDir() + "nijimi-" + std::to_string(getpid());
    Folder() { create_directory(path); }
    ~Folder() { remove_all(path); }
  };
  static const Folder folder;
  std::ofstream(folder.path / name, std::ios::binary) << contents;
  return folder.path / name;
}

}  // namespace nijimi
