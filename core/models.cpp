#include "models.hpp"

#include "case/settings.hpp"
#include "io/file.hpp"
#include "jobs/jobs.hpp"
#include "model_list.hpp"

namespace nijimi {
namespace {

// The first in the list is the default.
ModelKind kind_of(const Entry& root) {
  const std::vector<ModelKind> kinds = model_kinds();
  std::vector<std::string> names;
  names.reserve(kinds.size());
  for (const ModelKind& kind : kinds) names.push_back(kind.name);
  const std::string name = root["model"] ? root["model"].choice(names) : names.front();
  // A later model may have an earlier one's key too.
  for (auto later = kinds.rbegin(); later != kinds.rend(); ++later) {
    const ModelKind& kind = *later;
    if (name == names.front() && kind.name != name && !kind.telltale_key.empty() &&
        root[kind.telltale_key])
      root[kind.telltale_key].refuse("needs model = \"" + kind.name + "\" at the top of the file");
  }
  return *std::ranges::find(kinds, name, &ModelKind::name);
}

}  // namespace

std::unique_ptr<ModelCase> parse_case(const std::string& text, const std::filesystem::path& path,
                                      const std::vector<std::string>& overrides) {
  const Settings settings(text, path, overrides);
  auto problem = kind_of(settings.root()).read(settings.root(), path.parent_path());
  settings.stamp(*problem);
  return problem;
}

std::unique_ptr<ModelCase> read_case(const std::filesystem::path& path,
                                     const std::vector<std::string>& overrides) {
  return parse_case(io::read_text(path), path, overrides);
}

std::vector<std::string> reading_kinds() {
  std::vector<std::string> all;
  for (const ModelKind& kind : model_kinds())
    all.insert(all.end(), kind.reading_kinds.begin(), kind.reading_kinds.end());
  return all;
}

bench::Benchmarks all_benchmarks() {
  bench::Benchmarks all{{"himeno", bench::himeno}, {"jobs", bench::time_jobs}};
  for (bench::Benchmarks& more : model_benchmarks()) all.merge(more);
  return all;
}

}  // namespace nijimi
