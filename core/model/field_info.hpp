#pragma once

#include <string>
#include <vector>

#include "grid/layout.hpp"
#include "io/result_layout.hpp"

namespace nijimi {

// A row of a model's table of fields. Results, checkpoints, pictures and the memory estimate all
// follow that table. Its first row is the main field.
struct FieldInfo {
  enum class Role {
    frames,   // recorded at each output time
    fixed,    // recorded once, as it never changes
    map,      // sums up the run so far
    internal  // not recorded
  };

  std::string name;
  std::string units{};
  std::string long_name{};
  std::string standard_name{};  // in the CF conventions' table, if that has one
  Place place = Place::centres;
  Role role = Role::frames;
  io::Style style = io::Style::warm;
  bool is_state = false;  // a checkpoint must keep it
  int copies = 1;         // in the device's memory; 0 if it is derived, or its model counts it
  bool is_always_double = false;
  bool is_on_ground = false;

  // Where it has values, among the indices of its place on a grid or a block.
  Box among(const Box& indices, const Grid& grid) const {
    return is_on_ground ? grid.ground_of(indices) : indices;
  }
};

using FieldTable = std::vector<FieldInfo>;

inline FieldTable with_role(FieldTable fields, FieldInfo::Role role) {
  std::erase_if(fields, [&](const FieldInfo& field) { return field.role != role; });
  return fields;
}

inline FieldTable state_of(FieldTable fields) {
  std::erase_if(fields, [](const FieldInfo& field) { return !field.is_state; });
  return fields;
}

inline double bytes_of(const FieldTable& fields, const Layout& layout, bool is_single) {
  double copies = 0;
  for (const FieldInfo& field : fields) copies += field.copies;
  return copies * (is_single ? sizeof(float) : sizeof(double)) * static_cast<double>(layout.size);
}

}  // namespace nijimi
