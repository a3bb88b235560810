#include "run/checkpoint.hpp"

#include <zlib.h>

#include <sstream>

#include "base/error.hpp"
#include "io/hdf5.hpp"
#include "parallel/ranks.hpp"

namespace nijimi {
namespace {

using io::Hdf5File;
constexpr int checkpoint_version = 1;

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

void Checkpoint::write(Memento extras) {
  const int dimensions = case_.grid.dimensions;
  extras.merge(model_.memento());
  const io::AsideGuard guard(path_);
  if (ranks::is_first()) {
    Hdf5File file(io::aside(path_), Hdf5File::Mode::create);
    file.set_format("checkpoint", checkpoint_version);
    file.set_text("/", "case", case_.text);
    file.set_text("/", "identity", case_.identity);
    file.set_number("/", "input_checksum", input_checksum_);
    file.set_text("/", "precision", model_.is_single() ? "single" : "double");
    file.add_array("u", io::file_order(case_.grid.cells, dimensions), model_.is_single());
    std::string names;
    for (const auto& [name, number] : extras) {
      file.set_number("u", name, number);
      names += name + " ";
    }
    file.set_text("u", "state", names);
    file.close();
    io::File(io::aside(path_), io::File::Mode::update).reserve_disk_space();
  }
  ranks::barrier();

  Hdf5File file(io::aside(path_), Hdf5File::Mode::update_together);
  visit_slabs(model_, [&](const Box& slab, std::span<const double> values) {
    file.write("u", io::file_order(slab.lo, dimensions), io::file_shape(slab, dimensions), values);
  });
  file.close();
  io::File(io::aside(path_), io::File::Mode::update).sync();
  ranks::barrier();
  if (ranks::is_first()) io::put_in_place(path_);
}

Memento Checkpoint::read() {
  const Hdf5File file(path_, Hdf5File::Mode::read);
  file.require_format("checkpoint", checkpoint_version);
  const auto require = [&](bool is_same, const std::string& difference) {
    if (!is_same)
      throw InputError(path_.string() + " is a checkpoint of a different problem: " + difference);
  };
  require(file.text("/", "identity") == case_.identity, "the case's settings have changed");
  require(file.number("/", "input_checksum") == input_checksum_, "an input file has changed");
  const std::string precision = file.text("/", "precision");
  require((precision == "single") == model_.is_single(), "it is in " + precision + " precision");

  Memento memento;
  std::istringstream names(file.text("u", "state"));
  for (std::string name; names >> name;) memento[name] = file.number("u", name);
  model_.restore(memento);

  const int dimensions = case_.grid.dimensions;
  std::vector<double> values;
  for (const Box& slab : slabs(model_.partition().block())) {
    values.resize(slab.count());
    file.read("u", io::file_order(slab.lo, dimensions), io::file_shape(slab, dimensions), values);
    model_.write(slab, values);
  }
  return memento;
}

}  // namespace nijimi
