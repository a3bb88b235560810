// Watches runs through Kokkos Tools, as a profiler would.

#include <algorithm>
#include <set>

#include "parallel/kokkos.hpp"
#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Space = Kokkos_Profiling_SpaceHandle;

std::uint64_t largest_copy = 0;
std::set<std::string> labels;

const char* const plate = R"(
  grid = { cells = [400, 300], size = [4, 3] }
  material = [{ conductivity = 1 }]
  initial.value = "x"
  boundary = { x_min = { value = 1 }, y = "periodic" }
  time = { end = 0.002, scheme = "explicit" })";
const char* const with_inclusion =
    "material=[{conductivity=1},{conductivity=0.1,source=\"t\",ball={centre=[2,1],radius=0.5}}]";

TEST(Tools, NoFieldIsCopiedWhileStepping) {
  for (const auto& overrides :
       {std::vector<std::string>{}, std::vector<std::string>{with_inclusion}}) {
    for (const bool is_tuned : {true, false}) {
      const ModelRun run(parse_case(plate, "plate.toml", overrides), test_context(), {is_tuned});
      Model& model = run.start();
      tools::set_begin_deep_copy_callback(
          [](Space, const char*, const void*, Space, const char*, const void*,
             std::uint64_t bytes) { largest_copy = std::max(largest_copy, bytes); });
      largest_copy = 0;
      model.advance(0.002, 1000);
      EXPECT_GT(model.clock().steps, 50);
      EXPECT_LT(largest_copy, 400 * 300 / 8);
      model.summary();  // reads each patch's tally, and values along surfaces that cut cells
      EXPECT_LT(largest_copy, 400 * 300 / 2);

      // The watch does see a field when one is read.
      visit_slabs(model, model.main_field(), [](const Box&, std::span<const double>) {});
      EXPECT_EQ(largest_copy, 400 * 300 * sizeof(double));
      tools::set_begin_deep_copy_callback(nullptr);
    }
  }
}

TEST(Tools, KernelsArraysAndRegionsAreLabelled) {
  const auto note_kernel = [](const char* label, std::uint32_t, std::uint64_t*) {
    labels.insert(label);
  };
  tools::set_begin_parallel_for_callback(note_kernel);
  tools::set_begin_parallel_reduce_callback(note_kernel);
  tools::set_begin_parallel_scan_callback(note_kernel);
  tools::set_allocate_data_callback(
      [](Space, const char* label, const void*, std::uint64_t) { labels.insert(label); });
  tools::set_push_region_callback([](const char* label) { labels.insert(label); });
  const Solved uniform(plate);
  const Solved mixed(plate, {with_inclusion});
  const Solved implicit(plate, {with_inclusion, "time.scheme=implicit", "time.step=0.002"});
  Solved::example("plate");
  Solved::example("town", {"time.end=1"});
  tools::set_push_region_callback(nullptr);
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_begin_parallel_reduce_callback(nullptr);
  tools::set_begin_parallel_scan_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);

  EXPECT_GT(labels.size(), 30U);
  for (const char* label :
       {"nijimi::array::scan", "nijimi::flood::surface", "nijimi::rivers::volume",
        "nijimi::simulation::set_up", "nijimi::run::advance", "nijimi::solve::iterate",
        "nijimi::diffusion::explicit_steps", "nijimi::flood::rivers"})
    EXPECT_EQ(labels.count(label), 1U) << label;
  for (const std::string& label : labels) {
    const bool has_topic_and_step =
        label.starts_with("nijimi::") && std::count(label.begin(), label.end(), ':') == 4;
    EXPECT_TRUE(has_topic_and_step || label.starts_with("Kokkos")) << label;
  }
}

}  // namespace
}  // namespace nijimi::diffusion
