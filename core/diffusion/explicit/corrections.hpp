#pragma once

#include "diffusion/physics/inflow.hpp"
#include "diffusion/physics/physics.hpp"

namespace nijimi::diffusion {

// Completes an explicit step that took every cell as regular and insulated, with a constant
// capacity and no source that depends on u.
class Corrections {
 public:
  explicit Corrections(const Physics& physics);

  // The step went from u to v. Returns the heat that reactions made.
  template <class Real>
  Flows apply(const Field<const Real>& u, const Field<Real>& v, double dt) const;

  // What has come through the boundary faces since the last call.
  Inflow take_inflow() const;

 private:
  const Physics& physics_;
  Array<double> net_, gross_;  // by face
};

}  // namespace nijimi::diffusion
