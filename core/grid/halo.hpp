#pragma once

#include <vector>

#include "grid/field.hpp"
#include "grid/local_grid.hpp"
#include "ranks/exchange.hpp"

namespace nijimi {

// The links that fill a halo from the neighbouring blocks, periodic ones included.
std::vector<Link> halo_links(const LocalGrid& local, const HaloShape& shape);

// A halo exchange, and the block split into the work that can and cannot overlap it. Its calls take
// a field, or an Array with a field's layout, or a std::vector of fields or of pointers to such
// arrays, which then travel together.
class Halo {
 public:
  // The shape is no wider than the one that the layout was made for.
  Halo(const LocalGrid& local, const HaloShape& shape);

  template <class Fields>
  void fill(const Fields& fields) const {
    exchange(arrays_of(fields), [] {});
  }

  // Fills the halo, and calls work(box) on boxes that cover the block, each as soon as it can.
  // Along x, a box starts on a cache line, and ends on one or where the block does.
  template <class Fields, class Work>
  void fill_during(const Fields& fields, const Work& work) const {
    exchange(arrays_of(fields), [&] {
      if (!interior_.empty()) work(interior_);
    });
    for (const Box& box : rim_) work(box);
  }

 private:
  template <class T>
  static std::array<T*, 1> arrays_of(const Array<T>& values) {
    return {values.data()};
  }
  template <class T>
  static std::array<T*, 1> arrays_of(const Field<T>& field) {
    return {field.values.data()};
  }
  template <class T>
  static std::vector<T*> arrays_of(const std::vector<Field<T>>& fields) {
    std::vector<T*> arrays;
    arrays.reserve(fields.size());
    for (const Field<T>& field : fields) arrays.push_back(field.values.data());
    return arrays;
  }

  template <class T>
  static const std::vector<T*>& arrays_of(const std::vector<T*>& arrays) {
    return arrays;
  }

  template <class Arrays>
  void exchange(const Arrays& arrays, const std::function<void()>& meanwhile) const {
    exchange_.run(std::span<const typename Arrays::value_type>(arrays), meanwhile);
  }

  Exchange exchange_;
  Box interior_;
  std::vector<Box> rim_;
};

}  // namespace nijimi
