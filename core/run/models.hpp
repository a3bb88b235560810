#pragma once

#include "case/reader.hpp"
#include "diffusion/model.hpp"
#include "flood/model.hpp"

namespace nijimi {

// The model that a case asks for. The case must outlive it.
inline std::unique_ptr<Model> make_model(const AnyCase& problem, const Method& method) {
  if (const auto* flood_case = std::get_if<FloodCase>(&problem))
    return flood::make_model(*flood_case, method);
  return diffusion::make_model(std::get<DiffusionCase>(problem), method);
}

}  // namespace nijimi
