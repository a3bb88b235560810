#pragma once

// Rows for a CPU's SIMD loops to work in.

#include <array>
#include <type_traits>

namespace nijimi {

// Its indices reach `Margin` beyond each end.
template <class T, int Length, int Margin>
struct PaddedRow {
  alignas(64) std::array<T, Length + 2 * Margin> values;

  T& operator[](int n) { return values[n + Margin]; }
  const T& operator[](int n) const { return values[n + Margin]; }
};

// A row of structures of Reals, with each number in a row of its own. A structure may hold others,
// and has from two to five members.
template <class T, class Real, int Length, int Margin>
struct Columns {
  using Row = PaddedRow<Real, Length, Margin>;
  template <class Part>
  static constexpr std::size_t numbers_in = sizeof(std::array<Part, 1>) / sizeof(Real);
  std::array<Row, numbers_in<T>> rows;

  [[gnu::always_inline]] T operator[](int n) const {
    T value;
    copy(rows.data(), n, value);
    return value;
  }

  [[gnu::always_inline]] void set(int n, T value) { copy(rows.data(), n, value); }

 private:
  // From the rows if they are const, and else to them.
  template <class Rows, class Part, class... Rest>
  [[gnu::always_inline]] static void copy(Rows* row, int n, Part& part, Rest&... rest) {
    if constexpr (std::is_same_v<Part, Real> && std::is_const_v<Rows>) {
      part = (*row)[n];
    } else if constexpr (std::is_same_v<Part, Real>) {
      (*row)[n] = part;
    } else if constexpr (requires { Part{{}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e] = part;
      copy(row, n, a, b, c, d, e);
    } else if constexpr (requires { Part{{}, {}, {}, {}}; }) {
      auto& [a, b, c, d] = part;
      copy(row, n, a, b, c, d);
    } else if constexpr (requires { Part{{}, {}, {}}; }) {
      auto& [a, b, c] = part;
      copy(row, n, a, b, c);
    } else {
      auto& [a, b] = part;
      copy(row, n, a, b);
    }
    if constexpr (sizeof...(rest) > 0) copy(row + numbers_in<Part>, n, rest...);
  }
};

}  // namespace nijimi
