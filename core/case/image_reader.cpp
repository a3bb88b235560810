#include "case/common_reader.hpp"

namespace nijimi {
namespace {

std::vector<double> numbers_in(const Entry& entry) {
  std::vector<double> numbers;
  for (const Entry& item : entry.one_or_list()) numbers.push_back(item.number());
  return numbers;
}

void read_look(const Entry& entry, plot::Choice& image) {
  if (entry["title"]) image.title = entry["title"].text();
  if (entry["scale"]) image.scale = plot::scale_named(entry["scale"].choice(plot::scale_names));
  if (const Entry range = entry["range"]) {
    const std::vector<double> ends = numbers_in(range);
    if (ends.size() != 2) range.refuse("takes two numbers, as in [20, 100]");
    image.range = {ends[0], ends[1]};
  }
  if (const Entry contours = entry["contours"]; contours && !contours.is_true())
    image.contours = contours.is_false() ? std::vector<double>{} : numbers_in(contours);
  if (const Entry outlines = entry["outlines"]) {
    if (!outlines.is_true() && !outlines.is_false()) outlines.refuse("must be true or false");
    image.has_outlines = outlines.is_true();
  }
}

void read_subject(const Entry& entry, plot::Choice& image) {
  if (entry["field"]) image.field = entry["field"].text();
  for (int axis = 0; axis < 3; ++axis) {
    if (const Entry at = entry[std::string(axis_names[axis])])
      image.slices.push_back({axis, at.number()});
  }
  const Entry curves = entry["curves"];
  if (!curves || curves.is_false()) return;
  std::vector<std::string>& names = image.curves.emplace();
  if (curves.is_true()) return;
  for (const Entry& name : curves.one_or_list()) names.push_back(name.text());
}

}  // namespace

plot::Choice read_image(const Entry& entry, const ValueReader& values) {
  plot::Choice image{values.path(entry.is_table() ? entry["file"] : entry), entry.origin()};
  if (entry.is_table()) {
    entry.allow_only({"file", "field", "x", "y", "z", "curves", "range", "scale", "contours",
                      "outlines", "title"});
    read_subject(entry, image);
    read_look(entry, image);
  }
  plot::require_consistent(image);
  return image;
}

}  // namespace nijimi
