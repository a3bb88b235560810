#include "flood/structures/culverts.hpp"

namespace nijimi::flood {

Culverts::Culverts(const Domain& domain, Fittings& fittings)
    : discharges(domain.problem.culverts.size()), domain_(domain), watched_(fittings.watched) {
  for (const Culvert& culvert : domain.problem.culverts) {
    Pipe& pipe = pipes_.emplace_back(
        Pipe{Barrel(culvert), {mouth_of(culvert, 0, fittings), mouth_of(culvert, 1, fittings)}});
    if (!pipe.mouths[0].cells.empty() && pipe.mouths[0].cells == pipe.mouths[1].cells) {
      throw InputError(culvert.origin + ": both ends of " + culvert.name +
                       " are in one cell; put one on each side of what it passes under");
    }
    const auto& [from, to] = std::pair{pipe.mouths[0].place, pipe.mouths[1].place};
    if (!from || !to || from->reach != to->reach) continue;
    const int first = domain.rivers.link_at(from->reach, std::min(from->along, to->along));
    const int last = domain.rivers.link_at(from->reach, std::max(from->along, to->along));
    pipe.links = {first, last + 1 - first};
    pipe.downstream = from->along < to->along ? 1 : -1;
  }
}

// One small cell could not feed a large barrel. So a mouth takes in the cells up to two barrels in
// front of it whose ground is within half a barrel of its own.
Culverts::Mouth Culverts::mouth_of(const Culvert& culvert, int end, Fittings& fittings) const {
  const FloodCase& problem = domain_.problem;
  const Grid& grid = problem.grid;
  const Point& at = culvert.ends[end];
  const Point outward = Line({culvert.ends[1 - end], at}).at(0).heading;
  // On a face, it is the cell in front that counts.
  const double nudge = 1e-4 * grid.spacing(0);
  const Cell home =
      grid.cells_touching({at[0] + nudge * outward[0], at[1] + nudge * outward[1], 0}).lo;
  const std::string subject =
      culvert.origin + ": the " + (end == 0 ? "from" : "to") + " end of " + culvert.name;
  const RiverMap& rivers = domain_.rivers;
  Mouth mouth{.pool = rivers.pool_in(home), .place = rivers.place_of(at)};
  std::optional<double> bed;
  if (const auto place = mouth.place) {
    // Along a river, the nearest pool may be on top of the embankment, so it takes the next one
    // out.
    const Reach& reach = problem.reaches[place->reach];
    const Point heading = reach.path.at(place->along).heading;
    const double downstream = heading[0] * outward[0] + heading[1] * outward[1];
    mouth.pool = std::abs(downstream) < 0.7
                     ? rivers.pool_at(place->reach, place->along)
                     : rivers.links[rivers.link_at(place->reach, place->along)]
                           .pools[downstream > 0 ? 1 : 0];
    bed = BetweenSurveys(reach, place->along).of(reach, std::mem_fn(&Survey::bed));
  }
  if (!mouth.pool && !problem.has_data(home))
    throw InputError(subject + " is on a cell without data");
  const double ground =
      mouth.pool ? bed.value_or(rivers.storage(*mouth.pool).bottom()) : problem.ground(home);
  mouth.invert = culvert.inverts ? (*culvert.inverts)[end] : ground;
  if (ground >= mouth.invert + culvert.height) {
    throw InputError(subject + " is buried, as the ground there is at " + brief(ground) +
                     " m; move it to the foot of the embankment");
  }
  if (mouth.pool) return mouth;

  const double reach = 2 * std::max(culvert.width, culvert.height);
  std::vector<Cell> cells{home};
  visit_cells(
      grid.cells_between({at[0] - reach, at[1] - reach, 0}, {at[0] + reach, at[1] + reach, 0}),
      [&](const Cell& cell) {
        const Point centre = grid.centre(cell);
        const double ahead = (centre[0] - at[0]) * outward[0] + (centre[1] - at[1]) * outward[1];
        if (cell != home && ahead >= 0 && distance_in_plan(centre, at) <= reach &&
            domain_.is_land(cell) && std::abs(problem.ground(cell) - ground) <= culvert.height / 2)
          cells.push_back(cell);
      });
  for (const Cell& cell : cells) {
    mouth.cells.push_back(watched_.add(cell));
    fittings.fed_cells.push_back(cell);
  }
  std::ranges::stable_sort(mouth.cells, {}, [&](int cell) { return watched_.ground(cell); });
  return mouth;
}

std::vector<double> Culverts::along_links(const Rivers& rivers) const {
  std::vector<double> flows = rivers.on_host("river_discharge");
  for (std::size_t n = 0; n < pipes_.size(); ++n) {
    const auto [first, count] = pipes_[n].links;
    for (double& flow : std::span(flows).subspan(first, count))
      flow += pipes_[n].downstream * discharges[n];
  }
  return flows;
}

bool Culverts::watches_rivers() const {
  return std::ranges::any_of(
      pipes_, [](const Pipe& pipe) { return pipe.mouths[0].pool || pipe.mouths[1].pool; });
}

double Culverts::depth_over_invert(const Mouth& mouth, int cell) const {
  return std::max(watched_.depth(cell) - std::max(mouth.invert - watched_.ground(cell), 0.0), 0.0);
}

// Cells count by their depth, and give or take water by it too.
Culverts::Pond Culverts::pond_at(const Mouth& mouth, const std::vector<double>& pool_levels) const {
  if (mouth.pool) {
    const Profile storage = domain_.rivers.storage(*mouth.pool);
    const ProfileRow water = storage.at(pool_levels[*mouth.pool]);
    return {water.level, storage.at(water.level + 1e-3).width,
            std::max(water.integral - storage.at(mouth.invert).integral, 0.0)};
  }
  const double cell_area = domain_.problem.grid.cell_volume();
  const double lowest = watched_.ground(mouth.cells[0]);
  Moments depths;
  double rise = 0;
  for (const int cell : mouth.cells) {
    const double depth = depth_over_invert(mouth, cell);
    depths.add(depth);
    rise += depth * (watched_.ground(cell) - lowest + watched_.depth(cell));
  }
  if (depths.sum <= still_depth) return {lowest + watched_.depth(mouth.cells[0]), cell_area, 0};
  return {lowest + rise / depths.sum, cell_area * depths.sum * depths.sum / depths.squares,
          cell_area * depths.sum};
}

CflLimit Culverts::watch(const std::vector<double>& pool_levels) {
  CflLimit limit;
  for (Pipe& pipe : pipes_) {
    const std::array ponds{pond_at(pipe.mouths[0], pool_levels),
                           pond_at(pipe.mouths[1], pool_levels)};
    const int in = ponds[0].level > ponds[1].level ? 0 : 1;
    const double inlet = pipe.mouths[in].invert;
    const double outlet = pipe.mouths[1 - in].invert;
    const double discharge =
        ponds[in].volume > 0 ? pipe.barrel.discharge(ponds[in].level - inlet,
                                                     ponds[1 - in].level - outlet, inlet - outlet)
                             : 0;
    pipe.wanted = in == 0 ? discharge : -discharge;
    limit.add(0, discharge / ponds[1 - in].area, domain_.wave_distance());
  }
  return limit;
}

void Culverts::pour(const Mouth& mouth, double volume, Rivers& rivers) {
  if (mouth.pool) return rivers.add_water(*mouth.pool, volume);
  double total = 0;
  for (const int cell : mouth.cells) total += depth_over_invert(mouth, cell);
  if (total <= still_depth) return watched_.add_water(mouth.cells[0], volume);
  for (const int cell : mouth.cells)
    watched_.add_water(cell, volume * (depth_over_invert(mouth, cell) / total));
}

void Culverts::step(double dt, Rivers& rivers) {
  for (std::size_t n = 0; n < pipes_.size(); ++n) {
    const Pipe& pipe = pipes_[n];
    const int in = pipe.wanted > 0 ? 0 : 1;
    const Pond inlet = pond_at(pipe.mouths[in], rivers.levels());
    const Pond outlet = pond_at(pipe.mouths[1 - in], rivers.levels());
    const double levelling =
        (inlet.level - outlet.level) * inlet.area * outlet.area / (inlet.area + outlet.area);
    const double volume =
        std::max(std::min({std::abs(pipe.wanted) * dt, levelling, inlet.volume}), 0.0);
    discharges[n] = (in == 0 ? volume : 0 - volume) / dt;
    if (volume == 0) continue;
    pour(pipe.mouths[in], -volume, rivers);
    pour(pipe.mouths[1 - in], volume, rivers);
  }
}

}  // namespace nijimi::flood
