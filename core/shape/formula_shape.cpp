// A formula can turn from 0 to something else only where one of its comparisons, or other sharp
// operations, changes its mind. Each of those has a smooth level set, whose roots are the surface
// and whose gradient is the normal.

#include <algorithm>

#include "formula/enclosure.hpp"
#include "shape/shape.hpp"

namespace nijimi::shape {
namespace {

using formula::Enclosure;
using formula::Expression;
using formula::Formula;
using formula::Op;

Enclosure enclosure_of(const Formula& function, const Bounds& box) {
  return formula::enclose(
      function.program(),
      {{box.lo[0], box.lo[1], box.lo[2], 0}, {box.hi[0], box.hi[1], box.hi[2], 0}},
      formula::in_space);
}

double value_at(const Formula& function, const Point& point) {
  return function({point[0], point[1], point[2], 0});
}

// Inner ones first: where two share a root, the inner one is the smooth one.
void collect_level_sets(const Expression& e, std::vector<Formula>& found) {
  for (int n = 0; n < formula::operand_count(e.op()); ++n) collect_level_sets(e[n], found);
  Expression level;
  if (e.op() == Op::less || e.op() == Op::less_or_equal || e.op() == Op::min || e.op() == Op::max)
    level = {Op::subtract, {e[0], e[1]}};
  if (e.op() == Op::sign) level = e[0];
  if (e.op() == Op::floor) level = {Op::sin, {{Op::multiply, {formula::pi, e[0]}}}};
  const auto is_same = [&](const Formula& other) { return other.expression() == level; };
  if (level.variables() != 0 && std::ranges::none_of(found, is_same)) found.emplace_back(level);
}

class RootFinder {
 public:
  RootFinder(const Formula& level, const Point& from, const Point& to)
      : level_(level), from_(from), step_(to - from) {}

  // Calls found(along) for each root.
  template <class Found>
  void search(const Found& found) {
    if (may_have_root(0, 1)) search({0, at(0)}, {1, at(1)}, found);
  }

 private:
  struct Sample {
    double along, value;
  };

  double at(double along) const { return value_at(level_, from_ + along * step_); }

  bool may_have_root(double start, double end) {
    Bounds box;
    box.add(from_ + start * step_);
    box.add(from_ + end * step_);
    last_ = enclosure_of(level_, box);
    return last_.lo <= 0 && last_.hi >= 0 && last_.width() > 0;
  }

  template <class Found>
  void search(const Sample& a, const Sample& b, const Found& found) {
    const bool changes_sign = (a.value < 0) != (b.value < 0);
    const double bend = last_.bend();
    if (!changes_sign && std::min(std::abs(a.value), std::abs(b.value)) > bend) return;
    const bool is_exhausted = --halvings_left_ < 0 || b.along - a.along < 1e-12;
    if (changes_sign && (is_exhausted || std::abs(b.value - a.value) > 8 * bend))
      return found(root_between(a, b));
    if (is_exhausted) return;
    const Sample middle{(a.along + b.along) / 2, at((a.along + b.along) / 2)};
    for (const auto& [low, high] : {std::pair{a, middle}, std::pair{middle, b}}) {
      if (may_have_root(low.along, high.along) || (low.value < 0) != (high.value < 0))
        search(low, high, found);
    }
  }

  // The Illinois form of false position.
  double root_between(Sample a, Sample b) const {
    for (int round = 0; round < 100 && b.value != 0; ++round) {
      double along = b.along - b.value * (b.along - a.along) / (b.value - a.value);
      if (!std::isfinite(along) || round % 10 == 9) along = (a.along + b.along) / 2;
      if (std::abs(along - b.along) < 1e-14) break;
      const Sample next{along, at(along)};
      a = (next.value < 0) != (b.value < 0) ? b : Sample{a.along, a.value / 2};
      b = next;
    }
    return b.along;
  }

  const Formula& level_;
  Point from_, step_;
  Enclosure last_{};
  int halvings_left_ = 2000;
};

class FormulaShape : public Shape {
 public:
  FormulaShape(const Expression& inside, const Bounds& domain, int dimensions) : inside_(inside) {
    collect_level_sets(inside, level_sets_);
    bounds = domain;
    for (int side = 0; side < 2 * dimensions; ++side) trim(side);
    unsigned curved = 0;
    for (const Formula& level : level_sets_) {
      if (!std::has_single_bit(level.variables())) {
        curved |= level.variables();
        continue;
      }
      const int axis = std::countr_zero(level.variables());
      RootFinder(level, domain.lo, domain.hi).search([&](double along) {
        planes[axis].push_back(domain.lo[axis] + along * domain.width(axis));
      });
    }
    for (int axis = 0; axis < dimensions; ++axis) {
      if (formula::has(curved, axis)) radius[axis] = bounds.width(axis) / 4;
    }
  }

  bool contains(const Point& point) const override {
    return std::abs(value_at(inside_, point)) > 0;
  }

  Cover cover(const Bounds& box) const override {
    const Enclosure range = enclosure_of(inside_, box);
    if (range.defined != Enclosure::Defined::everywhere) return Cover::part;
    return range.least_size() > 0 ? Cover::all : range.size() == 0 ? Cover::none : Cover::part;
  }

  void add_crossings(const Point& from, const Point& to,
                     std::vector<Crossing>& crossings) const override {
    for (const Formula& level : level_sets_) {
      RootFinder(level, from, to).search([&](double along) {
        crossings.push_back({along, normal_of(level, from + along * (to - from), to - from)});
      });
    }
  }

 private:
  static Point normal_of(const Formula& level, const Point& point, const Point& segment) {
    if (std::has_single_bit(level.variables()))
      return unit_along(std::countr_zero(level.variables()));
    // So short a step stays on one side of a thin layer's middle, where its level set has a kink.
    const double step = 1e-7 * norm(segment) + 1e-10 * norm(point);
    Point gradient{};
    for (int axis = 0; axis < 3; ++axis) {
      if (!formula::has(level.variables(), axis)) continue;
      const Point offset = step * unit_along(axis);
      gradient[axis] = value_at(level, point + offset) - value_at(level, point - offset);
    }
    return direction(std::isnormal(norm(gradient)) ? gradient : segment);
  }

  // Moves a side of the bounds in, over what is surely outside.
  void trim(int side) {
    const int axis = axis_of(side);
    double& end = side % 2 == 0 ? bounds.lo[axis] : bounds.hi[axis];
    double step = bounds.width(axis) / 2;
    for (int round = 0; round < 40; ++round, step /= 2) {
      const double next = end - direction_of(side) * step;
      if (step < bounds.width(axis) &&
          cover(bounds.with_range(axis, std::min(end, next), std::max(end, next))) == Cover::none)
        end = next;
    }
  }

  Formula inside_;
  std::vector<Formula> level_sets_;
};

}  // namespace

std::shared_ptr<const Shape> make_formula_shape(const Expression& inside, const Bounds& domain,
                                                int dimensions) {
  return std::make_shared<FormulaShape>(inside, domain, dimensions);
}

}  // namespace nijimi::shape
