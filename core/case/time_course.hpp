#pragma once

#include "case/case.hpp"

namespace nijimi {

// Scans a formula over the run, and notes in the case where it bends and where it jumps, as if it
// were a series. Steps then cannot pass over a pulse, or beat against a cycle.
void note_time_course(const Value& formula, double end, Case& problem);

}  // namespace nijimi
