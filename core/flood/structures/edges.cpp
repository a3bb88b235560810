#include "flood/structures/edges.hpp"

#include "flood/structures/rim.hpp"

namespace nijimi::flood {
namespace {

// Towards an open face; 0 for a free fall. Ground that slopes to it goes on sloping, so the flow
// leaves at normal depth. The median keeps one flatter last cell from backing the water up.
double slope_towards(const Domain& domain, const Face& face) {
  constexpr std::size_t most = 9;
  constexpr double least_slope = 5e-6;
  const FloodCase& problem = domain.problem;
  std::vector<double> slopes;
  for (Cell cell = face.cell, inner = across(cell, face.side ^ 1);
       slopes.size() < most && domain.is_land(inner);
       cell = std::exchange(inner, across(inner, face.side ^ 1))) {
    slopes.push_back((problem.ground(inner) - problem.ground(cell)) /
                     problem.grid.spacing(axis_of(face.side)));
    if (slopes[0] < least_slope) return 0;
  }
  if (slopes.empty()) return 0;
  const double last = slopes[0];
  const auto median = slopes.begin() + std::ssize(slopes) / 2;
  std::ranges::nth_element(slopes, median);
  return std::max(last, *median);
}

Control control_of(const Domain& domain, const Edge& edge, const RimFace& rim) {
  using enum Edge::Kind;
  if (edge.kind == level) return {rim.face, Control::Law::level};
  if (edge.kind == rating || edge.kind == discharge)
    return {rim.face, Control::Law::shared, rim.part};
  const FloodCase& problem = domain.problem;
  const double fall = edge.kind == open ? slope_towards(domain, rim.face) : edge.value.constant;
  const double conveyance =
      fall > 0 ? std::sqrt(fall) /
                     std::max(problem.manning.in_cell(problem.grid, rim.face.cell, 0), 1e-9)
               : 0;
  if (edge.kind == open) return {rim.face, Control::Law::open, 1, Control::none, conveyance};
  return {rim.face, Control::Law::normal_depth, rim.part, Control::none, conveyance};
}

}  // namespace

Edges::Edges(const Domain& domain, Fittings& fittings) : domain_(domain) {
  const std::vector<std::vector<RimFace>> stretches = divide_rim(domain);
  for (std::size_t n = 0; n < stretches.size(); ++n) {
    const Edge& edge = domain.problem.edges[n];
    std::vector<SignedFace>& faces = faces_.emplace_back();
    if (edge.kind == Edge::Kind::wall) continue;
    std::vector<Control> controls;
    for (const RimFace& rim : stretches[n]) {
      controls.push_back(control_of(domain, edge, rim));
      faces.push_back({rim.face, rim.sign});
      if (edge.kind == Edge::Kind::level || edge.kind == Edge::Kind::discharge)
        fittings.fed_cells.push_back(rim.face.cell);
    }
    if (edge.kind == Edge::Kind::level) hold_level(edge, controls, fittings);
    if (edge.kind == Edge::Kind::rating || edge.kind == Edge::Kind::discharge) {
      if (domain.ranks().max(static_cast<double>(controls.size())) == 0)
        throw InputError(edge.origin +
                         ": it has no cell of land; a river takes its water at a node");
      flows_.push_back(
          {&edge, fittings.add_setting(), EdgeSection(domain, controls, fittings.watched)});
      for (Control& control : controls) control.setting = flows_.back().setting;
    }
    fittings.controls.insert(fittings.controls.end(), controls.begin(), controls.end());
  }
}

void Edges::hold_level(const Edge& edge, std::vector<Control>& controls, Fittings& fittings) {
  const FloodCase& problem = domain_.problem;
  const Value& level = edge.value;
  HeldLevel held{&edge, static_cast<int>(fittings.settings.size()), {}};
  std::vector<FaceValues::Face> places;
  for (Control& control : controls) {
    const auto [cell, side] = control.face;
    if (level.varies_in_space || held.grounds.empty()) {
      fittings.add_setting({level.by_cell ? level.in_cell(problem.grid, cell, 0) : 0, 0});
      held.grounds.push_back(wall_height);
      places.push_back({cell, side});
    }
    control.setting = static_cast<int>(fittings.settings.size()) - 1;
    held.grounds.back() = std::min(held.grounds.back(), problem.ground(cell));
  }
  if (level.varies_in_space && level.formula)
    held.by_face.emplace(problem, level, places, domain_.block(), FaceValues::Reading::at_centre);
  levels_.push_back(std::move(held));
}

void Edges::set_level(HeldLevel& held, const Period& step,
                      std::vector<ControlSetting>& settings) const {
  const Grid& grid = domain_.problem.grid;
  const Value& level = held.edge->value;
  const std::vector<double> levels = held.by_face    ? to_host(held.by_face->over(step))
                                     : level.by_cell ? std::vector<double>{}
                                                     : std::vector{level.mean(grid, step)};
  // A peak within the step may flood dry ground although the mean level does not.
  const double crest = level.swing(grid, held.edge->side, step);
  CflLimit& limit = held.limit.emplace();
  for (std::size_t n = 0; n < held.grounds.size(); ++n) {
    double& setting = settings[held.first_setting + n].level;
    if (!levels.empty()) setting = levels[n];
    limit.add(2 * std::sqrt(gravity * std::max(setting + crest - held.grounds[n], 0.0)), 0,
              domain_.wave_distance());
  }
}

CflLimit Edges::set_time(const Period& step, std::vector<ControlSetting>& settings) {
  CflLimit limit;
  for (HeldLevel& held : levels_) {
    if (!held.limit || held.edge->value.varies_in_time) set_level(held, step, settings);
    limit.join(held.limit.value_or(CflLimit{}));
  }
  for (const auto& [edge, setting, section] : flows_) {
    if (edge->kind == Edge::Kind::rating) {
      settings[setting] = section.for_rating(edge->rating);
      continue;
    }
    settings[setting] = section.for_inflow(edge->value.mean(domain_.problem.grid, step));
    limit.add(section.inflow_wave(settings[setting]), 0, domain_.wave_distance());
  }
  return limit;
}

}  // namespace nijimi::flood
