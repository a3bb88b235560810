#include "run/provenance.hpp"

#include <zlib.h>

#include <atomic>

#include "case/identity.hpp"
#include "parallel/host_threads.hpp"

namespace nijimi {
namespace {

// Ranks and threads share the reading. The sum of the pieces' checksums does not depend on who read
// which.
double checksum(const Communicator& ranks, const std::vector<io::Path>& paths) {
  constexpr std::size_t piece = 1 << 22;
  std::atomic<Count> sum = 0;
  Count earlier_pieces = 0;
  for (const io::Path& path : paths) {
    io::File file(path, io::File::Mode::read);
    const std::string_view bytes = file.contents();
    const auto pieces = static_cast<Count>(divide_up(bytes.size(), piece));
    for_each_task_on_host(pieces, [&](Count n) {
      const Count serial = earlier_pieces + n + 1;
      if (serial % ranks.count() == ranks.index())
        sum += checksum_of(bytes.substr(n * piece, piece), serial);
    });
    earlier_pieces += pieces;
  }
  return ranks.sum(static_cast<double>(sum));
}

// A GIS adds statistics to these whenever it shows the map.
std::vector<io::Path> without_gdal_notes(std::vector<io::Path> paths) {
  std::erase_if(paths, [](const io::Path& path) { return io::extension_of(path) == ".xml"; });
  return paths;
}

}  // namespace

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t seed) {
  return crc32_z(seed, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string saved_name(const Case& problem, const RunOptions& options) {
  if (options.save.empty()) return "";
  return absolute(options.save)
      .lexically_normal()
      .lexically_proximate(absolute(problem.file).lexically_normal().parent_path());
}

Provenance::Provenance(const Case& problem, const Model& model, const RunOptions& options)
    : identity_(problem.identity),
      input_checksum_(checksum(model.ranks(), problem.input_files)),
      sidecar_checksum_(checksum(model.ranks(), without_gdal_notes(problem.sidecar_files))),
      precision_(model.is_single() ? "single" : "double"),
      save_(options.save),
      saved_name_(saved_name(problem, options)) {}

void Provenance::stamp(io::Hdf5File& file, const std::string& owner) const {
  file.set_text(owner, "identity", identity_);
  file.set_number(owner, "input_checksum", input_checksum_);
  file.set_number(owner, "sidecar_checksum", sidecar_checksum_);
  file.set_text(owner, "precision", precision_);
  file.set_text(owner, "save", saved_name_);
}

std::string Provenance::difference(const io::Hdf5File& file, const std::string& owner,
                                   int format_version) const {
  if (!is_same_problem(file.text(owner, "identity"), identity_, format_version))
    return "the case's settings have changed";
  if (file.number(owner, "input_checksum") != input_checksum_) return "an input file has changed";
  const bool has_sidecars_changed =
      format_version > 1 && file.number(owner, "sidecar_checksum") != sidecar_checksum_;
  return has_sidecars_changed ? "a file beside an input, such as a .prj, has changed" : "";
}

void Provenance::require_same_options(const io::Hdf5File& file, const std::string& owner,
                                      bool is_precision_fixed) const {
  const std::string precision = file.text(owner, "precision");
  if (precision != precision_ && (is_precision_fixed || precision == "double"))
    throw InputError("the run to resume is in " + precision + " precision");
  if (file.has_attribute(owner, "save") && file.text(owner, "save") != saved_name_ && exists(save_))
    throw InputError(save_.string() + " already exists, and is not of the run to resume");
}

}  // namespace nijimi
