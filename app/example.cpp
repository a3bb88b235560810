#include <fmt/format.h>

#include <map>

#include "commands.hpp"
#include "example_files.hpp"
#include "io/file.hpp"

namespace nijimi::app {
namespace {

using ExampleFiles = std::vector<ExampleFile>;

bool is_case(const ExampleFile& file) { return file.path.ends_with(".toml"); }

// A folder is one example. So is a case outside any, with the files that it names.
std::map<std::string, ExampleFiles> all_examples() {
  std::map<std::string, ExampleFiles> examples;
  for (const ExampleFile& file : example_files) {
    const io::Path path = file.path;
    if (path.has_parent_path()) examples[path.parent_path()].push_back(file);
    if (path.has_parent_path() || !is_case(file)) continue;
    ExampleFiles& own = examples[path.stem()] = {file};
    std::ranges::copy_if(example_files, std::back_inserter(own), [&](const ExampleFile& other) {
      return file.contents.find(fmt::format("\"{}\"", other.path)) != std::string_view::npos;
    });
  }
  return examples;
}

// The first sentence of its first case.
std::string about(const ExampleFiles& files) {
  std::string comment;
  for (std::string_view text = files.front().contents; text.starts_with("# ");)
    comment += std::string(take_line(text).substr(2)) + ' ';
  return comment.substr(0, comment.find(". ") + 1);
}

Outcome copy_example(const std::string& name, bool force) {
  const auto examples = all_examples();
  const auto found =
      examples.find(lower_case(name.ends_with(".toml") ? name.substr(0, name.size() - 5) : name));
  if (found == examples.end()) {
    std::vector<std::string> names;
    names.reserve(examples.size());
    for (const auto& entry : examples) names.push_back(entry.first);
    throw InputError("there is no example " + name + " (nijimi example lists them)" +
                     suggestion(name, names));
  }
  // Two examples may share a file.
  const auto is_in_place = [](const io::Path& path, const ExampleFile& file) {
    return exists(path) && io::File(path, io::File::Mode::read).contents() == file.contents;
  };
  for (const ExampleFile& file : found->second) {
    const io::Path path = io::Path(file.path).filename();
    if (!force && exists(path) && !is_in_place(path, file))
      throw InputError(path.string() + " already exists; --force replaces it");
  }
  Outcome outcome{.summary = about(found->second) + "\n"};
  for (const ExampleFile& file : found->second) {
    const io::Path path = io::Path(file.path).filename();
    if (!is_in_place(path, file)) io::write_whole(path, file.contents);
    outcome.report.emplace_back("FILE", path);
    if (is_case(file)) outcome.summary += fmt::format("  nijimi run {}\n", path.string());
  }
  return outcome;
}

}  // namespace

Action example_command(CLI::App& command) {
  const auto name = std::make_shared<std::string>();
  const auto force = std::make_shared<bool>(false);
  command.add_option("name", *name, "Without one, they are listed");
  command.add_flag("--force", *force, "Replace files that have been changed");
  return [name, force](const Communicator& ranks) {
    Outcome outcome;
    if (!name->empty()) ranks.on_first([&] { outcome = copy_example(*name, *force); });
    if (!name->empty()) return outcome;
    for (const auto& [each, files] : all_examples())
      outcome.report.emplace_back(each, about(files));
    return outcome;
  };
}

}  // namespace nijimi::app
