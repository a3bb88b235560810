// The options that several commands share.

#include "base/error.hpp"
#include "commands.hpp"
#include "io/file.hpp"

namespace nijimi::app {

void add_precision_option(CLI::App& command, bool& is_single) {
  command
      .add_option_function<std::string>(
          "--precision", [&](const std::string& name) { is_single = name == "single"; },
          "double (the default) or single")
      ->check(CLI::IsMember({"double", "single"}));
}

void add_solver_options(CLI::App& command, Method& method, std::filesystem::path& save) {
  command
      .add_option_function<std::string>(
          "--method", [&](const std::string& name) { method.is_tuned = name == "tuned"; },
          "tuned (the default) or reference; the results are the same")
      ->check(CLI::IsMember({"tuned", "reference"}));
  add_precision_option(command, method.is_single);
  const auto set_save = [&](const std::string& name) {
    if (io::extension_of(name) != ".npy")
      throw InputError("--save " + name + ": the name must end in .npy");
    save = name;
  };
  command.add_option_function<std::string>("--save", set_save, "Write the final field")
      ->type_name("FILE.npy");
}

}  // namespace nijimi::app
