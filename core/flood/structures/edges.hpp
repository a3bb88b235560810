#pragma once

#include "flood/structures/edge_section.hpp"
#include "flood/structures/fittings.hpp"
#include "model/face_values.hpp"

namespace nijimi::flood {

// Where water enters and leaves the domain: its rim, its sides, and the case's lines along them.
class Edges {
 public:
  // Refuses an edge that has no face.
  Edges(const Domain& domain, Fittings& fittings);

  // Sets the controls for a step, and returns the limit of the waves that they can make in it.
  CflLimit set_time(const Period& step, std::vector<ControlSetting>& settings);

  // This rank's faces of one of the case's edges. Their signs count from its line's left.
  const std::vector<SignedFace>& faces(std::size_t edge) const { return faces_[edge]; }

 private:
  struct HeldLevel {
    const Edge* edge;
    int first_setting;
    std::vector<double> grounds;          // by setting: the lowest of its cells
    std::optional<FaceValues> by_face{};  // if a formula makes it vary from face to face
    std::optional<CflLimit> limit{};      // once it has been set
  };
  struct SharedFlow {
    const Edge* edge;
    int setting;
    EdgeSection section;
  };

  void hold_level(const Edge& edge, std::vector<Control>& controls, Fittings& fittings);
  void set_level(HeldLevel& held, const Period& step, std::vector<ControlSetting>& settings) const;

  const Domain& domain_;

  std::vector<std::vector<SignedFace>> faces_;
  std::vector<HeldLevel> levels_;
  std::vector<SharedFlow> flows_;
};

}  // namespace nijimi::flood
