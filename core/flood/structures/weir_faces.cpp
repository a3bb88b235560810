#include "flood/structures/weir_faces.hpp"

namespace nijimi::flood {
namespace {

struct Weir {
  Control control;
  double along;   // its line
  double length;  // of the line that it stands for
  double ground;  // the higher of its two cells'
};

std::vector<Weir> weirs_along(const Domain& domain, const Line& line) {
  const FloodCase& problem = domain.problem;
  std::vector<Weir> weirs;
  for (const auto& [face, along, place] : crossings_of(line, problem.grid)) {
    const Cell other = face.reversed().cell;
    if (!domain.is_land(face.cell) || !domain.is_land(other)) continue;
    const double part = std::abs(place.rightward(face.side));
    weirs.push_back({{.face = face, .law = Control::Law::weir, .part = part, .crest = place.at[2]},
                     along,
                     part * problem.grid.spacing(1 - axis_of(face.side)),
                     std::max(problem.ground(face.cell), problem.ground(other))});
  }
  return weirs;
}

// The faces' pieces of the line are laid end to end, so that a breach has its true width on a
// staircase too.
void open_breach(const Domain& domain, const Breach& breach, int index, std::vector<Weir>& weirs) {
  const Grid& grid = domain.problem.grid;
  std::ranges::sort(weirs, {}, &Weir::along);
  double end = -wall_height;
  for (Weir& weir : weirs) {
    const bool follows_on = std::abs(weir.along - end) < grid.spacing(0) + grid.spacing(1);
    const double start = follows_on ? end : weir.along - weir.length / 2;
    end = start + weir.length;
    const double part = breach.part_of((start + end) / 2, weir.length);
    if (part < 1e-5) continue;
    weir.control.setting = index;
    weir.control.breached_part = part;
  }
}

// Of two crests on one face, the higher holds the water, and a breach must go through both.
void merge(std::map<Face, Control>& controls, const Control& control) {
  const auto [entry, is_new] = controls.emplace(control.face, control);
  if (is_new) return;
  Control& both = entry->second;
  both.crest = std::max(both.crest, control.crest);
  both.part = std::max(both.part, control.part);
  both.pool = std::max(both.pool, control.pool);
  both.breached_part = std::min(both.breached_part, control.breached_part);
}

void check_breach(const Domain& domain, int index, const std::vector<Weir>& weirs,
                  std::vector<std::string>& notes) {
  const Breach& breach = domain.problem.breaches[index];
  Extremes grounds;
  double deepest_cut = 0;
  const auto add = [&](double ground, double crest) {
    grounds.add(ground);
    deepest_cut = std::max(deepest_cut, crest - std::max(ground, breach.bottom));
  };
  for (const Weir& weir : weirs) {
    if (weir.control.setting == index) add(weir.ground, weir.control.crest);
  }
  for (const BankPiece& piece : domain.rivers.bank_pieces) {
    if (piece.breach == index) add(piece.ground, piece.crest);
  }
  if (grounds.min > grounds.max)
    throw InputError(breach.origin + ": there is no land on both sides of it");
  if (deepest_cut == 0) {
    throw InputError(breach.origin +
                     ": a breach does not cut the ground, which is as high as the crest here, at " +
                     brief(grounds.min) + " m; take the levee out of the terrain");
  }
  if (grounds.min > breach.bottom + 0.01)
    notes.push_back(breach.origin + ": the breach stops at the ground, at " + brief(grounds.min) +
                    " m");
}

std::vector<Cell> cells_beside(const Breach& breach, int index, const std::vector<Weir>& weirs) {
  const Weir* middle = nullptr;
  for (const Weir& weir : weirs) {
    if (weir.control.setting == index &&
        (middle == nullptr ||
         std::abs(weir.along - breach.along) < std::abs(middle->along - breach.along)))
      middle = &weir;
  }
  if (middle == nullptr) return {};
  return {middle->control.face.cell, middle->control.face.reversed().cell};
}

}  // namespace

std::vector<std::vector<Cell>> add_weirs(const Domain& domain, Fittings& fittings,
                                         std::vector<std::string>& notes) {
  const FloodCase& problem = domain.problem;
  std::map<Face, Control> controls;
  std::vector<std::vector<Cell>> beside(problem.breaches.size());
  for (int index = 0; index < std::ssize(problem.levees); ++index) {
    const NamedLines& levee = problem.levees[index];
    bool crosses_land = std::ranges::count(domain.rivers.banks, index, &Bank::levee) > 0;
    bool stands_out = crosses_land;
    for (std::size_t line = 0; line < levee.lines.size(); ++line) {
      std::vector<Weir> weirs = weirs_along(domain, levee.lines[line]);
      for (int n = 0; n < std::ssize(problem.breaches); ++n) {
        const Breach& breach = problem.breaches[n];
        if (breach.levee != index || breach.line != line) continue;
        open_breach(domain, breach, n, weirs);
        check_breach(domain, n, weirs, notes);
        beside[n] = cells_beside(breach, n, weirs);
      }
      for (const Weir& weir : weirs) {
        crosses_land = true;
        if (weir.control.crest <= weir.ground) continue;
        stands_out = true;
        merge(controls, weir.control);
      }
    }
    if (!crosses_land)
      throw InputError(
          levee.origin + ": " + levee.name +
          " passes between no two cells of land; a line takes the terrain's own coordinates");
    if (!stands_out)
      throw InputError(levee.origin + ": " + levee.name +
                       " is nowhere above the ground; crest is a level, not a height");
  }

  for (int reach = 0; reach < std::ssize(problem.reaches); ++reach) {
    for (Weir& weir : weirs_along(domain, problem.reaches[reach].path)) {
      weir.control.crest = domain.rivers.higher_crest(reach, weir.along);
      weir.control.pool = domain.rivers.pool_at(reach, weir.along);
      merge(controls, weir.control);
    }
  }

  for (auto [face, control] : controls) {
    for (const Face& own : {face, face.reversed()}) {
      control.face = own;
      if (domain.block().contains(own.cell)) fittings.controls.push_back(control);
    }
  }
  return beside;
}

}  // namespace nijimi::flood
