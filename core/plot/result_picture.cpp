#include "plot/result_picture.hpp"

#include <fmt/format.h>

#include "io/result_file.hpp"
#include "io/stored_layout.hpp"
#include "plot/curve_picture.hpp"
#include "plot/field_picture.hpp"
#include "plot/page.hpp"

namespace nijimi::plot {
namespace {

Source stored_frame(const io::Path& result, const Grid& grid, Count frame) {
  auto opened = std::make_shared<std::map<std::string, io::StoredField>>();
  return {{}, grid.box(), [=](const std::string& field, const Box& box, std::span<double> values) {
            opened->try_emplace(field, result, field, frame).first->second.read(box, values);
          }};
}

// The nearest one. Its picture says when it is.
Count frame_at(const io::Path& result, const std::vector<double>& times, double time) {
  if (!(time >= 0 && time <= times.back() * (1 + 1e-6))) {
    throw InputError(fmt::format("{} has no frame at {} s; it runs from 0 to {} s", result.string(),
                                 time, times.back()));
  }
  return std::ranges::min_element(times, {}, [&](double each) { return std::abs(each - time); }) -
         times.begin();
}

}  // namespace

void plot_result(const io::Path& result, const Choice& choice, const std::optional<double>& time) {
  const std::vector<double> times = io::frame_times(result);
  if (times.empty()) throw InputError(result.string() + " has no whole frame");
  const io::ResultLayout layout = io::read_layout(result);
  if (choice.curves) {
    require_history(layout, choice);
    if (layout.readings.empty())
      throw InputError(result.string() +
                       " is of release 0.1.0, which kept its readings only in output.probes");
    if (times.size() == 1) throw InputError(result.string() + " has only its first frame");
    return write_curve_picture(layout, choice, times,
                               io::stored_readings(result, std::ssize(times)));
  }
  const bool is_animated = is_gif(choice.file) && !time;
  // A map is written when the run ends.
  const FieldView view(layout, choice, is_animated || time || std::ssize(times) < layout.frames);
  const Count first = is_animated ? 0
                      : time      ? frame_at(result, times, *time)
                                  : std::ssize(times) - 1;
  write_field_picture(view, std::span(times).subspan(first, is_animated ? times.size() : 1),
                      layout.frames == 1 ? 0 : std::max(times.back(), 1e-300),
                      view.take_relief(stored_frame(result, layout.grid, 0)), [&](Count frame) {
                        return view.take(stored_frame(result, layout.grid, first + frame));
                      });
}

}  // namespace nijimi::plot
