#pragma once

#include <functional>

namespace nijimi {

// While one lives, long work on this thread calls its function now and then, and those of any
// others. That may show progress, or throw to stop the work.
class Heartbeat {
 public:
  explicit Heartbeat(std::function<void()> listen);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

  static void beat();

  // For work that would be spoilt if it stopped half way.
  class Silence {
   public:
    Silence();
    ~Silence();
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;

   private:
    const Heartbeat* outer_;
  };

 private:
  std::function<void()> listen_;
  const Heartbeat* outer_;
};

}  // namespace nijimi
