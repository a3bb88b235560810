#pragma once

#include "case/case.hpp"
#include "io/hdf5.hpp"
#include "model/model.hpp"

namespace nijimi {

// Which problem a stored state belongs to: the settings, the input files and the precision.
class Provenance {
 public:
  Provenance(const Case& problem, const Model& model);

  // As attributes of an array, or of the file if `owner` is "/".
  void stamp(io::Hdf5File& file, const std::string& owner) const;

  // How the problem that left a stamp differs, but for its end; empty if it does not.
  std::string difference(const io::Hdf5File& file, const std::string& owner,
                         int format_version) const;

 private:
  std::string identity_;
  double input_checksum_;
  std::string precision_;
};

}  // namespace nijimi
