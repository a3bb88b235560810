#include "commands.hpp"
#include "io/claim.hpp"
#include "io/result_file.hpp"
#include "plot/page.hpp"
#include "plot/result_picture.hpp"

namespace nijimi::app {
namespace {

struct PlotArguments {
  io::Path result;
  plot::Choice choice;
  std::optional<double> time;
  bool force = false;
};

void draw(PlotArguments& arguments) {
  plot::Choice& choice = arguments.choice;
  if (!io::is_result(arguments.result))
    throw InputError(
        arguments.result.string() +
        " is not a result as nijimi writes it; a run gives one if its case has output.file");
  choice.origin = choice.file.string();
  plot::require_consistent(choice);
  if (choice.curves && arguments.time)
    throw InputError("--curves shows the whole run, so it takes no --time");
  const io::Claim claim(choice.file);
  if (!claim.is_granted()) throw InputError("another run is writing " + choice.file.string());
  if (exists(choice.file) && equivalent(choice.file, arguments.result))
    throw InputError("cannot write " + choice.file.string() + ": it is the result itself");
  if (exists(choice.file) && !arguments.force)
    throw InputError(choice.file.string() + " already exists; --force replaces it");
  plot::plot_result(arguments.result, choice, arguments.time);
}

// Such as 1,2,3. A picture's name may come after it.
CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& about,
                      const std::function<void(const std::vector<double>&)>& take) {
  return command.add_option_function(name, take, about)->delimiter(',')->allow_extra_args(false);
}

void add_subject_options(CLI::App& command, PlotArguments& arguments) {
  plot::Choice& choice = arguments.choice;
  command.add_option("--field", choice.field,
                     "By default the main one, or a flood's greatest depth");
  command.add_option("--time", arguments.time, "The frame nearest to this, in seconds (the last)");
  for (int axis = 0; axis < 3; ++axis) {
    command.add_option_function<double>(
        "--" + std::string(axis_names[axis]),
        [&choice, axis](double at) {
          choice.slices.push_back({axis, at});
        },
        "A slice here, in metres (three through the extreme value)");
  }
  // Its names are optional, so the word after it may be the picture's.
  const auto take_curves = [&choice](const std::string& word) {
    std::vector<std::string>& names = choice.curves.emplace();
    if (choice.file.empty() && plot::is_picture_name(word))
      choice.file = word;
    else if (!word.empty())
      names = CLI::detail::split(word, ',');
  };
  command
      .add_option_function<std::string>("--curves", take_curves,
                                        "Readings against time (probes and flows)")
      ->expected(0, 1)
      ->type_name("[NAME,...]");
}

void add_look_options(CLI::App& command, plot::Choice& choice) {
  add_list(command, "--range", "Of the colours, or of the curves' axis",
           [&](const std::vector<double>& ends) {
             if (ends.size() != 2) throw InputError("--range takes two numbers, as in 20,100");
             choice.range = {ends[0], ends[1]};
           })
      ->type_name("LOW,HIGH");
  command
      .add_option_function<std::string>(
          "--scale", [&](const std::string& name) { choice.scale = plot::scale_named(name); },
          "By default linear, or sqrt for water")
      ->check(CLI::IsMember(plot::scale_names));
  CLI::Option* levels =
      add_list(command, "--contours", "Their values (those of the colour bar's ticks)",
               [&](const std::vector<double>& values) { choice.contours = values; })
          ->type_name("VALUE,...");
  command
      .add_flag_callback(
          "--no-contours", [&] { choice.contours.emplace(); }, "Leave them out")
      ->excludes(levels);
  command.add_flag_callback(
      "--no-outlines", [&] { choice.has_outlines = false; },
      "Leave out materials, probes and structures");
  command.add_option("--title", choice.title, "In place of the field's name and time");
}

}  // namespace

Action plot_command(CLI::App& command) {
  const auto arguments = std::make_shared<PlotArguments>();
  command.add_option("result", arguments->result, "A run's output.file")->required();
  command.add_option("picture", arguments->choice.file,
                     "A .png, .svg or .gif (the result's name, with .png)");
  add_subject_options(command, *arguments);
  add_look_options(command, arguments->choice);
  command.add_flag("--force", arguments->force, "Replace an existing picture");
  return [arguments](const Communicator& ranks) {
    io::Path& picture = arguments->choice.file;
    if (picture.empty()) picture = io::Path(arguments->result).replace_extension(".png");
    ranks.on_first([&] { draw(*arguments); });
    return Outcome{{{"FILE", picture.string()}}};
  };
}

}  // namespace nijimi::app
