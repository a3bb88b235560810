#include "solved.hpp"

#include <unistd.h>

#include <fstream>

#include "diffusion/model.hpp"
#include "parallel/ranks.hpp"
#include "run/time_loop.hpp"

namespace nijimi {

Solved::Solved(Case problem, const Method& method) : grid(problem.grid) {
  problem.output.file = problem.output.image = problem.output.probes = "";
  const auto model = diffusion::make_model(problem, method);
  const RunResult result = run_to_end(problem, *model);
  scheme = model->plan().front().second;
  clock = model->clock();
  summary = result.summary;
  EXPECT_LE(summary.balance, summary.balance_limit);
  for (const Reading& reading : result.readings) readings[reading.name] = reading.value;

  field.resize(grid.box().count());
  visit_slabs(*model, [&](const Box& slab, std::span<const double> values) {
    visit_cells(slab, [&](const Cell& cell) {
      field[grid.box().position(cell)] = values[slab.position(cell)];
    });
  });
  ranks::sum(field);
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
