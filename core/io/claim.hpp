#pragma once

#include "io/file.hpp"

namespace nijimi::io {

// This process's sole right to write a file. It ends with the process, however that ends.
class Claim {
 public:
  // Refuses a path that cannot be written.
  explicit Claim(const Path& path);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  // It is not if another process has it.
  bool is_granted() const { return descriptor_ >= 0; }

 private:
  Path lock_;
  int descriptor_ = -1;
};

}  // namespace nijimi::io
