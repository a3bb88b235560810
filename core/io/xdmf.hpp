#pragma once

#include "io/result_file.hpp"

namespace nijimi::io {

Path xdmf_beside(const Path& result);

// Describes a result file's whole frames to ParaView. It is valid after each.
class XdmfFile {
 public:
  XdmfFile(const Path& result, const ResultLayout& layout) : result_(result), layout_(layout) {}

  // Replaces the file. There must be a frame.
  void write(std::span<const double> times);
  void append(Count frame, double time);

 private:
  std::string describe_frame(Count frame, double time) const;

  Path result_;
  const ResultLayout& layout_;
  std::optional<File> file_;
};

}  // namespace nijimi::io
