#pragma once

#include "atmosphere/case.hpp"

namespace nijimi::atmosphere {

// Gives a model's state the values of a field that results show. Heat and water are added at
// constant volume. A change in the wind goes to the faces, so it is smoothed over a cell.
void change_air(const AtmosphereCase& problem, Model& model, const std::string& field,
                std::span<const double> values);

}  // namespace nijimi::atmosphere
