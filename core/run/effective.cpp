#include "run/effective.hpp"

#include <set>

#include "base/error.hpp"
#include "diffusion/model.hpp"
#include "parallel/ranks.hpp"
#include "run/time_loop.hpp"

namespace nijimi {

Sample::Sample(const io::Path& image, std::map<double, double> conductivities)
    : image_(io::open_raster(image)), conductivities_(std::move(conductivities)) {
  grid_.dimensions = image_->dimensions;
  grid_.cells = image_->cells;
  for (int axis = 0; axis < 3; ++axis) grid_.size[axis] = grid_.cells[axis];

  std::map<double, double> counts;
  for (const auto& entry : conductivities_) counts[entry.first] = 0;
  visit_cells(Partition(grid_, ranks::count(), ranks::index()).block(), [&](const Cell& cell) {
    const double label = image_->at(cell);
    const auto count = counts.find(label);
    if (count == counts.end() || count->first != label) {
      throw InputError(image.string() + " has label " + brief(label) +
                       ", which --conductivity does not give");
    }
    ++count->second;
  });
  for (const auto& [label, own] : counts) {
    const double count = ranks::sum(own);
    if (count > 0) fractions_[label] = count / static_cast<double>(grid_.box().count());
  }
  if (fractions_.size() > DiffusionCase::most_materials) {
    throw InputError(image.string() + " has more than " +
                     std::to_string(DiffusionCase::most_materials) + " labels");
  }
}

DiffusionCase Sample::insulated_case() const {
  DiffusionCase problem;
  problem.grid = grid_;
  problem.label_at = [image = image_](const Cell& cell) { return image->at(cell); };
  for (const auto& entry : fractions_) {
    Material& material = problem.materials.emplace_back();
    material.region = {grid_.box(), entry.first, nullptr};
    material.conductivity.fill(conductivities_.at(entry.first));
  }
  return problem;
}

// With only one side held, what touches it takes its value, and the rest keeps its initial 0.
bool Sample::is_blocked(int axis) const {
  DiffusionCase problem = insulated_case();
  const int near_side = 2 * axis;
  problem.sides[near_side] = Exterior::held(Value(1));
  const auto model = diffusion::make_model(problem, {});
  run_to_end(problem, *model);
  double highest = 0;
  for (const Box& slab :
       slabs(layer_at(grid_.box(), near_side + 1).clipped(model->partition().block()))) {
    std::vector<double> values(slab.count());
    model->read(0, slab, values);
    highest = std::max(highest, std::ranges::max(values));
  }
  return ranks::max(highest) < 0.5;
}

Sample::Conduction Sample::conduct(int axis) const {
  const bool has_insulator = std::ranges::any_of(
      fractions_, [&](const auto& entry) { return conductivities_.at(entry.first) == 0; });
  if (has_insulator && is_blocked(axis)) return {0, true, 0};

  DiffusionCase problem = insulated_case();
  const int near_side = 2 * axis;
  problem.sides[near_side] = Exterior::held(Value(1));
  problem.sides[near_side + 1] = Exterior::held(Value(0));
  const auto model = diffusion::make_model(problem, {});
  // Beside a side at 0, u is known to more digits than beside one at 1.
  const double flow = -run_to_end(problem, *model).readings[near_side + 1].value;
  const double length = grid_.size[axis];
  return {flow * length * length / static_cast<double>(grid_.box().count()), false,
          model->clock().iterations};
}

std::optional<double> Sample::tortuosity(const Conduction& conduction) const {
  std::set<double> conducting;
  double mean = 0;
  for (const auto& [label, fraction] : fractions_) {
    if (conductivities_.at(label) > 0) conducting.insert(conductivities_.at(label));
    mean += fraction * conductivities_.at(label);
  }
  if (conducting.size() != 1) return std::nullopt;
  return mean / conduction.effective;
}

}  // namespace nijimi
