#pragma once

// The fields of a model's state in an HDF5 file, exactly as the model holds them.

#include "io/hdf5.hpp"
#include "model/model.hpp"

namespace nijimi {

// `group` is empty, or ends in a slash.
void add_state_arrays(io::Hdf5File& file, const std::string& group, const Model& model);

// Every rank calls these. With `may_lack`, a field that is not in the file is left as it is.
void write_state_arrays(const io::Path& path, const std::string& group, Model& model);
void read_state_arrays(const io::Hdf5File& file, const std::string& group, Model& model,
                       bool may_lack = false);

}  // namespace nijimi
