#pragma once

#include "case/case.hpp"
#include "io/file.hpp"
#include "model/model.hpp"

namespace nijimi {

// A run's whole state in one file, which any back end and any number of ranks can take up.
class Checkpoint {
 public:
  Checkpoint(io::Path path, const Case& problem, Model& model);

  const io::Path& path() const { return path_; }

  // `frames` have been recorded so far. The last checkpoint stays until this one is whole.
  void write(Count frames);

  // Restores the model and returns the frames. Refuses a checkpoint of another problem.
  Count read();

 private:
  void write_structure(Count frames, const Memento& memento) const;
  io::Path path_;
  const Case& case_;
  Model& model_;
  double input_checksum_;
};

}  // namespace nijimi
