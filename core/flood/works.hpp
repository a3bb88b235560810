#pragma once

#include "flood/gauges.hpp"
#include "flood/structures/breaches.hpp"
#include "flood/structures/culverts.hpp"
#include "flood/surface/inflows.hpp"
#include "flood/transects.hpp"

namespace nijimi::flood {

// All that a case places on its terrain. It takes little memory, and refuses what is misplaced
// before the surface takes any.
struct Works {
  std::vector<std::string> notes;
  Fittings fittings;
  Breaches breaches;
  Edges edges;
  Culverts culverts;
  Inflows inflows;
  Gauges gauges;
  Transects transects;
  RiverStart river_start;

  explicit Works(const Domain& domain)
      : fittings(domain),
        breaches(domain, fittings, notes),
        edges(domain, fittings),
        culverts(domain, fittings),
        inflows(domain, fittings.fed_cells),
        gauges(domain, fittings.watched),
        transects(domain, edges, culverts),
        river_start(domain.problem, domain.rivers, notes) {}
};

}  // namespace nijimi::flood
