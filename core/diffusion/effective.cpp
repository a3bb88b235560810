#include "diffusion/effective.hpp"

#include <set>

#include "base/error.hpp"
#include "parallel/host_threads.hpp"

namespace nijimi::diffusion {

Sample::Sample(const Context& context, const io::Path& image,
               std::map<double, double> conductivities, std::vector<double> thresholds,
               const std::vector<double>& spacing)
    : context_(context),
      image_(io::open_raster(image)),
      thresholds_(std::move(thresholds)),
      conductivities_(std::move(conductivities)) {
  grid_.dimensions = image_->dimensions;
  grid_.cells = image_->cells;
  if (image_->place && !image_->place->is_even)
    throw InputError(image.string() + " " + image_->place->fault);
  Point voxel = image_->place ? image_->place->spacing : image_->voxel;
  const auto is_length = [](double length) { return length >= 1e-30 && length <= 1e30; };
  if (!spacing.empty() &&
      (std::ssize(spacing) != grid_.dimensions || !std::ranges::all_of(spacing, is_length)))
    throw InputError("--spacing takes a length above 0 for each of the image's axes, x first");
  std::ranges::copy(spacing, voxel.begin());
  for (int axis = 0; axis < 3; ++axis) {
    const double proportion = voxel[axis] / voxel[0];
    grid_.size[axis] =
        grid_.cells[axis] * (axis < grid_.dimensions && std::isnormal(proportion) ? proportion : 1);
  }
  constexpr double least_bytes_per_cell = 80;
  const Communicator& ranks = context.ranks;
  context.require_memory(
      least_bytes_per_cell * static_cast<double>(grid_.box().count()) / ranks.count(),
      image.string() + ", of " + grid_.describe_cells() + " cells,");

  std::map<double, double> counts;
  const auto by_piece =
      map_pieces_on_host(Partition(grid_, ranks.count(), ranks.index()).block(),
                         [&](const Box& piece) { return count_labels(piece, image); });
  for (const auto& part : by_piece) {
    for (const auto& [label, count] : part) counts[label] += static_cast<double>(count);
  }
  for (const auto& [label, own] : counts) {
    const double count = ranks.sum(own);
    if (count > 0) fractions_[label] = count / static_cast<double>(grid_.box().count());
  }
  if (fractions_.size() > DiffusionCase::most_materials) {
    throw InputError(image.string() + " has more than " +
                     std::to_string(DiffusionCase::most_materials) + " labels");
  }
}

// For each label that has a conductivity.
std::map<double, Count> Sample::count_labels(const Box& cells, const io::Path& image) const {
  std::map<double, Count> counts;
  for (const auto& entry : conductivities_) counts[entry.first] = 0;
  auto count = counts.begin();
  visit_cells(cells, [&](const Cell& cell) {
    const double label = label_at(cell);
    if (label != count->first) {
      if (std::isnan(label))
        throw InputError(image.string() + " has a cell that is transparent or has no data");
      count = counts.find(label);
      if (count == counts.end()) {
        throw InputError(image.string() + " has label " + brief(label) +
                         ", which --conductivity does not give" +
                         (thresholds_.empty() ? "; for a grey scan, give --threshold" : ""));
      }
    }
    ++count->second;
  });
  return counts;
}

double Sample::label_at(const Cell& cell) const {
  const double value = image_->at(cell);
  if (thresholds_.empty() || std::isnan(value)) return value;
  return static_cast<double>(std::ranges::upper_bound(thresholds_, value) - thresholds_.begin());
}

DiffusionCase Sample::insulated_case() const {
  DiffusionCase problem;
  problem.grid = grid_;
  problem.label_at = [this](const Cell& cell) { return label_at(cell); };
  for (const auto& entry : fractions_) {
    Material& material = problem.materials.emplace_back();
    material.region.label = entry.first;
    material.conductivity.fill(conductivities_.at(entry.first));
  }
  return problem;
}

// What a solve leaves of the flow through a blocked sample is far less than this.
bool Sample::plainly_conducts(const Conduction& conduction) const {
  double best = 0;
  for (const auto& entry : fractions_) best = std::max(best, conductivities_.at(entry.first));
  return conduction.effective > 1e-4 * best;
}

// With only one side held, what touches it takes its value, and the rest keeps its initial 0.
bool Sample::is_blocked(int axis) const {
  const auto insulates = [&](const auto& entry) { return conductivities_.at(entry.first) == 0; };
  if (std::ranges::none_of(fractions_, insulates)) return false;
  DiffusionCase problem = insulated_case();
  const int near_side = 2 * axis;
  problem.sides[near_side] = BoundaryCondition::dirichlet(Value(1));
  const ModelRun run(std::move(problem), context_);
  Model& model = run.start();
  model.advance(0, 1);
  double highest = 0;
  for (const Box& slab : slabs(layer_at(grid_.box(), near_side + 1).clipped(model.block()))) {
    std::vector<double> values(slab.count());
    model.read("u", slab, values);
    highest = std::max(highest, std::ranges::max(values));
  }
  return context_.ranks.max(highest) < 0.5;
}

DiffusionCase Sample::case_along(int axis) const {
  DiffusionCase problem = insulated_case();
  const int near_side = 2 * axis;
  problem.sides[near_side] = BoundaryCondition::dirichlet(Value(1));
  problem.sides[near_side + 1] = BoundaryCondition::dirichlet(Value(0));
  return problem;
}

Sample::Conduction Sample::conduction_of(int axis, const Readings& readings,
                                         Count iterations) const {
  // Beside a side at 0, u is known to more digits than beside one at 1.
  const double flow = -readings.at("FLOW." + std::string(side_names[2 * axis + 1]));
  const double length = grid_.size[axis];
  return {flow * length * length / (grid_.size[0] * grid_.size[1] * grid_.size[2]), false,
          iterations};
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

}  // namespace nijimi::diffusion
