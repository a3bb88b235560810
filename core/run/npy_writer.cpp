#include "io/npy.hpp"
#include "run/output.hpp"

namespace nijimi {
namespace {

// The final field, inside a ring of zeros of some width.
class NpyWriter : public OutputWriter {
 public:
  NpyWriter(Model& model, io::Path path, int ring)
      : model_(model), path_(std::move(path)), ring_(ring) {}

  std::vector<io::Path> paths() const override { return {path_}; }

  void finish() override {
    const Grid& grid = model_.local_grid().grid();
    const Cell margin = grid.margin(ring_);
    const auto array =
        io::npy_array(grid.box().grown(margin).moved(margin).hi, model_.has_single_results());

    const io::AsideGuard guard(path_);
    model_.ranks().on_first([&] { io::create_npy(io::aside(path_), grid.dimensions, array); });
    io::File file(io::aside(path_), io::File::Mode::update);
    visit_slabs(model_, model_.main_field(), [&](const Box& slab, std::span<const double> values) {
      array.write(file, slab.moved(margin), values);
    });
    file.sync();
    model_.ranks().barrier();
    model_.ranks().on_first([&] { io::put_in_place(path_); });
  }

 private:
  Model& model_;
  io::Path path_;
  int ring_;
};

}  // namespace

std::unique_ptr<OutputWriter> make_npy_writer(Model& model, const io::Path& path, int ring) {
  return std::make_unique<NpyWriter>(model, path, ring);
}

}  // namespace nijimi
