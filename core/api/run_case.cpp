#include "api/calls.hpp"
#include "models.hpp"
#include "nijimi/nijimi.hpp"
#include "run/result_layout.hpp"
#include "run/study.hpp"

namespace nijimi {

std::map<std::string, double> run_case(const std::filesystem::path& file,
                                       const std::vector<std::string>& overrides) {
  require_all_threads();
  const auto [run, result] = run_study(read_case(file, overrides), Context{});
  if (!result.summary.passes()) throw RunFailure(result.summary.failure());
  return by_name(all_readings(run->model().clock(), result.summary, result.readings));
}

}  // namespace nijimi
