// The shared layers with a model that they have never heard of: sound in a closed pipe, with a
// velocity on faces and two balances. These also run on several ranks.

#include "grid/halo.hpp"
#include "io/result_file.hpp"
#include "model/field_statistics.hpp"
#include "run/checkpoint.hpp"
#include "run/time_loop.hpp"
#include "solved.hpp"

namespace nijimi {
namespace {

constexpr int pipe_cells = 48;

// Staggered leapfrog at a Courant number of 1, which is exact.
void step_sound(const Halo& halo, const Field<double>& pressure, const Field<double>& velocity) {
  halo.fill(pressure);
  const Box between_cells = velocity.owned().clipped({{1, 0, 0}, {pipe_cells, 1, 1}});
  for_each_cell(
      "nijimi::test::velocity", between_cells, KOKKOS_LAMBDA(int i, int j, int k) {
        velocity(i, j, k) += pressure(i - 1, j, k) - pressure(i, j, k);
      });
  halo.fill(velocity);
  for_each_cell(
      "nijimi::test::pressure", pressure.owned(), KOKKOS_LAMBDA(int i, int j, int k) {
        pressure(i, j, k) += velocity(i, j, k) - velocity(i + 1, j, k);
      });
}

struct UnitWeight {
  constexpr double operator()(Count /*cell*/) const { return 1; }
};

class Pipe : public Model {
 public:
  Pipe(const Grid& grid, const Communicator& ranks)
      : local_(ranks, grid, all_axes, {}), halo_(local_, {}) {}

  const LocalGrid& local_grid() const override { return local_; }
  FieldTable fields() const override {
    return {{.name = "pressure", .units = "Pa", .is_state = true},
            {.name = "velocity", .place = Place::x_faces, .is_state = true},
            {.name = "dye", .role = FieldInfo::Role::internal, .is_state = true}};
  }
  Plan plan() const override { return {"explicit", "general"}; }
  const Clock& clock() const override { return clock_; }

  void start() override {
    for (const FieldInfo& field : fields())
      fields_[field.name] = Field<double>("nijimi::test::field", local_.layout, field.place);
    const Box pulse = Box::around({10, 0, 0}).clipped(block());
    for (const char* name : {"pressure", "dye"}) {
      if (!pulse.empty()) write_state(name, pulse, std::array{1.0});
    }
  }

  void advance(double stop, Count most_steps) override {
    for (; clock_.time < stop && most_steps > 0; --most_steps, ++clock_.steps, ++clock_.time)
      step_sound(halo_, fields_["pressure"], fields_["velocity"]);
  }

  Summary summary() override {
    const auto of = [&](const char* name) {
      return statistics_of(ranks(), fields_[name].read_only(), local_.grid(), clock_.time,
                           UnitWeight{});
    };
    const FieldStatistics air = of("pressure");
    const double dye = of("dye").stored.value();
    return {air.values.min,
            air.values.max,
            {{"air", air.stored.value(), std::abs(air.stored.value() - 1)},
             {"dye", dye, std::abs(dye - 1)}}};
  }
  Readings readings() override { return {}; }

  void read(const std::string& name, const Box& box, std::span<double> values) override {
    read_state(name, box, values);
    if (fields_[name].place == Place::centres) return;
    std::vector<double> upper(values.size());
    read_state(name, box.moved({1, 0, 0}), upper);
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = (values[n] + upper[n]) / 2;
  }
  void read_state(const std::string& name, const Box& box, std::span<double> values) override {
    download(fields_[name], box, values);
  }
  void write_state(const std::string& name, const Box& box,
                   std::span<const double> values) override {
    upload(values, box, fields_[name]);
  }
  RestartState restart_state() override { return {}; }
  void restore(const Clock& clock, const RestartState& /*restart*/) override { clock_ = clock; }

 private:
  LocalGrid local_;
  Halo halo_;
  std::map<std::string, Field<double>> fields_;
  Clock clock_;
};

struct PipeCase : ModelCase {
  explicit PipeCase(double end) {
    grid.size[0] = grid.cells[0] = pipe_cells;
    time = Time{end, 1, "", Scheme::explicit_steps};
  }

  std::unique_ptr<Model> make_model(const Context& context,
                                    const Method& /*method*/) const override {
    return std::make_unique<Pipe>(grid, context.ranks);
  }
};

// In the first rank's folder.
io::Path shared_path(const std::string& name) {
  const std::string own = io::Path(temporary_file("folder", "")).replace_filename(name);
  const Communicator& ranks = test_context().ranks;
  const auto letters = ranks.concatenate(ranks.is_first() ? std::vector(own.begin(), own.end())
                                                          : std::vector<char>{});
  return {letters.begin(), letters.end()};
}

TEST(OtherModel, ItsTableDecidesTheResultAndTheMemory) {
  PipeCase problem(2 * pipe_cells);
  problem.output.file = shared_path("pipe.h5");
  const ModelRun run(problem, test_context());
  EXPECT_EQ(run.model().bytes_needed(), 3 * 8 * run.model().local_grid().layout.size);
  run_to_end(run);

  EXPECT_EQ(io::field_names(problem.output.file),
            (std::vector<std::string>{"pressure", "velocity"}));
  // After sound has gone there and back, the pipe is as it began.
  io::StoredField pressure(problem.output.file, "pressure", 1);
  EXPECT_EQ(pressure.unit, "Pa");
  for (int i = 0; i < pipe_cells; ++i) EXPECT_EQ(pressure.at({i, 0, 0}), i == 10 ? 1 : 0);
}

TEST(OtherModel, EachBalanceIsReadAndChecked) {
  const ModelRun run(PipeCase(5), test_context());
  Model& model = run.start();
  EXPECT_TRUE(model.summary().passes());
  if (model.block().contains({0, 0, 0}))
    model.write_state("dye", Box::around({}), std::array{0.25});
  const Summary summary = model.summary();
  EXPECT_FALSE(summary.passes());
  EXPECT_EQ(summary.readings().at("BALANCE.air"), 0);
  EXPECT_EQ(summary.readings().at("BALANCE"), 0.25);
  EXPECT_EQ(summary.readings().at("MASS.dye"), 1.25);
}

TEST(OtherModel, ACheckpointKeepsEveryFace) {
  const PipeCase problem(60);
  const io::Path path = shared_path("pipe.checkpoint");
  const ModelRun first(problem, test_context());
  const ModelRun second(problem, test_context());
  Model& unbroken = first.start();
  Model& resumed = second.start();
  // The far wall becomes a piston, so that its face matters.
  const Box far_face = Box::around({pipe_cells, 0, 0});
  if (unbroken.local_grid().layout.ends_at_wall[0])
    unbroken.write_state("velocity", far_face, std::array{0.5});
  unbroken.advance(25, 25);
  const Provenance provenance(problem, unbroken, {});
  Checkpoint(path, problem, unbroken, provenance).write(std::array{0.0}, 0);
  Checkpoint(path, problem, resumed, provenance).restore_model();

  unbroken.advance(60, 60);
  resumed.advance(60, 60);
  EXPECT_EQ(resumed.summary().stored(), 1 - 0.5 * 60);
  visit_state(unbroken, [&](const FieldInfo& field, const Box& box, std::span<double> expected) {
    std::vector<double> values(expected.size());
    unbroken.read_state(field.name, box, expected);
    resumed.read_state(field.name, box, values);
    EXPECT_TRUE(std::ranges::equal(values, expected)) << field.name;
  });
}

}  // namespace
}  // namespace nijimi
