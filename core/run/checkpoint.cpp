#include "run/checkpoint.hpp"

#include <zlib.h>

#include "base/error.hpp"
#include "case/reader.hpp"
#include "io/hdf5.hpp"
#include "parallel/ranks.hpp"

namespace nijimi {
namespace {

using io::Hdf5File;
constexpr int checkpoint_version = 2;

// Ranks share the reading. The sum of the pieces' checksums does not depend on who read which.
double checksum(const std::vector<io::Path>& paths) {
  constexpr std::size_t piece = 1 << 22;
  double sum = 0;
  unsigned serial = 0;
  for (const io::Path& path : paths) {
    io::File file(path, io::File::Mode::read);
    const std::string_view bytes = file.contents();
    for (std::size_t start = 0; start < bytes.size(); start += piece) {
      if (++serial % ranks::count() != static_cast<unsigned>(ranks::index())) continue;
      const std::string_view part = bytes.substr(start, piece);
      sum += static_cast<double>(
          crc32_z(serial, reinterpret_cast<const Bytef*>(part.data()), part.size()));
    }
  }
  return ranks::sum(sum);
}

}  // namespace

Checkpoint::Checkpoint(io::Path path, const Case& problem, Model& model)
    : path_(std::move(path)),
      case_(problem),
      model_(model),
      input_checksum_(checksum(problem.input_files)) {}

void Checkpoint::write_structure(Count frames, const Memento& memento) const {
  Hdf5File file(io::aside(path_), Hdf5File::Mode::create);
  file.set_format("checkpoint", checkpoint_version);
  file.set_text("/", "case", case_.text);
  file.set_text("/", "identity", case_.identity);
  file.set_number("/", "input_checksum", input_checksum_);
  file.set_text("/", "precision", model_.is_single() ? "single" : "double");
  file.set_number("/", "time", model_.clock().time);
  file.set_number("/", "steps", static_cast<double>(model_.clock().steps));
  file.set_number("/", "iterations", static_cast<double>(model_.clock().iterations));
  file.set_number("/", "frames", static_cast<double>(frames));
  for (const auto& [name, numbers] : memento) {
    file.add_array(name, {std::ssize(numbers)});
    if (!numbers.empty()) file.write(name, {0}, {std::ssize(numbers)}, numbers);
  }
  for (const FieldInfo& field : model_.fields()) {
    if (field.is_state)
      file.add_array(field.name, io::file_order(case_.grid.cells, case_.grid.dimensions),
                     model_.is_single());
  }
  file.close();
  io::File(io::aside(path_), io::File::Mode::update).reserve_disk_space();
}

void Checkpoint::write(Count frames) {
  const Memento memento = model_.memento();
  const io::AsideGuard guard(path_);
  ranks::on_first([&] { write_structure(frames, memento); });

  const int dimensions = case_.grid.dimensions;
  const auto fields = model_.fields();
  Hdf5File file(io::aside(path_), Hdf5File::Mode::update_together);
  std::vector<double> values;
  for (int field = 0; field < std::ssize(fields); ++field) {
    if (!fields[field].is_state) continue;
    for (const Box& slab : slabs(model_.partition().block())) {
      values.resize(slab.count());
      model_.read_state(field, slab, values);
      file.write(fields[field].name, io::file_order(slab.lo, dimensions),
                 io::file_shape(slab, dimensions), values);
    }
  }
  file.close();
  io::File(io::aside(path_), io::File::Mode::update).sync();
  ranks::barrier();
  if (ranks::is_first()) io::put_in_place(path_);
}

Count Checkpoint::read() {
  const Hdf5File file(path_, Hdf5File::Mode::read);
  file.require_format("checkpoint", checkpoint_version);
  const auto require = [&](bool is_same, const std::string& difference) {
    if (!is_same)
      throw InputError(path_.string() + " is a checkpoint of a different problem: " + difference);
  };
  require(is_same_problem(file.text("/", "identity"), case_.identity),
          "the case's settings have changed");
  require(file.number("/", "input_checksum") == input_checksum_, "an input file has changed");
  const std::string precision = file.text("/", "precision");
  require((precision == "single") == model_.is_single(), "it is in " + precision + " precision");

  const int dimensions = case_.grid.dimensions;
  const auto fields = model_.fields();
  std::vector<double> values;
  for (int field = 0; field < std::ssize(fields); ++field) {
    if (!fields[field].is_state) continue;
    for (const Box& slab : slabs(model_.partition().block())) {
      values.resize(slab.count());
      file.read(fields[field].name, io::file_order(slab.lo, dimensions),
                io::file_shape(slab, dimensions), values);
      model_.write_state(field, slab, values);
    }
  }

  Memento memento = model_.memento();  // for its names and sizes
  for (auto& [name, numbers] : memento) {
    if (!file.has(name)) numbers.clear();
    if (!numbers.empty()) file.read(name, {0}, {std::ssize(numbers)}, numbers);
  }
  const auto count = [&](const char* name) { return static_cast<Count>(file.number("/", name)); };
  model_.restore({file.number("/", "time"), count("steps"), count("iterations")}, memento);
  return count("frames");
}

}  // namespace nijimi
