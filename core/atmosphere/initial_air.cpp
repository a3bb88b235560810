#include "atmosphere/initial_air.hpp"

#include "parallel/host_threads.hpp"

namespace nijimi::atmosphere {
namespace {

// The equation of state's series holds this far.
constexpr double most_pressure_change = 0.5;

class Disturber {
 public:
  Disturber(const Domain& domain, const BaseProfile& profile, const Box& columns)
      : domain_(domain),
        case_(domain.problem),
        table_(profile.table()),
        columns_(columns),
        initial_(case_.initial) {
    // A file is quick only in its own order.
    for (Value* value :
         {&initial_.theta, &initial_.temperature, &initial_.pressure, &initial_.vapour}) {
      if (!value->by_cell) continue;
      const Box box = domain.turned(columns).clipped(case_.grid.box());
      const auto all =
          std::make_shared<HostArray<double>>(sample_on_host<double>(box, value->by_cell));
      value->by_cell = [box, all](const Cell& cell) { return (*all)[box.position(cell)]; };
    }
  }

  void fill_column(int i, int j, std::vector<InitialAir>& all) const {
    double change = 0;
    for (int level = 0; level < case_.levels(); ++level) {
      const Cell cell{i, level, j};
      InitialAir air{};
      if (domain_.block.contains(cell)) {
        const double height = domain_.height(i, level + 0.5, j);
        change = initial_.is_hydrostatic ? balanced(cell, change)
                                         : sample(initial_.pressure, cell, height);
        air = disturbed(cell, height, change);
      }
      for (int axis = 0; axis < 2; ++axis) air.wind_change[axis] = wind_change(cell, axis);
      all[columns_.position(cell)] = air;
    }
  }

 private:
  Point place(const Cell& cell, double height) const {
    return domain_.place(cell[0] + 0.5, cell[2] + 0.5, height);
  }
  double sample(const Value& value, const Cell& cell, double height) const {
    return value.at(case_.grid, domain_.turned(cell), place(cell, height), 0);
  }

  double wind_change(const Cell& cell, int axis) const {
    const auto [i, level, j] = cell;
    const Value& value = initial_.wind[axis];
    if (value.is_zero()) return 0;
    const double height = mean(domain_.height(i, level + 0.5, j),
                               domain_.height(i - (1 - axis), level + 0.5, j - axis));
    return value.at(case_.grid, {}, domain_.place(i + 0.5 * axis, j + 0.5 * (1 - axis), height), 0);
  }

  InitialAir disturbed(const Cell& cell, double height, double pressure_change) const {
    const BaseAir base = table_.at(height);
    const double pressure = base.pressure + pressure_change;
    const auto require = [&](bool holds, const Value& value, const char* why) {
      if (!holds) value.refuse(why, case_.grid, place(cell, height), 0);
    };
    const Value& warming = initial_.temperature.is_zero() ? initial_.theta : initial_.temperature;
    require(std::abs(pressure_change) <= most_pressure_change * base.pressure,
            initial_.is_hydrostatic ? warming : initial_.pressure,
            "changes the pressure by more than half");
    Mixture air = base.mixture;
    air.theta +=
        sample(warming, cell, height) / (initial_.temperature.is_zero() ? 1 : exner(pressure));
    air.vapour += sample(initial_.vapour, cell, height);
    require(air.theta > base.mixture.theta / 2 && air.theta < 2 * base.mixture.theta, warming,
            "is a change, not the whole, but halves or doubles the temperature");
    require(air.vapour >= 0, initial_.vapour, "leaves a negative vapour");
    require(air.vapour < 0.2, initial_.vapour, "is in kg/kg, but makes the vapour over 0.2");
    if (case_.air.water) air = air.saturated(pressure);
    const double swelling =
        pressure_change == 0 ? 0 : elementary::pow(pressure / base.pressure, 1 / dry_gamma) - 1;
    return {(1 + swelling) * base.mixture.moist_theta() / air.moist_theta() - 1,
            swelling,
            air.vapour_part(),
            air.cloud_part(),
            {}};
  }

  // The pressure's change that bears the cell's weight as the model reckons it, given the change
  // in the cell below. Beneath the lowest centre, the air is taken down to z = 0, where it is none.
  double balanced(const Cell& cell, double change) const {
    const int level = cell[1];
    const auto height = [&](double at) { return domain_.height(cell[0], at, cell[2]); };
    const auto weight = [&](const Cell& of, double z, double given) {
      return case_.gravity * table_.at(z).density * disturbed(of, z, given).denser;
    };
    const auto climb = [&](const Cell& below, double from, double face, double to) {
      const double at_face = change - (face - from) * weight(below, from, change);
      for (int iteration = 0; iteration < 8; ++iteration)
        change = at_face - (to - face) * weight(cell, to, change);
    };
    if (level > 0) {
      climb(shifted(cell, 1, -1), height(level - 0.5), height(level), height(level + 0.5));
    } else {
      constexpr int pieces = 16;
      const double piece = height(0.5) / pieces;
      for (int n = 0; n < pieces; ++n) climb(cell, n * piece, (n + 0.5) * piece, (n + 1) * piece);
    }
    return change;
  }

  const Domain& domain_;
  const AtmosphereCase& case_;
  BaseTable table_;
  Box columns_;
  Disturbance initial_;
};

}  // namespace

std::vector<InitialAir> initial_air(const Domain& domain, const BaseProfile& profile,
                                    const Box& columns) {
  std::vector<InitialAir> all(columns.count());
  const Disturber disturber(domain, profile, columns);
  const Box feet = Domain::lowest(columns);
  for_each_on_host(feet.count(), [&](Count n) {
    const Cell foot = feet.cell_at(n);
    disturber.fill_column(foot[0], foot[2], all);
  });
  return all;
}

}  // namespace nijimi::atmosphere
