#include "plot/curve_picture.hpp"
#include "plot/field_picture.hpp"
#include "plot/page.hpp"
#include "plot/result_picture.hpp"
#include "run/output.hpp"
#include "run/result_layout.hpp"
#include "run/spool.hpp"

namespace nijimi {
namespace {

plot::Source source_of(Model& model) {
  return {model.ranks(), model.block(),
          [&model](const std::string& field, const Box& box, std::span<double> values) {
            model.read(field, box, values);
          }};
}

// A PNG or an SVG of the end.
class StillWriter : public OutputWriter {
 public:
  StillWriter(const io::ResultLayout& layout, Model& model, const plot::Choice& choice)
      : model_(model), view_(layout, choice, false) {}

  std::vector<io::Path> paths() const override { return {view_.choice().file}; }

  void finish() override {
    plot::Snapshot snapshot = view_.take(source_of(model_));
    const std::vector<double> relief = view_.take_relief(source_of(model_));
    const double end = model_.clock().time;
    model_.ranks().on_first([&] {
      plot::write_field_picture(view_, std::array{end}, end, relief,
                                [&](Count /*frame*/) { return snapshot; });
    });
  }

 private:
  Model& model_;
  plot::FieldView view_;
};

// A picture of the whole run, whose scale is known only at the end. It is drawn from the result.
// Without one, what it needs of each frame waits in a spool.
class WholeRunWriter : public OutputWriter {
 public:
  WholeRunWriter(const Case& problem, Model& model, plot::Choice choice)
      : model_(model), choice_(std::move(choice)), result_(problem.output.file) {}

  std::vector<io::Path> paths() const override { return {choice_.file}; }
  io::Path spool() const override { return choice_.file.string() + ".frames"; }

  // Of the last frame only, since frames are large.
  double checksum(Count frames) const override {
    return result_.empty() ? Spool(spool(), frame_size()).checksum(frames - 1) : 0;
  }

  void open(const Frames& frames) override {
    times_ = frames.times;
    if (!result_.empty() || !model_.ranks().is_first()) return;
    if (frames.recorded == 0) Spool::create(spool(), frame_size());
    spool_.emplace(spool(), frame_size()).require(frames.recorded);
  }

  void secure() override {
    if (spool_) spool_->sync();
  }

  void finish() override {
    if (result_.empty()) return draw_from_spool();
    model_.ranks().on_first([&] { plot::plot_result(result_, choice_); });
  }

 protected:
  virtual Count frame_size() const = 0;
  virtual void draw_from_spool() = 0;

  Model& model_;
  plot::Choice choice_;
  io::Path result_;
  std::vector<double> times_;
  std::optional<Spool> spool_;  // on the first rank
};

class AnimationWriter : public WholeRunWriter {
 public:
  AnimationWriter(const Case& problem, const io::ResultLayout& layout, Model& model,
                  const plot::Choice& choice, bool is_resumed)
      : WholeRunWriter(problem, model, choice), view_(layout, choice, true) {
    bool is_old = false;
    model.ranks().on_first([&] {
      const io::Path path = WholeRunWriter::spool();
      is_old = is_resumed && exists(path) && !is_spool(path);
    });
    if (model.ranks().max(is_old ? 1 : 0) > 0) view_.keep_to_first_release();
  }

  void record(Count frame, const Readings& /*readings*/) override {
    if (!result_.empty()) return;
    plot::Snapshot snapshot = view_.take(source_of(model_));
    if (spool_) spool_->write(frame, snapshot.parts());
  }

 private:
  Count frame_size() const override {
    plot::Snapshot blank = view_.blank();
    Count size = 0;
    for (const std::vector<double>* part : blank.parts()) size += std::ssize(*part);
    return size;
  }

  void draw_from_spool() override {
    const std::vector<double> relief = view_.take_relief(source_of(model_));
    model_.ranks().on_first([&] {
      plot::write_field_picture(view_, times_, times_.back(), relief, [&](Count frame) {
        plot::Snapshot snapshot = view_.blank();
        if (spool_) spool_->read(frame, snapshot.parts());
        return snapshot;
      });
    });
  }

  plot::FieldView view_;
};

class CurveWriter : public WholeRunWriter {
 public:
  CurveWriter(const Case& problem, const io::ResultLayout& layout, Model& model,
              const plot::Choice& choice)
      : WholeRunWriter(problem, model, choice), layout_(layout) {
    plot::require_history(layout, choice);
  }

  bool needs_readings() const override { return true; }
  void check_readings() const override { plot::choose_curves(layout_, choice_); }

  void record(Count frame, const Readings& readings) override {
    std::vector<double> row = row_of(layout_, readings);
    if (spool_) spool_->write(frame, std::array{&row});
  }

 private:
  Count frame_size() const override { return std::ssize(layout_.readings); }

  void draw_from_spool() override {
    model_.ranks().on_first([&] {
      std::vector<double> rows(times_.size() * frame_size());
      if (spool_) spool_->read(0, std::array{&rows});
      plot::write_curve_picture(layout_, choice_, times_, rows);
    });
  }

  const io::ResultLayout& layout_;
};

}  // namespace

std::unique_ptr<OutputWriter> make_picture_writer(const Case& problem,
                                                  const io::ResultLayout& layout, Model& model,
                                                  const plot::Choice& choice, bool is_resumed) {
  if (choice.curves) return std::make_unique<CurveWriter>(problem, layout, model, choice);
  if (plot::is_gif(choice.file))
    return std::make_unique<AnimationWriter>(problem, layout, model, choice, is_resumed);
  return std::make_unique<StillWriter>(layout, model, choice);
}

}  // namespace nijimi
