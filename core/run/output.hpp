#pragma once

#include <memory>

#include "case/case.hpp"
#include "io/file.hpp"
#include "model/model.hpp"
#include "run/options.hpp"

namespace nijimi {

// One kind of file that a run writes at its output times. Every rank makes each call.
class OutputWriter {
 public:
  virtual ~OutputWriter() = default;

  virtual std::vector<io::Path> paths() const = 0;

  // Gets ready for frame number `frames`, keeping the earlier ones. With 0, starts afresh.
  virtual void open(Count frames) = 0;
  virtual void record(Count frame, const Summary& summary) = 0;

  // Makes the frames so far safe on disk, before a checkpoint says that they are.
  virtual void secure() = 0;
  virtual void finish() { secure(); }
};

std::unique_ptr<OutputWriter> make_result_writer(const Case& problem, Model& model);
std::unique_ptr<OutputWriter> make_history_writer(const Case& problem, Model& model);
std::unique_ptr<OutputWriter> make_map_writer(const Case& problem, Model& model);
std::unique_ptr<OutputWriter> make_picture_writer(const Case& problem, Model& model,
                                                  const io::Path& path);

// One for each output that the case asks for. They touch no file until they are opened.
using Writers = std::vector<std::unique_ptr<OutputWriter>>;
Writers make_writers(const Case& problem, Model& model);

// Refuses a run whose files could not be written, or would replace something. Changes nothing.
void check_outputs(const Case& problem, const Writers& writers, const RunOptions& options);

// For a file that has fewer of its `parts`, frames or rows, than when the checkpoint was written.
[[noreturn]] void refuse_to_resume(const io::Path& path, const std::string& parts);

}  // namespace nijimi
