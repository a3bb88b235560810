#pragma once

// A result's variables by the CF conventions, for a file or for memory.

#include <functional>

#include "io/attributes.hpp"
#include "io/result_layout.hpp"

namespace nijimi::io {

struct Variable {
  std::string name;
  std::vector<std::string> dimensions;
  std::vector<Count> shape;
  Attributes attributes;
  std::function<double(Count)> value_at{};  // unless it is a field, or the times
};

struct Variables {
  Attributes attributes;              // of them all
  std::vector<Variable> coordinates;  // the times first, and any grid mapping last
  std::vector<Variable> fields;
};

// They refer to the layout.
Variables cf_variables(const ResultLayout& layout);

// Of the array that has a graded grid's faces along an axis.
std::string faces_name(const std::string& axis);
bool is_coordinate_name(const std::string& name);

// The date in the unit of the times, if there is one.
std::optional<Date> start_in(const std::string& time_unit);

}  // namespace nijimi::io
