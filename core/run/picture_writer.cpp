#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/sum.hpp"
#include "io/gif.hpp"
#include "io/png.hpp"
#include "io/result_file.hpp"
#include "plot/plot.hpp"
#include "run/output.hpp"

namespace nijimi {
namespace {

constexpr std::string_view spool_mark = "nijimi gif spool";

// The cells that a picture shows, on every rank.
std::vector<double> gather_samples(Model& model, const FieldInfo& field, const plot::View& view) {
  const Box& samples = view.samples();
  std::vector<double> values(samples.count());
  std::vector<std::optional<Cell>> cells(samples.hi[0]);
  std::vector<double> read;
  for (int y = 0; y < samples.hi[1]; ++y) {
    Box reach;
    for (int x = 0; x < samples.hi[0]; ++x) {
      const auto& cell = cells[x] = view.cell_of({x, y, 0});
      if (cell) reach = reach.joined(Box::around(*cell));
      if (!cell) values[samples.position({x, y, 0})] = NAN;
    }
    for (const Box& part : slabs(reach.clipped(model.block()))) {
      read.resize(part.count());
      model.read(field.name, part, read);
      for (int x = 0; x < samples.hi[0]; ++x) {
        const auto& cell = cells[x];
        if (cell && part.contains(*cell))
          values[samples.position({x, y, 0})] = read[part.position(*cell)];
      }
    }
  }
  model.ranks().sum(values);
  return values;
}

std::string label_of(const FieldInfo& field) {
  std::string label = field.name;
  std::replace(label.begin(), label.end(), '_', ' ');
  return field.units.empty() ? label
                             : label + " (" + (field.units == "degC" ? "C" : field.units) + ")";
}

FieldInfo shown_field(const Model& model, const Image& image, bool is_animated) {
  const FieldTable maps = with_role(model.fields(), FieldInfo::Role::map);
  if (image.field.empty()) return is_animated || maps.empty() ? model.main_field() : maps.front();
  std::vector<std::string> names;
  for (const FieldInfo& field : model.fields()) {
    if (field.role == FieldInfo::Role::internal ||
        (is_animated && field.role != FieldInfo::Role::frames))
      continue;
    names.push_back(field.name);
    if (field.name != image.field) continue;
    if (field.is_on_ground && image.slice)
      throw InputError(image.origin + ": " + field.name +
                       " lies on the ground, so it has no slice");
    return field;
  }
  throw InputError(fmt::format("{}: this run has no field {} to {} (it has: {})", image.origin,
                               image.field, is_animated ? "animate" : "draw",
                               fmt::join(names, ", ")));
}

void widen(Extremes& range, const std::vector<double>& values) {
  for (const double value : values) {
    if (!std::isnan(value)) range.add(value);
  }
}

// A PNG, by default of the model's first map or else of the end; or a GIF. A GIF's colours must
// mean the same in every frame, so its samples wait in a file beside it until the run is over.
class PictureWriter : public OutputWriter {
 public:
  PictureWriter(const Case& problem, Model& model, const Image& image)
      : path_(image.file),
        spool_path_(path_.string() + ".frames"),
        is_animated_(io::extension_of(path_) == ".gif"),
        is_steady_(!problem.time),
        result_(problem.output.file),
        model_(model),
        field_(shown_field(model, image, is_animated_)),
        plot_{{problem.grid, field_.is_on_ground, image.slice}, label_of(field_), field_.style},
        frame_bytes_(plot_.view.samples().count() * Count{sizeof(double)}) {}

  std::vector<io::Path> paths() const override { return {path_}; }

  io::Path spool() const override { return is_animated_ ? spool_path_ : io::Path(); }

