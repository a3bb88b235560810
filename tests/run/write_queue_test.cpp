#include "run/write_queue.hpp"

#include <future>

#include "solved.hpp"

namespace nijimi {
namespace {

TEST(WriteQueue, WritesInOrderWhileItsOwnerGoesOnAndFinishesBeforeItGoes) {
  std::vector<double> written;
  {
    std::promise<void> may_begin;
    WriteQueue queue(1000);
    queue.push({}, [begun = may_begin.get_future().share()](auto /*none*/) { begun.wait(); });
    for (const double value : {1, 2, 3}) {
      std::vector<double> values = queue.room_for(2);
      values = {value, -value};
      queue.push(values,
                 [&](auto given) { written.insert(written.end(), given.begin(), given.end()); });
    }
    EXPECT_FALSE(queue.is_idle());
    may_begin.set_value();
  }
  EXPECT_EQ(written, (std::vector<double>{1, -1, 2, -2, 3, -3}));
}

TEST(WriteQueue, SkipsWhatFollowsAFailureAndReportsIt) {
  bool has_gone_on = false;
  {
    std::promise<void> may_fail;
    WriteQueue queue(1000);
    queue.push({}, [failing = may_fail.get_future().share()](auto /*none*/) {
      failing.wait();
      throw std::runtime_error("the disk is full");
    });
    queue.push({}, [&](auto /*none*/) { has_gone_on = true; });
    may_fail.set_value();
    EXPECT_EQ(refusal([&] { queue.wait(); }), "the disk is full");
  }
  EXPECT_FALSE(has_gone_on);
}

}  // namespace
}  // namespace nijimi
