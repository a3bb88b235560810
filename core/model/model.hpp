#pragma once

#include <map>
#include <optional>
#include <span>

#include "grid/local_grid.hpp"
#include "model/field_info.hpp"
#include "model/readings.hpp"

namespace nijimi {

struct Clock {
  double time = 0;
  Count steps = 0;
  Count iterations = 0;
};

// How a case is computed.
struct Plan {
  std::string scheme;            // in time
  std::string schedule;          // the order in which cells are updated
  std::optional<double> step{};  // the longest; none if it is chosen as the run goes
  std::optional<Count> steps{};
  Count steps_per_pass = 1;  // it runs at full speed when it is asked for multiples of this
};

// Beside the clock and the fields, all that a run needs to go on as if it had never stopped.
using RestartState = std::map<std::string, std::vector<double>>;

// What the time loop needs of a physical model. Every rank makes each call, but for those
// that read and write fields.
class Model {
 public:
  virtual ~Model() = default;

  virtual const LocalGrid& local_grid() const = 0;
  const Communicator& ranks() const { return local_grid().ranks; }
  const Box& block() const { return local_grid().layout.block; }

  virtual FieldTable fields() const = 0;
  FieldInfo main_field() const { return fields().front(); }

  virtual bool is_single() const { return false; }
  // Whether a float can hold what read gives.
  virtual bool has_single_results() const { return false; }

  // What start takes of the device's memory: for the fields, and besides.
  double bytes_needed() const {
    return bytes_of(fields(), local_grid().layout, is_single()) + working_bytes();
  }
  virtual double working_bytes() const { return 0; }

  virtual Plan plan() const = 0;
  // What the user should know about that.
  virtual std::vector<std::string> notes() const { return {}; }

  // Takes the memory and sets the initial state. Only the calls above may come before it.
  virtual void start() = 0;

  // Takes up to `most_steps` towards `stop`, and lands on it exactly. A pause changes no result.
  // A steady model finds its steady state.
  virtual void advance(double stop, Count most_steps) = 0;
  virtual const Clock& clock() const = 0;

  // Throws a RunFailure that names the time and place of any value that is not finite.
  virtual Summary summary() = 0;
  virtual Readings readings() = 0;

  // A field as results show it: at the centres of a box within this rank's block.
  virtual void read(const std::string& field, const Box& box, std::span<double> values) = 0;
  // A field of the state as the model holds it, at its own place.
  virtual void read_state(const std::string& field, const Box& box, std::span<double> values) {
    read(field, box, values);
  }
  virtual void write_state(const std::string& field, const Box& box,
                           std::span<const double> values) = 0;

  // Gives a whole field that results show new values, on a single rank. The balance counts what
  // that adds. Values that will not do are refused before anything changes.
  virtual std::vector<std::string> writable_fields() const { return {}; }
  virtual void change(const std::string& /*field*/, std::span<const double> /*values*/) {}

  virtual RestartState restart_state() = 0;
  // What read gave, where read_state gave 0, when that was taken.
  virtual double zero_of_state(const RestartState& /*restart*/) const { return 0; }
  // After the fields have been written. A field that an older format lacks has not been, and such
  // an entry is empty.
  virtual void restore(const Clock& clock, const RestartState& restart) = 0;
};

// Calls visit(box, values) for slabs that cover this rank's block.
template <class Visit>
void visit_slabs(Model& model, const FieldInfo& field, const Visit& visit) {
  std::vector<double> values;
  for (const Box& slab : slabs(field.among(model.block(), model.local_grid().grid()))) {
    values.resize(slab.count());
    model.read(field.name, slab, values);
    visit(slab, std::span<const double>(values));
  }
}

// Calls visit(field, box, room for its values) for slabs that cover this rank's part of the state.
template <class Visit>
void visit_state(const Model& model, const Visit& visit) {
  std::vector<double> values;
  const LocalGrid& local = model.local_grid();
  for (const FieldInfo& field : state_of(model.fields())) {
    for (const Box& slab : slabs(field.among(local.layout.owned(field.place), local.grid()))) {
      values.resize(slab.count());
      visit(field, slab, std::span(values));
    }
  }
}

}  // namespace nijimi
