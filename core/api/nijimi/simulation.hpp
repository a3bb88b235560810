#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace nijimi {

class LiveRun;

// A case with [time] that its caller advances, reads and writes. It writes no files, and must go
// before Kokkos stops. Fields are whole, on the host, and have x fastest.
class Simulation {
 public:
  // Each override is like one --set.
  explicit Simulation(const std::filesystem::path& file,
                      const std::vector<std::string>& overrides = {});
  // Paths in the text are from the current folder.
  static Simulation from_text(const std::string& text,
                              const std::vector<std::string>& overrides = {});

  double time() const;
  double end() const;
  std::int64_t steps() const;
  void advance(double seconds) { advance_to(time() + seconds); }
  void advance_to(double time);

  // The numbers that `nijimi run` prints, as they are now.
  std::map<std::string, double> readings();

  std::vector<std::string> field_names() const;
  std::vector<std::int64_t> shape(const std::string& field) const;  // x comes last
  std::vector<double> centres(const std::string& axis) const;       // "x", "y" or "z"
  std::vector<double> read(const std::string& field);
  void write(const std::string& field, std::span<const double> values);

 private:
  struct Deleter {
    void operator()(LiveRun* run) const;
  };
  explicit Simulation(LiveRun* run) : run_(run) {}

  std::unique_ptr<LiveRun, Deleter> run_;
};

}  // namespace nijimi
