#include "io/xdmf.hpp"
#include "parallel/ranks.hpp"
#include "run/output.hpp"

namespace nijimi {
namespace {

class ResultWriter : public OutputWriter {
 public:
  ResultWriter(const Case& problem, Model& model)
      : path_(problem.output.file), model_(model), layout_{problem.grid,
                                                           problem.coordinate_system,
                                                           std::ssize(problem.output_times()),
                                                           {},
                                                           model.has_single_results(),
                                                           problem.text} {
    for (const FieldInfo& field : model.fields())
      layout_.fields.push_back({field.name, field.units, field.role == FieldInfo::Role::frames});
  }

  std::vector<io::Path> paths() const override { return {path_, io::xdmf_beside(path_)}; }

  void open(Count frames) override {
    if (ranks::is_first() && frames == 0) {
      io::create_result_file(path_, layout_);
      io::write_xdmf(path_, layout_);
    } else if (frames > 0 && std::ssize(io::frame_times(path_)) < frames) {
      refuse_to_resume(path_, "frames");
    }
    ranks::barrier();
  }

  void record(Count frame, const Summary& /*summary*/) override {
    io::Hdf5File file(path_, io::Hdf5File::Mode::update_together);
    write_fields(file, FieldInfo::Role::frames, frame);
    if (frame == 0) write_fields(file, FieldInfo::Role::backdrop, frame);
    if (frame == 0 || frame + 1 == layout_.frames) write_fields(file, FieldInfo::Role::map, frame);
    ranks::barrier();
    if (ranks::is_first()) io::write_frame_time(file, frame, model_.clock().time);
    file.close();
  }

  void secure() override {
    io::File(path_, io::File::Mode::update).sync();
    if (ranks::is_first()) io::write_xdmf(path_, layout_);
  }

 private:
  void write_fields(io::Hdf5File& file, FieldInfo::Role role, Count frame) {
    for (const int field : fields_with_role(model_, role)) {
      visit_slabs(model_, field, [&](const Box& slab, std::span<const double> values) {
        io::write_field_part(file, layout_, field, frame, slab, values);
      });
    }
  }

  io::Path path_;
  Model& model_;
  io::ResultLayout layout_;
};

}  // namespace

std::unique_ptr<OutputWriter> make_result_writer(const Case& problem, Model& model) {
  return std::make_unique<ResultWriter>(problem, model);
}

}  // namespace nijimi
