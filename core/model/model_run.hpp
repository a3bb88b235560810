#pragma once

#include <concepts>
#include <memory>

#include "case/case.hpp"
#include "model/model.hpp"
#include "parallel/device.hpp"
#include "ranks/context.hpp"

namespace nijimi {

// A case of one particular model.
struct ModelCase : Case {
  ModelCase() = default;
  ModelCase(const ModelCase&) = default;
  ModelCase(ModelCase&&) = default;
  ModelCase& operator=(const ModelCase&) = default;
  ModelCase& operator=(ModelCase&&) = default;
  virtual ~ModelCase() = default;

  // The same problem on the laid grid given or, if the case has its own, on that with each cell
  // cut into `refinement` along each axis. Its steps in time are finer to match.
  virtual std::unique_ptr<ModelCase> refined(const Laying& /*laying*/) const {
    throw InputError("this model cannot estimate its errors");
  }
  virtual bool can_refine() const { return false; }

  // For those who read its results.
  virtual std::vector<ReadingKind> reading_kinds() const { return {}; }
  virtual io::Scene scene() const { return {}; }  // but for the probes

 private:
  // The model refers to its case, so only what owns both may make one.
  friend class ModelRun;
  virtual std::unique_ptr<Model> make_model(const Context& context, const Method& method) const = 0;
};

// A case and the model that solves it.
class ModelRun {
 public:
  ModelRun(std::unique_ptr<const ModelCase> problem, const Context& context,
           const Method& method = {})
      : context_(context), case_(std::move(problem)) {
    const ProfileRegion region("nijimi::simulation::set_up");
    model_ = case_->make_model(context, method);
  }

  template <std::derived_from<ModelCase> Particular>
  ModelRun(Particular problem, const Context& context, const Method& method = {})
      : ModelRun(std::make_unique<const Particular>(std::move(problem)), context, method) {}

  const ModelCase& problem() const { return *case_; }
  Model& model() const { return *model_; }

  // Refuses a job that is too large for the memory, and else sets the initial state.
  Model& start() const {
    const ProfileRegion region("nijimi::simulation::start");
    context_.require_memory(model_->bytes_needed(), job_name(case_->grid));
    model_->start();
    return *model_;
  }

  static std::string job_name(const Grid& grid) {
    return "a grid of " + grid.describe_cells() + " cells";
  }

 private:
  Context context_;
  std::unique_ptr<const ModelCase> case_;
  std::unique_ptr<Model> model_;
};

}  // namespace nijimi
