#include "io/gdal_notes.hpp"
#include "io/stored_layout.hpp"
#include "io/xdmf.hpp"
#include "parallel/device.hpp"
#include "run/checkpoint.hpp"
#include "run/end_state.hpp"
#include "run/output.hpp"
#include "run/result_layout.hpp"
#include "run/write_queue.hpp"

namespace nijimi {
namespace {

// Each rank writes its values straight to their places in the file, while the next steps are taken.
// A frame gets its time, which marks it as whole, once all have.
class ResultWriter : public OutputWriter {
 public:
  ResultWriter(const Case& problem, const io::ResultLayout& layout, Model& model,
               const std::optional<Provenance>& provenance)
      : path_(problem.output.file),
        identity_(problem.identity),
        model_(model),
        provenance_(provenance),
        layout_(layout),
        xdmf_(path_, layout_) {}

  std::vector<io::Path> paths() const override { return {path_, io::xdmf_beside(path_)}; }
  bool is_growing() const override { return true; }
  bool needs_readings() const override { return true; }

  // A run that goes on to another end needs a file of another length.
  void prepare(const Frames& frames) override {
    const RestartState restart = model_.restart_state();
    model_.ranks().on_first([&] {
      if (frames.recorded > 0 && std::ssize(io::frame_times(path_)) < frames.recorded)
        refuse_to_resume(path_, "frames");
      if (frames.recorded > 0) require_same_problem();
      if (frames.recorded > 0 && is_laid_out()) return;
      new_file_.emplace(path_);
      io::create_result_file(io::aside(path_), layout_, [&](io::Hdf5File& file) {
        if (!provenance_) return;
        provenance_->stamp(file, "time");
        write_end_state(file, model_.clock(), restart);
        add_end_fields(file, model_);
      });
      if (frames.recorded > 0) io::copy_frames(path_, io::aside(path_), layout_, frames.so_far());
    });
    if (provenance_ && frames.recorded == layout_.frames &&
        model_.ranks().max(new_file_ ? 1 : 0) > 0)
      write_end_fields(io::aside(path_), model_);
  }

  void open(const Frames& frames) override {
    model_.ranks().on_first([&] {
      if (new_file_) io::put_in_place(path_);
      new_file_.reset();
      if (frames.recorded > 0) xdmf_.write(frames.so_far());
      io::write_gdal_notes(path_, layout_);
    });
    io::ResultValues& values = values_.emplace(path_, layout_);
    if (layout_.scene.needs_cell_regions())
      write_field(values, io::cell_regions, model_.block(), 0);
  }

  void record(Count frame, const Readings& readings) override {
    if (!values_) return;
    complete_frame();
    const bool is_last = frame + 1 == layout_.frames;
    write_fields(*values_, FieldInfo::Role::frames, frame);
    if (frame == 0) write_fields(*values_, FieldInfo::Role::fixed, frame);
    if (frame == 0 || is_last) write_fields(*values_, FieldInfo::Role::map, frame);
    if (is_last && provenance_) write_end();
    mark_whole_ = [this, frame, time = model_.clock().time, row = row_of(layout_, readings)] {
      values_->write_readings(frame, row);
      values_->write_time(frame, time);
      xdmf_.append(frame, time);
    };
    // With no other rank to wait for, the frame is kept even if the next step fails.
    if (model_.ranks().count() == 1)
      queue_.push({}, [mark = std::exchange(mark_whole_, {})](auto /*none*/) { mark(); });
  }

  void attend() override {
    if (mark_whole_ && model_.ranks().min(queue_.is_idle() ? 1 : 0) > 0) complete_frame();
  }

  void secure() override {
    complete_frame();
    if (values_) values_->sync();
  }

 private:
  void complete_frame() {
    queue_.wait();
    if (!mark_whole_) return;
    model_.ranks().barrier();
    if (model_.ranks().is_first()) mark_whole_();
    mark_whole_ = {};
  }

  void write_end() {
    write_end_fields(path_, model_);
    const RestartState restart = model_.restart_state();
    queue_.wait();
    model_.ranks().barrier();
    if (!model_.ranks().is_first() || restart.empty()) return;
    io::Hdf5File file(path_, io::Hdf5File::Mode::update);
    write_end_state(file, model_.clock(), restart);
    file.close();
  }

  void require_same_problem() const {
    const io::Hdf5File file(path_, io::Hdf5File::Mode::read);
    if (provenance_ && file.has_attribute("time", "identity") &&
        !provenance_->difference(file, "time", Checkpoint::format_version).empty())
      refuse_to_resume(path_, "frames");
  }

  bool is_laid_out() const {
    const io::Hdf5File file(path_, io::Hdf5File::Mode::read);
    return file.shape("time").at(0) == layout_.frames && file.has(io::readings_name) &&
           file.shape(io::readings_name).at(1) == std::ssize(layout_.readings) &&
           file.text("time", "identity") == identity_;
  }

  void write_fields(io::ResultValues& file, FieldInfo::Role role, Count frame) {
    for (const FieldInfo& field : with_role(model_.fields(), role))
      write_field(file, field.name, field.among(model_.block(), layout_.grid), frame);
  }

  void write_field(io::ResultValues& file, const std::string& name, const Box& cells, Count frame) {
    for (const Box& slab : slabs(cells)) {
      std::vector<double> values = queue_.room_for(slab.count());
      model_.read(name, slab, values);
      queue_.push(std::move(values), [&file, name, frame, slab](auto written) {
        file.write(name, frame, slab, written);
      });
    }
  }

  io::Path path_;
  std::string identity_;
  Model& model_;
  std::optional<Provenance> provenance_;  // if the result is to hold the end state
  const io::ResultLayout& layout_;
  io::XdmfFile xdmf_;
  std::optional<io::AsideGuard> new_file_;  // on the first rank, until it is in place
  std::optional<io::ResultValues> values_;
  std::function<void()> mark_whole_;  // for the frame that the ranks are still writing
  // Beside a GPU, the host's memory is otherwise idle.
  WriteQueue queue_{Count{1} << (runs_on_gpu() ? 31 : 25)};
};

}  // namespace

std::unique_ptr<OutputWriter> make_result_writer(const Case& problem,
                                                 const io::ResultLayout& layout, Model& model,
                                                 const std::optional<Provenance>& provenance) {
  return std::make_unique<ResultWriter>(problem, layout, model, provenance);
}

}  // namespace nijimi
