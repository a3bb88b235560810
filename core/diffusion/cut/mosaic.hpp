#pragma once

#include <cstdint>

#include "diffusion/cut/cell_contents.hpp"
#include "parallel/host_threads.hpp"

namespace nijimi::diffusion {

// What each cell of a box holds. The box may reach round periodic sides, and stops at walls.
class Mosaic {
 public:
  Mosaic(const DiffusionCase& problem, const Box& cells);

  const Box& cells() const { return cells_; }

  // A cut cell's host. Beyond a wall it is one past the last material.
  int material(const Cell& cell) const {
    if (!cells_.contains(cell)) return case_.material_count();
    return materials_.empty() ? 0 : materials_[cells_.position(cell)];
  }
  // Copies the row that starts at a cell.
  void copy_row(const Cell& first, std::span<std::uint8_t> row) const;

  // In the order of Box::position.
  const std::vector<Cell>& cut_cells() const { return cut_cells_; }
  bool is_cut(const Cell& cell) const { return find_cut(cell) != nullptr; }

  // Null beyond a wall.
  std::shared_ptr<const CellContents> contents(const Cell& cell) const;

 private:
  struct Undecided {
    Cell cell;
    Layers layers;
  };

  const std::shared_ptr<const CellContents>* find_cut(const Cell& cell) const;
  void paint_whole_cells(const Box& piece);
  void paint_shapes(const Box& box, const Cell& shift, const Layers& outer,
                    std::vector<Undecided>& undecided);
  void survey(std::vector<Undecided> undecided);

  const DiffusionCase& case_;
  Box cells_;
  HostArray<std::uint8_t> materials_;  // empty if there is only one
  std::vector<Cell> cut_cells_;
  std::vector<std::shared_ptr<const CellContents>> cut_contents_;
};

}  // namespace nijimi::diffusion
