#include "diffusion/cut/mosaic.hpp"

#include <unordered_map>

namespace nijimi::diffusion {

Mosaic::Mosaic(const DiffusionCase& problem, const Box& cells)
    : case_(problem), cells_(cells.clipped(problem.grid.walled_box())) {
  const Grid& grid = problem.grid;
  if (problem.materials.size() == 1 && !problem.materials[0].region.label) return;
  materials_ = HostArray<std::uint8_t>(cells_.count(), 0);
  if (problem.any_material([](const Material& m) { return m.region.label || m.region.test; }))
    for_each_piece_on_host(cells_, [&](const Box& piece) { paint_whole_cells(piece); });

  // Once for each periodic image of the grid that the box reaches into.
  Box images;
  for (int axis = 0; axis < 3; ++axis) {
    const auto image_of = [&](int index) {
      return (index - wrap(index, grid.cells[axis])) / grid.cells[axis];
    };
    images = images.with_range(axis, image_of(cells_.lo[axis]), image_of(cells_.hi[axis] - 1) + 1);
  }
  std::vector<Undecided> undecided;
  visit_cells(images, [&](const Cell& image) {
    const Cell shift{image[0] * grid.cells[0], image[1] * grid.cells[1], image[2] * grid.cells[2]};
    paint_shapes(cells_.moved({-shift[0], -shift[1], -shift[2]}).clipped(grid.box()), shift,
                 Layers::all_over(problem, 0), undecided);
  });
  survey(std::move(undecided));
}

void Mosaic::paint_whole_cells(const Box& piece) {
  // Where labels alone decide, each is looked for among the materials only once.
  const bool is_by_label = case_.label_at && !case_.any_material([](const Material& each) {
    return each.region.test || each.region.shape;
  });
  std::unordered_map<double, int> of_label;
  std::pair<double, int> last{NAN, 0};
  const auto material_at = [&](const Cell& cell) {
    if (!is_by_label) return case_.material_under_shapes(cell);
    const double label = case_.label_at(cell);
    if (label != last.first && !of_label.contains(label))
      of_label[label] = case_.material_under_shapes(cell);
    if (label != last.first) last = {label, of_label[label]};
    return last.second;
  };
  const bool wraps = piece.clipped(case_.grid.box()) != piece;
  std::uint8_t* next = &materials_[cells_.position(piece.lo)];
  visit_cells(piece, [&](const Cell& cell) {
    *next++ = static_cast<std::uint8_t>(material_at(wraps ? case_.grid.wrapped(cell) : cell));
  });
}

// Halves a box until no surface passes through it, or it is one cell.
void Mosaic::paint_shapes(const Box& box, const Cell& shift, const Layers& outer,
                          std::vector<Undecided>& undecided) {
  const Layers layers = outer.within(inner_bounds(case_.grid, box));
  const Box target = box.moved(shift);
  if (layers.partial().empty()) {
    const auto base = static_cast<std::uint8_t>(layers.base());
    if (base == 0) return;
    for_each_piece_on_host(target, [&](const Box& piece) {
      visit_rows(piece, [&](const Cell& row) {
        for (std::uint8_t& own : std::span(&materials_[cells_.position(row)], piece.extent(0)))
          own = std::max(own, base);
      });
    });
    return;
  }
  if (box.count() == 1) {
    undecided.push_back({target.lo, layers.over(material(target.lo))});
    for (const int partial : undecided.back().layers.partial()) {
      if (const auto& where = case_.materials[partial].region.where)
        where->in_cell(case_.grid, box.lo, 0);  // refuses one that is undefined
    }
    return;
  }

  int axis = axis_of(side_towards({1.0 * box.extent(0), 1.0 * box.extent(1), 1.0 * box.extent(2)}));
  int middle = box.lo[axis] + box.extent(axis) / 2;
  // A flat face of the top shape is a better place, since all on one side of it may be decided.
  for (int across = 0; across < 3; ++across) {
    const std::vector<double>& planes = layers.shape_of(layers.partial()[0]).planes[across];
    for (std::size_t n = 0; n < planes.size() && planes.size() < 16; ++n) {
      const auto face =
          static_cast<int>(case_.grid.in_cells(with_coordinate({}, across, planes[n]))[across]);
      if (face > box.lo[across] && face < box.hi[across])
        std::tie(axis, middle) = std::pair{across, face};
    }
  }
  paint_shapes(box.with_range(axis, box.lo[axis], middle), shift, layers, undecided);
  paint_shapes(box.with_range(axis, middle, box.hi[axis]), shift, layers, undecided);
}

void Mosaic::survey(std::vector<Undecided> undecided) {
  std::ranges::sort(undecided, {},
                    [&](const Undecided& each) { return cells_.position(each.cell); });
  std::vector<std::shared_ptr<const CellContents>> found(undecided.size());
  for_each_on_host(std::ssize(undecided), [&](Count n) {
    auto& [cell, layers] = undecided[n];
    auto contents =
        std::make_shared<CellContents>(case_, case_.grid.wrapped(cell), std::move(layers));
    materials_[cells_.position(cell)] = static_cast<std::uint8_t>(contents->material());
    if (contents->is_cut()) found[n] = std::move(contents);
  });
  for (std::size_t n = 0; n < found.size(); ++n) {
    if (!found[n]) continue;
    cut_cells_.push_back(undecided[n].cell);
    cut_contents_.push_back(std::move(found[n]));
  }
}

void Mosaic::copy_row(const Cell& first, std::span<std::uint8_t> row) const {
  if (materials_.empty()) {
    std::ranges::fill(row, 0);
  } else {
    std::copy_n(&materials_[cells_.position(first)], row.size(), row.begin());
  }
}

const std::shared_ptr<const CellContents>* Mosaic::find_cut(const Cell& cell) const {
  const auto position = [&](const Cell& each) { return cells_.position(each); };
  const auto found = std::ranges::lower_bound(cut_cells_, position(cell), {}, position);
  return found != cut_cells_.end() && *found == cell ? &cut_contents_[found - cut_cells_.begin()]
                                                     : nullptr;
}

std::shared_ptr<const CellContents> Mosaic::contents(const Cell& cell) const {
  if (!cells_.contains(cell)) return nullptr;
  if (const auto* cut = find_cut(cell)) return *cut;
  return std::make_shared<CellContents>(case_, case_.grid.wrapped(cell),
                                        Layers(case_, material(cell)));
}

}  // namespace nijimi::diffusion
