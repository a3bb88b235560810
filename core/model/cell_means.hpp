#pragma once

// The means of a formula over cells, or over their faces on one side, and over periods of time.
// They are the same to the bit on every back end and number of ranks.

#include "case/case.hpp"
#include "formula/separation.hpp"
#include "model/travelling_shape.hpp"

namespace nijimi {

// The means of one term, for kernels. Outside `support` they are 0, and must not be read.
struct TermMeans {
  double weight = 1;
  Box support;
  std::array<MeanTable, 3> tables{};

  // A factor of 0 outweighs one that is undefined.
  constexpr double operator()(int i, int j, int k) const {
    const double a = tables[0](i, j, k);
    const double b = tables[1](i, j, k);
    const double c = tables[2](i, j, k);
    const double product = weight * a * b * c;
    return a == 0 || b == 0 || c == 0 ? 0 : product;
  }
};

class CellMeans {
 public:
  // Where the formula acts: in those of some cells of the whole grid that it covers.
  struct Reach {
    Box cells;
    int side = no_side;
    std::function<bool(const Cell&)> covers = [](const Cell& /*cell*/) { return true; };
  };

  using Use = std::function<void(const TermMeans&)>;

  CellMeans(const Case& problem, const Value& value, const Reach& reach, const Box& block);

  // Calls use(term) for terms whose sum is the mean in this rank's block. Each is valid until the
  // next. Where the mean cannot be found, the sum is not finite.
  void visit_terms(const TimeAverage& when, const Use& use);

  // Adds the means to the cells for which takes(offset) holds, and returns a box round them.
  template <class Takes>
  Box add_to(const Field<double>& field, const TimeAverage& when, const Takes& takes) {
    Box touched;
    visit_terms(when, [&](const TermMeans& term) {
      add_term(field, term, takes);
      touched = touched.joined(term.support);
    });
    return touched;
  }

  template <class Takes>
  static void add_term(const Field<double>& field, const TermMeans& term, const Takes& takes) {
    for_each_cell(
        "nijimi::formula::add_term", term.support, KOKKOS_LAMBDA(int i, int j, int k) {
          const Count cell = field.layout.offset(i, j, k);
          const double mean = term(i, j, k);
          field[cell] += takes(cell) ? mean : 0;
        });
  }

 private:
  struct TabledFactor : Factor {
    Array<double> values{};
    MeanTable table{};
    std::optional<Box> support{};  // once the table has been filled
  };
  struct Term {
    double coefficient;
    std::vector<TabledFactor> fixed;
    std::vector<TabledFactor> moving;
    std::vector<TabledFactor> joint{};  // those as one factor, if there are several
    std::vector<formula::Formula> shifts{};
    std::optional<TravellingShape> shape{};  // the last of the moving factors
  };

  std::vector<TabledFactor> prepare(const std::vector<formula::Formula>& formulas) const;
  void require_tractable(const Factor& factor) const;
  bool can_average_apart(const std::vector<TabledFactor>& factors, const Period& period) const;
  Box find_support(const Factor& factor, const Period& period) const;
  void fill_table(TabledFactor& factor, const Period& period) const;
  double cells_travelled(const Term& term, const Period& period) const;
  bool is_narrow(const Term& term, double time) const;
  bool is_easy_together(const Term& term, const Period& period) const;
  TermMeans means_of(Term& term, std::vector<TabledFactor>& moving, const Period& period,
                     const Period& shape_period) const;
  bool find_stays(const Term& term, const Period& period, double weight, int& pieces_left,
                  TravellingShape::Stays& stays) const;
  bool visit_stays(Term& term, const Period& period, double weight, const Use& use) const;
  void visit_term(Term& term, const Period& period, double weight, const Use& use) const;

  const Grid& grid_;
  Value value_;
  Box cells_, block_;
  int side_;
  std::vector<std::pair<Cell, formula::Event>> samples_;  // at random where and when it acts
  Array<double> one_;
  std::vector<Term> terms_;
};

struct MeansTotal {
  Flows sum;
  double highest = 0;
  Lowest lowest;  // of those that are too low or not finite, by position in the box

  constexpr void join(const MeansTotal& other) {
    sum.join(other.sum);
    highest = greater(highest, other.highest);
    lowest.join(other.lowest);
  }
};

// Of a box of a field of means, any of which that are below `least` it raises to that.
MeansTotal total_of(const Field<double>& means, const Box& cells, double least);

}  // namespace nijimi
