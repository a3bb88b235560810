#include "atmosphere/change.hpp"

#include "model/changes.hpp"

namespace nijimi::atmosphere {
namespace {

using Values = std::vector<double>;

constexpr std::array<const char*, species_count> water_names{"vapour_mass", "cloud_mass",
                                                             "rain_mass"};

// The whole state, on the host.
class HostAir {
 public:
  HostAir(const AtmosphereCase& problem, Model& model)
      : case_(problem), grid_(problem.grid), model_(model), mass_(state("mass")) {
    const Values density = shown("base_density");
    visit_cells(grid_.box(), [&](const Cell& cell) {
      const Count n = grid_.box().position(cell);
      mass_[n] += density[n] * (1 - grid_.elevation(cell[0], cell[1]) / grid_.lid());
    });
  }

  void change_wind(const std::string& field, std::span<const double> values) {
    const int direction = field == "u" ? 0 : field == "v" ? 1 : 2;
    const std::string name = "momentum_" + std::string(axis_names[direction]);
    const bool is_level = direction < grid_.vertical();
    const int axis = is_level ? direction : direction == 2 ? grid_.vertical() : 2;
    const Box faces = grid_.box(is_level ? static_cast<Place>(axis) : Place::centres);
    const Values before = shown(field);
    Values momentum(faces.count());
    model_.read_state(name, faces, momentum);
    const auto push_in = [&](Cell cell) {
      cell[axis] = grid_.periodic[axis] ? wrap(cell[axis], grid_.cells[axis])
                                        : std::clamp(cell[axis], 0, grid_.cells[axis] - 1);
      const Count n = grid_.box().position(cell);
      return mass_[n] * (values[n] - before[n]);
    };
    visit_cells(faces, [&](const Cell& face) {
      const bool is_side = face[axis] == 0 || face[axis] == grid_.cells[axis];
      const bool is_shut =
          is_side &&
          (direction == 2 ||
           (is_level && case_.sides[2 * axis + (face[axis] > 0 ? 1 : 0)] == SideKind::wall));
      if (!is_shut)
        momentum[faces.position(face)] += (push_in(face) + push_in(shifted(face, axis, -1))) / 2;
    });
    model_.write_state(name, faces, momentum);
  }

  // Of θ, or of one kind of water.
  void change_mixture(const std::string& field, std::span<const double> values) {
    const bool is_theta = field == "theta_change";
    const Values base_theta = shown("base_theta");
    const Values theta_change = shown("theta_change");
    Values heat = state("heat");
    Values more_mass = state("mass");
    std::array<Values, species_count> water;
    for (int kind = 0; kind < species_count; ++kind)
      water[kind] = case_.air.is_moist() ? state(water_names[kind]) : Values(heat.size());
    const auto changed = std::ranges::find(water_names, field + "_mass") - water_names.begin();
    if (is_theta)
      require_at_least(1 - std::ranges::min(base_theta), field, values, grid_,
                       [](Count /*n*/) { return true; });
    for (std::size_t n = 0; n < heat.size(); ++n) {
      const auto whole_heat = [&](double change) {
        return mass_[n] * (base_theta[n] + change) *
               moist_factor(water[vapour][n] / mass_[n],
                            (water[cloud][n] + water[rain][n]) / mass_[n]);
      };
      const double before = whole_heat(theta_change[n]);
      if (!is_theta) {
        const double wanted =
            values[n] * (mass_[n] - water[vapour][n] - water[cloud][n] - water[rain][n]);
        const double added = wanted - std::exchange(water[changed][n], wanted);
        mass_[n] += added;
        more_mass[n] += added;
      }
      heat[n] += whole_heat(is_theta ? values[n] : theta_change[n]) - before;
    }
    model_.write_state("heat", grid_.box(), heat);
    if (is_theta) return;
    model_.write_state("mass", grid_.box(), more_mass);
    model_.write_state(water_names[changed], grid_.box(), water[changed]);
  }

 private:
  Values shown(const std::string& name) const {
    Values values(grid_.box().count());
    model_.read(name, grid_.box(), values);
    return values;
  }
  Values state(const std::string& name) const {
    Values values(grid_.box().count());
    model_.read_state(name, grid_.box(), values);
    return values;
  }

  const AtmosphereCase& case_;
  const Grid& grid_;
  Model& model_;
  Values mass_;  // Jρ
};

}  // namespace

void change_air(const AtmosphereCase& problem, Model& model, const std::string& field,
                std::span<const double> values) {
  const bool is_wind = field.size() == 1;
  require_at_least(is_wind || field == "theta_change" ? -INFINITY : 0, field, values, problem.grid,
                   [](Count /*n*/) { return true; });
  HostAir air(problem, model);
  if (is_wind)
    air.change_wind(field, values);
  else
    air.change_mixture(field, values);
}

}  // namespace nijimi::atmosphere
