#pragma once

#include <cmath>

#include "base/box.hpp"

namespace nijimi {

// Columns of work, each cut along its length into bands, so that all workers finish together.
// Slow columns get shorter bands, and go first.
class Bands {
 public:
  struct Job {
    int slow_columns = 0;
    int other_columns = 0;
    double slowness = 1;  // of a slow column, relative to the others
    int length = 0;
    int run_up = 0;  // what it costs to start a band, as a length
    int finish = 0;  // and what more it costs to end a column
  };
  struct Piece {
    bool is_slow;
    int column;  // among those of its kind
    int first, end;
  };

  // Chooses how many cuts. More of them pay for more run-ups, and fewer may leave workers idle in
  // the last wave of bands.
  static Bands plan(const Job& job, int workers) {
    constexpr int most_waves = 12;
    Bands best(job, 1);
    for (Count waves = 1; waves <= most_waves; ++waves) {
      auto cuts = static_cast<int>(std::clamp<Count>(
          waves * workers / (job.slow_columns + job.other_columns), 1, job.length));
      while (cuts > 1 && Bands(job, cuts).count() > waves * workers) --cuts;
      const Bands bands(job, cuts);
      if (bands.time(workers) < best.time(workers)) best = bands;
    }
    return best;
  }

  // Bands of about a given length on average, for workers of uneven speed. The later ones are ever
  // shorter, so that little is left for the last worker. That takes some waves.
  static Bands tapered(const Job& job, int workers, int mean_length) {
    Bands bands(job, std::max(divide_up(job.length, mean_length), 1));
    bands.is_tapered_ = true;
    return bands.cuts_ > 2 && bands.count() > 3 * Count{workers} ? bands : plan(job, workers);
  }

  Bands() = default;

  constexpr Count count() const { return slow_count() + Count{job_.other_columns} * cuts_; }

  constexpr Piece piece(int n) const {
    const bool is_slow = n < slow_count();
    if (!is_slow) n -= slow_count();
    const int columns = is_slow ? job_.slow_columns : job_.other_columns;
    const int cuts = is_slow ? slow_cuts_ : cuts_;
    // The first few bands are one longer than the rest, and the last is cut short.
    const int length = job_.length + std::min(job_.finish, job_.length / cuts / 2);
    const auto start = [&](int band) {
      const Count left = cuts - band;
      if (is_tapered_)
        return job_.length - static_cast<int>(job_.length * left * left / cuts / cuts);
      return std::min(band * (length / cuts) + std::min(band, length % cuts), job_.length);
    };
    return {is_slow, n % columns, start(n / columns), start(n / columns + 1)};
  }

 private:
  Bands(const Job& job, int cuts) : job_(job), cuts_(cuts) {
    const double others = static_cast<double>(job.length) / cuts;
    const double slow = std::max((others + job.run_up) / job.slowness - job.run_up, others / 2);
    slow_cuts_ = std::clamp(static_cast<int>(std::lround(job.length / slow)), cuts, job.length);
  }

  constexpr int slow_count() const { return job_.slow_columns * slow_cuts_; }
  Count time(int workers) const {
    return divide_up<Count>(count(), workers) * (divide_up(job_.length, cuts_) + job_.run_up);
  }

  Job job_;
  int cuts_ = 1;
  int slow_cuts_ = 1;
  bool is_tapered_ = false;
};

}  // namespace nijimi
