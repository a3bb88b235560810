#include "io/csv.hpp"
#include "run/output.hpp"

namespace nijimi {
namespace {

// Probes, flows and the balance as CSV: a header, and a row for each frame.
class HistoryWriter : public OutputWriter {
 public:
  HistoryWriter(const Case& problem, Model& model) : path_(problem.output.probes), model_(model) {}

  std::vector<io::Path> paths() const override { return {path_}; }

  bool is_growing() const override { return true; }

  bool needs_readings() const override { return true; }

  double checksum(Count frames) const override {
    return checksum_of(
        io::File(path_, io::File::Mode::read).contents().substr(0, length_of_rows(frames)));
  }

  void prepare(const Frames& frames) override {
    model_.ranks().on_first([&] {
      if (frames.recorded == 0) return;
      kept_ = length_of_rows(frames.recorded);
      io::File file(path_, io::File::Mode::read);
      columns_ = io::split_csv_line(file.contents().substr(0, length_of_rows(0) - 1), ',');
    });
  }

  void open(const Frames& /*frames*/) override {
    if (!model_.ranks().is_first()) return;
    file_.emplace(path_, kept_ == 0 ? io::File::Mode::create : io::File::Mode::update);
    file_->truncate(kept_);
  }

  void record(Count frame, const Readings& readings) override {
    std::vector<std::string> names{"TIME"};
    std::vector<double> values{model_.clock().time};
    for (const Reading& reading : readings) {
      // An earlier release may have begun the file, with fewer columns.
      const bool is_next =
          names.size() < columns_.size() && columns_[names.size()] == trimmed(reading.name);
      if (!columns_.empty() && !is_next) continue;
      names.push_back(reading.name);
      values.push_back(reading.value);
    }
    if (file_) file_->append((frame == 0 ? io::csv_header(names) : "") + io::csv_row(values));
  }

  void secure() override {
    if (file_) file_->sync();
  }

 private:
  Count length_of_rows(Count rows) const {
    io::File file(path_, io::File::Mode::read);
    std::size_t length = 0;
    for (Count line = 0; line <= rows; ++line) {
      length = file.contents().find('\n', length) + 1;
      if (length == 0) refuse_to_resume(path_, "rows");
    }
    return static_cast<Count>(length);
  }

  io::Path path_;
  Model& model_;
  std::vector<std::string> columns_;  // of the file that a run goes on with
  Count kept_ = 0;                    // bytes
  std::optional<io::File> file_;      // on the first rank
};

}  // namespace

std::unique_ptr<OutputWriter> make_history_writer(const Case& problem, Model& model) {
  return std::make_unique<HistoryWriter>(problem, model);
}

}  // namespace nijimi
