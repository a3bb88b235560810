#include "flood/surface/frame_source.hpp"

namespace nijimi::flood {
namespace {

const std::string dry_gaps_advice = "; if no rain falls there, give gaps = \"dry\"";

}  // namespace

FrameSource::FrameSource(const Domain& domain, const RainFrames& rain)
    : rain_(rain), window_(rain.overlay.pixels_under(domain.block())) {
  const Grid& grid = domain.problem.grid;
  std::vector<Count> firsts, pixels;
  std::vector<double> parts;
  std::vector<std::optional<Cell>> cell_under(window_.count());
  std::vector<Overlay::Share> shares;
  domain.cells.visit(domain.block(), [&](const Cell& cell) {
    firsts.resize(domain.cells.layout().offset(cell) + 1, std::ssize(pixels));
    rain.overlay.find_shares(cell, shares);
    double covered = 0;
    for (const Overlay::Share& share : shares) covered += share.part;
    if (!rain.gaps_are_dry && covered < 0.499 && !rain.overlay.pixel_at_centre(cell)) {
      throw InputError(rain.origin + ": the file does not reach " +
                       grid.describe(grid.centre(cell)) + dry_gaps_advice);
    }
    for (const auto& [pixel, part] : shares) {
      cell_under[pixels.emplace_back(window_.position(pixel))] = cell;
      parts.push_back(rain.gaps_are_dry ? part : part / covered);
    }
  });
  firsts.resize(domain.cells.stored_cells() + 1, std::ssize(pixels));
  require_data(domain, cell_under);
  firsts_ = to_device("nijimi::flood::first_shares", firsts);
  pixels_ = to_device("nijimi::flood::shared_pixels", pixels);
  parts_ = to_device("nijimi::flood::shares", parts);
}

void FrameSource::require_data(const Domain& domain,
                               const std::vector<std::optional<Cell>>& cell_under) const {
  const Grid& grid = domain.problem.grid;
  for (const RainFrames::Spell& spell : rain_.spells) {
    const std::vector<double> rates = rain_.rates(spell, window_);
    for (std::size_t n = 0; n < rates.size() && !rain_.gaps_are_dry; ++n) {
      const std::optional<Cell>& cell = cell_under[n];
      if (!cell || !std::isnan(rates[n])) continue;
      throw InputError(rain_.origin + ": frame " + std::to_string(spell.frame + 1) +
                       " has no data, or a number that is no rain, at " +
                       grid.describe(grid.centre(*cell)) + dry_gaps_advice);
    }
  }
}

bool FrameSource::update(double time, const Array<double>& field) {
  const RainFrames::Spell* const spell = rain_.spell_at(time);
  if (std::exchange(spell_, spell) == spell) return false;
  const Array<double> rates =
      to_device("nijimi::flood::frame", spell != nullptr ? rain_.rates(*spell, window_)
                                                         : std::vector<double>(window_.count()));
  const Count* const firsts = firsts_.data();
  const Count* const pixels = pixels_.data();
  const double* const parts = parts_.data();
  for_each_index(
      "nijimi::flood::share_frame", std::ssize(field), KOKKOS_LAMBDA(Count cell) {
        double mean = 0;
        for (Count n = firsts[cell]; n < firsts[cell + 1]; ++n) {
          const double rate = rates(pixels[n]);
          if (rate > 0) mean += parts[n] * rate;
        }
        field(cell) = mean;
      });
  return true;
}

}  // namespace nijimi::flood