  // Of the last frame only, since frames are large. If there is a result file, the spool is rebuilt
  // from that and needs no check.
  double checksum(Count frames) const override {
    if (!is_animated_ || !result_.empty()) return 0;
    io::File spool(spool_path_, io::File::Mode::read);
    const Count end = (is_spool(spool_path_) ? std::ssize(spool_mark) : 0) + frames * frame_bytes_;
    if (spool.size() < end) refuse_to_resume(spool_path_, "frames");
    return checksum_of(spool.contents().substr(end - frame_bytes_, frame_bytes_));
  }

  void open(const Frames& frames) override {
    times_ = frames.times;
    if (!is_animated_ || !model_.ranks().is_first()) return;
    if (frames.recorded == 0 || !result_.empty()) start_spool(frames.recorded);
    spool_.emplace(spool_path_, io::File::Mode::update);
    first_byte_ = is_spool(spool_path_) ? std::ssize(spool_mark) : 0;
    if (spool_->size() < start_of(frames.recorded)) refuse_to_resume(spool_path_, "frames");
  }

  void record(Count frame, const Summary& /*summary*/) override {
    if (!is_animated_) return;
    const std::vector<double> values = gather_samples(model_, field_, plot_.view);
    if (spool_) spool_->write_at(start_of(frame), std::as_bytes(std::span(values)));
  }

  void secure() override {
    if (spool_) spool_->sync();
  }

  void finish() override {
    for (const FieldInfo& field : model_.fields()) {
      if (field.style == plot::Style::relief && field_.style == plot::Style::layer &&
          !plot_.view.is_aloft())
        plot_.relief = gather_samples(model_, field, plot_.view);
    }
    if (spool_) write_animation(*spool_);
    if (is_animated_) return;

    const std::vector<double> values = gather_samples(model_, field_, plot_.view);
    Extremes range;
    widen(range, values);
    if (model_.ranks().is_first())
      io::write_png(path_, plot_.draw(values, range.min, range.max, caption(times_.back())));
  }

 private:
  Count start_of(Count frame) const { return first_byte_ + frame * frame_bytes_; }

  // With any earlier frames that the result has.
  void start_spool(Count frames) const {
    const io::AsideGuard guard(spool_path_);
    io::File spool(io::aside(spool_path_), io::File::Mode::create);
    spool.append(spool_mark);
    for (Count frame = 0; frame < frames; ++frame) {
      io::StoredField field(result_, field_.name, frame);
      std::vector<double> values;
      visit_cells(plot_.view.samples(), [&](const Cell& sample) {
        const auto cell = plot_.view.cell_of(sample);
        values.push_back(cell ? field.at(*cell) : NAN);
      });
      spool.write_at(spool.size(), std::as_bytes(std::span(values)));
    }
    io::put_in_place(spool_path_);
  }

  std::string caption(double time) const {
    return is_steady_ ? "steady" : "t = " + brief(time) + " s";
  }

  void write_animation(io::File& spool) {
    std::vector<double> values(plot_.view.samples().count());
    const auto load = [&](Count frame) {
      spool.read_at(start_of(frame), std::as_writable_bytes(std::span(values)));
    };
    Extremes range;
    for (Count frame = 0; frame < std::ssize(times_); ++frame) {
      load(frame);
      widen(range, values);
    }
    io::write_gif(path_, std::ssize(times_), [&](Count frame) {
      load(frame);
      return plot_.draw(values, range.min, range.max, caption(times_[frame]));
    });
  }

  io::Path path_, spool_path_;
  bool is_animated_, is_steady_;
  io::Path result_;
  std::vector<double> times_;
  Model& model_;
  FieldInfo field_;
  plot::Plot plot_;
  Count frame_bytes_;
  Count first_byte_ = 0;
  std::optional<io::File> spool_;  // on the first rank
};

}  // namespace

bool is_spool(const io::Path& path) {
  return io::File(path, io::File::Mode::read).contents().starts_with(spool_mark);
}

std::unique_ptr<OutputWriter> make_picture_writer(const Case& problem, Model& model,
                                                  const Image& image) {
  return std::make_unique<PictureWriter>(problem, model, image);
}

}  // namespace nijimi
