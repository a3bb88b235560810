#include "parallel/quick_math.hpp"

#include <gtest/gtest.h>

#include <random>

#include "parallel/loop.hpp"

namespace nijimi {
namespace {

template <class Real>
void expect_rounded_as_on_the_host() {
  std::mt19937_64 random(1);
  std::vector<Real> numbers;
  for (int power = -99; power < 99; ++power) {
    const Real whole = std::ldexp(Real{1}, power);
    numbers.insert(numbers.end(), {whole, std::nextafter(whole, Real{0})});
    for (int n = 0; n < 500; ++n)
      numbers.push_back(whole * std::uniform_real_distribution<Real>(1, 2)(random));
  }
  const Array<Real> reciprocals = to_device("nijimi::test::reciprocals", numbers);
  const Array<Real> roots = to_device("nijimi::test::roots", numbers);
  for_each_index(
      "nijimi::test::quick_math", std::ssize(numbers), KOKKOS_LAMBDA(Count n) {
        reciprocals(n) = reciprocal(reciprocals(n));
        roots(n) = square_root(roots(n));
      });
  const auto [found_reciprocals, found_roots] = std::pair{to_host(reciprocals), to_host(roots)};
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    ASSERT_EQ(found_reciprocals[n], 1 / numbers[n]) << numbers[n];
    ASSERT_EQ(found_roots[n], std::sqrt(numbers[n])) << numbers[n];
  }
}

TEST(QuickMath, RoundsAsOnTheHost) {
  expect_rounded_as_on_the_host<float>();
  expect_rounded_as_on_the_host<double>();
}

}  // namespace
}  // namespace nijimi
