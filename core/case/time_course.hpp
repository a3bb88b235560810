#pragma once

#include "base/sum.hpp"
#include "case/case.hpp"
#include "formula/variation.hpp"

namespace nijimi {

// A source, boundary value or other quantity that drives a case, and where it acts.
struct Forcing {
  const Value* value;
  bool is_level;  // a temperature or a water level, whose changes count and whose size does not
  Box cells;
  int side = no_side;
  double gain = 0;            // the fastest that one unit of it can change the unknown, per second
  bool is_nonlinear = false;  // its effect is not linear in it, so its mean cannot stand for it
  bool is_input = true;       // and not a coefficient
};

// Bounds on a forcing over a period. They may be wider than its true range.
Extremes range_of(const Forcing& forcing, const Grid& grid, const Period& period);

// The first of the sorted times that lies between two others beyond round-off, or else `before`.
double next_between(const std::vector<double>& times, double after, double before);

// How the forcings of a case change in time, for choosing steps. It is the same on every rank.
class TimeCourse {
 public:
  TimeCourse(const Case& problem, const std::vector<Forcing>& forcings);

  bool is_still() const { return components_.empty(); }

  // In order: the rows of every series, and the times that cut each formula into nearly straight
  // pieces. A formula with more of those than can be found quickly has none.
  const std::vector<double>& knots() const { return knots_; }

  double next_knot(double after, double before) const {
    return next_between(knots_, after, before);
  }

  // The knots that steps of this length must land on: jumps, and those closer together than a step.
  std::vector<double> sharp_knots(double step) const;

  // The most that a forcing changes in a period, beside its scale: at most 1.
  double swing(const Period& period) const { return swing(period, false); }
  double nonlinear_swing(const Period& period) const { return swing(period, true); }

  // The error, beside the range of the unknown, of taking every forcing as straight in a period.
  double straightening_error(const Period& period, double range) const;

 private:
  // A series, or one term of a formula.
  struct Component {
    std::function<formula::Variation(const Period&)> variation;
    Forcing forcing;
    double unit = 1;              // the most that the term's other factors multiply it by
    double typical = 0;           // over the run: a level's range, or else the mean size
    std::vector<double> knots{};  // a jump is there twice

    double scale(const formula::Variation& over_period) const;
    double relative(double change, const formula::Variation& over_period) const;
    void find_typical(const Period& run);
    void find_knots(const Period& run);
  };

  double swing(const Period& period, bool only_nonlinear) const;
  void add_formula(const Forcing& forcing, const Case& problem);

  std::vector<Component> components_;
  std::vector<double> knots_;
};

}  // namespace nijimi
