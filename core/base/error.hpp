#pragma once

#include <stdexcept>

namespace nijimi {

// Something the user gave, or a file or machine the user named, will not do. Exit status 1.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The input was accepted, but the computation did not reach an answer. Exit status 2.
class RunFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace nijimi
