#include "api/threads.hpp"
#include "models.hpp"
#include "nijimi/nijimi.hpp"
#include "run/study.hpp"

namespace nijimi {

std::map<std::string, double> run_case(const std::filesystem::path& file,
                                       const std::vector<std::string>& overrides) {
  require_all_threads();
  const auto [simulation, result] = run_study(read_case(file, overrides), Context{});
  if (!result.summary.fault.empty()) throw RunFailure(result.summary.fault);
  if (!result.summary.passes())
    throw RunFailure("the balance is out by " + brief(result.summary.balance()));
  const Clock& clock = simulation->model().clock();
  std::map<std::string, double> numbers{{"TIME", clock.time},
                                        {"STEPS", static_cast<double>(clock.steps)}};
  for (const Reading& reading : result.summary.readings()) numbers[reading.name] = reading.value;
  for (const Reading& reading : result.readings) numbers[reading.name] = reading.value;
  return numbers;
}

}  // namespace nijimi
