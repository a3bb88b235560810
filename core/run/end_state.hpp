#pragma once

// A finished result has, as attributes of its times, what its last frame lacks of a checkpoint.

#include "run/provenance.hpp"

namespace nijimi {

// A second call changes only the values, so the first must come before the file is in use.
void write_end_state(io::Hdf5File& result, const Clock& clock, const Memento& memento);

// Restores the model, and returns the times of the frames. Refuses a result that has no end state.
std::vector<double> read_end_state(const Case& problem, Model& model, const Provenance& provenance);

}  // namespace nijimi
