#pragma once

// The effective conductivity of a labelled image, along each axis.

#include "diffusion/effective.hpp"
#include "run/options.hpp"

namespace nijimi {

struct EffectiveRequest {
  io::Path image;
  std::map<double, double> conductivities{};  // by label
  std::vector<double> thresholds{};
  std::string axis{};             // empty for all
  std::vector<double> spacing{};  // along x, y and z, in place of the image's
  io::Path fields{};              // NAME.h5 gives NAME-x.h5 and so on; empty for none
  bool force = false;
  Display display = Display::standard_error();
};

struct EffectiveResult {
  struct Along : diffusion::Sample::Conduction {
    std::optional<double> tortuosity;
  };

  std::map<double, double> fractions;  // by label
  std::map<std::string, Along> axes{};
  std::vector<io::Path> files{};
  double seconds = 0;  // of the solves
};

inline constexpr const char* conductivity_advice =
    "expected LABEL=VALUE, a whole number and a conductivity of 0 or more";

// Before any work, and any device.
void check_request(const Communicator& ranks, const EffectiveRequest& request);
EffectiveResult find_effective(const Context& context, const EffectiveRequest& request);

}  // namespace nijimi
