#pragma once

#include "flood/river/channel_flow.hpp"
#include "flood/structures/control.hpp"

namespace nijimi::flood {

// The flow over the banks of this rank's cells.
struct BankFlow {
  Channels channels;
  SurfaceState land;
  const BankPiece* pieces;
  const ControlSetting* breaches;

  struct Overflow {
    double discharge = 0;  // onto the land
    double lowest_crest = wall_height;
  };

  NIJIMI_INLINE Overflow overflow(const Bank& bank) const {
    const double field_level = land.level(land.offset(bank.cell));
    Overflow total;
    for (int n = bank.pieces.first; n < bank.pieces.first + bank.pieces.count; ++n) {
      const BankPiece& piece = pieces[n];
      const double crest = piece.breach == BankPiece::none
                               ? piece.crest
                               : breaches[piece.breach].breached(piece.crest, piece.ground);
      const double river = greater(channels.level[bank.pool] - crest, 0.0);
      const double field = greater(field_level - crest, 0.0);
      total.discharge +=
          piece.length * (river > field ? weir_flow(river, field) : -weir_flow(field, river));
      total.lowest_crest = lesser(total.lowest_crest, crest);
    }
    return total;
  }

  // The volume that spills in a step. It is capped so that the river and the land do not overshoot
  // a common level, even if every bank of the pool or the cell spills as much.
  NIJIMI_INLINE double spill(const Bank& bank, double dt) const {
    const auto [discharge, lowest_crest] = overflow(bank);
    const double wanted = discharge * dt;
    if (wanted == 0) return 0;
    const double field = land.level(land.offset(bank.cell));
    const double river = channels.level[bank.pool];
    const Profile storage = channels.storage(bank.pool);
    const double river_banks = channels.pools[bank.pool].banks.count;
    const double field_area = land.cell_area / bank.banks_of_cell;
    const double river_area = storage.at(greater(river, field)).width / river_banks;
    const double meeting =
        greater(field + (river - field) * river_area / (river_area + field_area), lowest_crest);
    const double from_river =
        (channels.volume[bank.pool] - storage.at(meeting).integral) / river_banks;
    const double onto_field = (meeting - field) * field_area;
    // At a great height, the level holds fewer digits than the depth.
    const double held = land.water.depth[land.offset(bank.cell)] * field_area;
    return wanted > 0 ? greater(lesser(wanted, lesser(from_river, onto_field)), 0.0)
                      : clamped(greater(wanted, greater(from_river, onto_field)), -held, 0.0);
  }
};

}  // namespace nijimi::flood
