#pragma once

// The fields of a flood, as results show them and checkpoints keep them.

#include "flood/flood.hpp"

namespace nijimi::flood {

FieldTable flood_fields(const FloodCase& problem);

// Cells without data are NaN. Those between a river's banks show the river.
void read_field(const Domain& domain, const Flood& flood, const std::string& name, const Box& box,
                std::span<double> values);

// Sets the cells of land.
void write_field(const Flood& flood, const std::string& name, const Box& box,
                 std::span<const double> values);

// The depth, the level or a velocity of the whole grid. Only land takes it, and not a river.
void change_field(const Domain& domain, const Flood& flood, const std::string& name,
                  std::span<const double> values);

}  // namespace nijimi::flood
