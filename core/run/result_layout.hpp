#pragma once

#include "model/model_run.hpp"

namespace nijimi {

// Without its readings, which only a started model knows.
io::ResultLayout layout_of(const ModelCase& problem, const Model& model);

void append_field(Model& model, const std::string& name, const Box& cells,
                  std::vector<double>& values);

// All that a frame reads, in the order of the CSV's columns.
Readings readings_of(Model& model, const Summary& summary);
// All the numbers that `nijimi run` prints.
Readings all_readings(const Clock& clock, const Summary& summary, const Readings& own);

std::vector<io::ResultReading> describe_readings(const ModelCase& problem,
                                                 const Readings& readings);
// In the order of the layout's, with NaN for any that is missing.
std::vector<double> row_of(const io::ResultLayout& layout, const Readings& readings);

}  // namespace nijimi
