#include "run/provenance.hpp"

#include <zlib.h>

#include "case/identity.hpp"
#include "parallel/ranks.hpp"

namespace nijimi {
namespace {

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

Provenance::Provenance(const Case& problem, const Model& model)
    : identity_(problem.identity),
      input_checksum_(checksum(problem.input_files)),
      precision_(model.is_single() ? "single" : "double") {}

void Provenance::stamp(io::Hdf5File& file, const std::string& owner) const {
  file.set_text(owner, "identity", identity_);
  file.set_number(owner, "input_checksum", input_checksum_);
  file.set_text(owner, "precision", precision_);
}

std::string Provenance::difference(const io::Hdf5File& file, const std::string& owner,
                                   int format_version) const {
  if (!is_same_problem(file.text(owner, "identity"), identity_, format_version))
    return "the case's settings have changed";
  if (file.number(owner, "input_checksum") != input_checksum_) return "an input file has changed";
  const std::string precision = file.text(owner, "precision");
  return precision == precision_ ? "" : "it is in " + precision + " precision";
}

}  // namespace nijimi
