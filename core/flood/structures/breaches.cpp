#include "flood/structures/breaches.hpp"

#include "flood/structures/weir_faces.hpp"

namespace nijimi::flood {

Breaches::Breaches(const Domain& domain, Fittings& fittings, std::vector<std::string>& notes)
    : domain_(domain), watched_(fittings.watched) {
  const FloodCase& problem = domain.problem;
  for (const Breach& breach : problem.breaches) {
    fittings.add_setting({breach.bottom, 0});
    starts.push_back(breach.start);
  }
  const auto beside = add_weirs(domain, fittings, notes);
  triggers_.resize(starts.size());
  for (std::size_t n = 0; n < starts.size(); ++n) {
    if (std::isinf(problem.breaches[n].level)) continue;
    for (const Cell& cell : beside[n]) triggers_[n].cells.push_back(fittings.watched.add(cell));
  }
  for (const Bank& bank : domain.rivers.banks) {
    for (const BankPiece& piece :
         std::span(domain.rivers.bank_pieces).subspan(bank.pieces.first, bank.pieces.count)) {
      if (piece.breach == BankPiece::none || std::isinf(problem.breaches[piece.breach].level))
        continue;
      triggers_[piece.breach].cells.push_back(fittings.watched.add(bank.cell));
      triggers_[piece.breach].pools.push_back(bank.pool);
    }
  }

  // Those that the water opened in the run that this one starts from are open still.
  if (!problem.earlier_run) return;
  const auto earlier = problem.earlier_run->end_state.find("breach_starts");
  if (earlier == problem.earlier_run->end_state.end() || earlier->second.size() != starts.size())
    return;
  for (std::size_t n = 0; n < starts.size(); ++n) {
    if (std::isinf(starts[n]) && earlier->second[n] <= problem.earlier_run->end_time)
      starts[n] = earlier->second[n] - problem.earlier_run->end_time;
  }
}

bool Breaches::watches_rivers() const {
  return std::ranges::any_of(triggers_,
                             [](const Trigger& trigger) { return !trigger.pools.empty(); });
}

void Breaches::watch(double time, const std::vector<double>& pool_levels) {
  const FloodCase& problem = domain_.problem;
  for (std::size_t n = 0; n < starts.size(); ++n) {
    const auto start_if_over = [&](double level, double ground) {
      if (problem.level_if_wet(level, level - ground) >= problem.breaches[n].level)
        starts[n] = std::min(starts[n], time);
    };
    for (const int cell : triggers_[n].cells)
      start_if_over(watched_.ground(cell) + watched_.depth(cell), watched_.ground(cell));
    for (const int pool : triggers_[n].pools)
      start_if_over(pool_levels[pool], domain_.rivers.storage(pool).bottom());
  }
}

void Breaches::set_time(const Period& step, std::vector<ControlSetting>& settings) const {
  for (std::size_t n = 0; n < starts.size(); ++n) {
    const double since = step.middle() - starts[n];
    settings[n].factor =
        since > 0 ? std::min(since / domain_.problem.breaches[n].duration, 1.0) : 0;
  }
}

}  // namespace nijimi::flood
