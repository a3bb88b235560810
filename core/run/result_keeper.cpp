#include "parallel/host_memory.hpp"
#include "run/kept_result.hpp"
#include "run/output.hpp"
#include "run/result_layout.hpp"

namespace nijimi {
namespace {

class ResultKeeper : public OutputWriter {
 public:
  ResultKeeper(const io::ResultLayout& layout, Model& model, KeptResult& kept)
      : layout_(layout), model_(model), kept_(kept) {
    kept = {kept.has_all_frames};
  }

  std::vector<io::Path> paths() const override { return {}; }
  bool needs_readings() const override { return true; }

  void prepare(const Frames& /*frames*/) override {
    kept_.layout = layout_;
    if (!kept_.has_all_frames) kept_.layout.frames = 1;
    double bytes = 0;
    for (const io::ResultField& field : layout_.fields)
      bytes += sizeof(double) * static_cast<double>(size_of(field));
    const double left = host_memory_left(1);
    if (bytes <= left) return;
    throw InputError("the fields of this run would take " + bytes_in_words(bytes) +
                     " of memory, and " + bytes_in_words(left) +
                     " is left; keep only the last frame, and give output.file for the rest");
  }

  void record(Count frame, const Readings& readings) override {
    kept_.times.push_back(model_.clock().time);
    std::ranges::copy(row_of(layout_, readings), std::back_inserter(kept_.readings));
    const bool is_last = frame + 1 == layout_.frames;
    for (const io::ResultField& field : layout_.fields) {
      if (!is_last && !(field.has_frames && kept_.has_all_frames)) continue;
      std::vector<double>& values = kept_.fields[field.name];
      values.reserve(size_of(field));
      append_field(model_, field.name, layout_.cells_of(field), values);
    }
  }

 private:
  Count size_of(const io::ResultField& field) const {
    return layout_.cells_of(field).count() * (field.has_frames ? kept_.layout.frames : 1);
  }

  const io::ResultLayout& layout_;
  Model& model_;
  KeptResult& kept_;
};

}  // namespace

std::unique_ptr<OutputWriter> make_result_keeper(const io::ResultLayout& layout, Model& model,
                                                 KeptResult& kept) {
  return std::make_unique<ResultKeeper>(layout, model, kept);
}

}  // namespace nijimi
