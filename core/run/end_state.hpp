#pragma once

// A finished result has, as attributes of its times, what its last frame lacks of a checkpoint.

#include "run/provenance.hpp"

namespace nijimi {

// If its frames do not show all of the model's state, it has the state's fields in a group too.
void add_end_fields(io::Hdf5File& result, const Model& model);
void write_end_fields(const io::Path& result, Model& model);  // on every rank

// A second call changes only the values, so the first must come before the file is in use.
void write_end_state(io::Hdf5File& result, const Clock& clock, const RestartState& restart);

// The times of the frames. Refuses a result that has no end state, or is of another problem.
std::vector<double> inspect_end_state(const io::Path& result, const Provenance& provenance);
void restore_end_state(const io::Path& result, Model& model);

}  // namespace nijimi
