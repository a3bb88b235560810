#pragma once

#include <cstdint>

// Numbers that look random, and are the same on every machine, thread and rank.
namespace nijimi {

constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 31U) * 0xD6E8FEB86659FD93U;
  bits = (bits ^ bits >> 29U) * 0xC2B2AE3D27D4EB4FU;
  return bits ^ bits >> 32U;
}

// From 0 up to, but not including, 1.
constexpr double as_fraction(std::uint64_t bits) {
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

}  // namespace nijimi
