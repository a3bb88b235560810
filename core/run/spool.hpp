#pragma once

#include <vector>

#include "io/file.hpp"

namespace nijimi {

// Frames of so many numbers each, which wait in a file until a run is over.
class Spool {
 public:
  using Parts = std::span<std::vector<double>* const>;  // that lie end to end

  static void create(const io::Path& path, Count frame_size);
  // The size is needed only for one of release 0.1.0, which does not say.
  Spool(const io::Path& path, Count frame_size);

  // Refuses to go on with fewer.
  void require(Count frames) const;
  double checksum(Count frame);

  void write(Count frame, Parts parts);
  void read(Count frame, Parts parts) const;
  void sync() { file_.sync(); }

 private:
  Count start_of(Count frame) const { return first_byte_ + frame * frame_bytes_; }

  io::Path path_;
  io::File file_;
  Count first_byte_ = 0, frame_bytes_ = 0;
};

// Those of release 0.1.0 have no mark to tell by.
bool is_spool(const io::Path& path);

}  // namespace nijimi
