#pragma once

#include <memory>

#include "run/provenance.hpp"

namespace nijimi {

// The times of all of a run's frames, and how many of them it has recorded.
struct Frames {
  std::vector<double> times;
  Count recorded = 0;

  std::span<const double> so_far() const { return std::span(times).first(recorded); }
};

// One kind of file that a run writes at its output times. Every rank makes each call.
class OutputWriter {
 public:
  virtual ~OutputWriter() = default;

  virtual std::vector<io::Path> paths() const = 0;
  // Whether those grow frame by frame, or else appear at the end.
  virtual bool is_growing() const { return false; }
  // Where it keeps frames until the end, if it does.
  virtual io::Path spool() const { return {}; }

  // Of some first frames, to tell whether another run has replaced them. The first rank calls it.
  virtual double checksum(Count /*frames*/) const { return 0; }

  // If any does, the layout has the readings from before the calls below.
  virtual bool needs_readings() const { return false; }
  virtual void check_readings() const {}

  // Does what may fail, as on a full disk, while an older run's files are still there.
  virtual void prepare(const Frames& /*frames*/) {}
  // Gets ready for the next frame, keeping those that have been recorded.
  virtual void open(const Frames& /*frames*/) {}
  virtual void record(Count /*frame*/, const Readings& /*readings*/) {}

  // Between batches of steps, for a frame that is still being written.
  virtual void attend() {}
  // Makes the frames so far safe on disk, before a checkpoint says that they are.
  virtual void secure() {}
  virtual void finish() { secure(); }
};

// A steady case has no provenance, since there is nothing to go on with.
std::unique_ptr<OutputWriter> make_result_writer(const Case& problem,
                                                 const io::ResultLayout& layout, Model& model,
                                                 const std::optional<Provenance>& provenance);
std::unique_ptr<OutputWriter> make_history_writer(const Case& problem, Model& model);
std::unique_ptr<OutputWriter> make_map_writer(const Case& problem, Model& model);
std::unique_ptr<OutputWriter> make_picture_writer(const Case& problem,
                                                  const io::ResultLayout& layout, Model& model,
                                                  const plot::Choice& choice, bool is_resumed);
std::unique_ptr<OutputWriter> make_result_keeper(const io::ResultLayout& layout, Model& model,
                                                 KeptResult& kept);
std::unique_ptr<OutputWriter> make_npy_writer(Model& model, const io::Path& path, int ring);

// For a file that has fewer of its `parts`, frames or rows, than when the checkpoint was written.
[[noreturn]] void refuse_to_resume(const io::Path& path, const std::string& parts);

}  // namespace nijimi
