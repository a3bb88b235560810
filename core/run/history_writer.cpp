#include "io/csv.hpp"
#include "parallel/ranks.hpp"
#include "run/output.hpp"

namespace nijimi {
namespace {

// Probes, flows and the balance as CSV: a header, and a row for each frame.
class HistoryWriter : public OutputWriter {
 public:
  HistoryWriter(const Case& problem, Model& model) : path_(problem.output.probes), model_(model) {}

  std::vector<io::Path> paths() const override { return {path_}; }

  void open(Count frames) override {
    if (!ranks::is_first()) return;
    file_.emplace(path_, frames == 0 ? io::File::Mode::create : io::File::Mode::update);
    if (frames == 0) return;
    const std::string_view text = file_->contents();
    std::size_t kept = 0;
    for (Count line = 0; line <= frames; ++line) {
      kept = text.find('\n', kept) + 1;
      if (kept == 0) refuse_to_resume(path_, "rows");
    }
    file_->truncate(static_cast<Count>(kept));
  }

  void record(Count frame, const Summary& summary) override {
    std::vector<std::string> names{"TIME"};
    std::vector<double> values{model_.clock().time};
    std::vector<Reading> readings = model_.readings();
    std::ranges::copy(summary.readings(), std::back_inserter(readings));
    for (const Reading& reading : readings) {
      names.push_back(reading.name);
      values.push_back(reading.value);
    }
    if (file_) file_->append((frame == 0 ? io::csv_header(names) : "") + io::csv_row(values));
  }

  void secure() override {
    if (file_) file_->sync();
  }

 private:
  io::Path path_;
  Model& model_;
  std::optional<io::File> file_;  // on the first rank
};

}  // namespace

std::unique_ptr<OutputWriter> make_history_writer(const Case& problem, Model& model) {
  return std::make_unique<HistoryWriter>(problem, model);
}

}  // namespace nijimi
