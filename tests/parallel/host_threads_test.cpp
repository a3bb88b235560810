#include "parallel/host_threads.hpp"

#include <thread>

#include "solved.hpp"

namespace nijimi {
namespace {

TEST(HostThreads, SampleEachCellInItsPlace) {
  for (const Box& box : {Box{{-3, 2, 1}, {200, 90, 70}}, Box{{5, 0, 0}, {700'001, 2, 1}}}) {
    const auto samples =
        sample_on_host<Count>(box, [&](const Cell& cell) { return box.position(cell); });
    ASSERT_EQ(samples.size(), box.count());
    Count misplaced = 0;
    for (Count n = 0; n < samples.size(); ++n) misplaced += samples[n] != n ? 1 : 0;
    EXPECT_EQ(misplaced, 0);
  }
}

TEST(HostThreads, PassOnTheFailureOfTheFirstTaskThatFails) {
  const auto fail_from_three = [](Count n) {
    if (n == 3) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (n >= 3) throw std::runtime_error("task " + std::to_string(n));
  };
  EXPECT_EQ(refusal([&] { for_each_task_on_host(50, fail_from_three); }), "task 3");
}

}  // namespace
}  // namespace nijimi
