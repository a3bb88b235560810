#pragma once

// Reads the tables that every model's case has.

#include "case/value_reader.hpp"

namespace nijimi {

// `has_cells` if a file has given them already.
// If that file is a map, which gives the size too, [grid] may change any of it.
void read_grid(const Entry& entry, bool has_cells, const ValueReader& values, Grid& grid,
               bool has_size = false);

// The faces that [grid] lists for an axis. If the grid already has cells, they must agree.
void read_graded_axis(const Entry& entry, int axis, bool has_cells, Grid& grid);

Time read_time(const Entry& entry);
// A name, or a table.
plot::Choice read_image(const Entry& entry, const ValueReader& values);
// After all series, whose dates may give the case its start.
void read_output(const Entry& entry, const ValueReader& values, Case& problem);

// A model may let a probe name, by `anchor_key`, something that it reads. It may then lie outside
// the grid.
void read_probes(const Entry& list, const ValueReader& values, Case& problem,
                 const std::optional<std::string>& anchor_key = std::nullopt);

}  // namespace nijimi
