#include <numeric>

#include "solve/level.hpp"

namespace nijimi::solve {
namespace {

struct NodeRecord {
  Count cell;  // its position in the whole grid
  std::array<float, 3> through_faces;
  float by_volume;
  float ground;
};

struct EdgeRecord {
  int from, to;
  float conductance;
  int axis;
};

std::vector<NodeRecord> own_nodes(const LevelSetup<SparseNetwork>& setup) {
  const SparseNetwork& network = setup.network;
  std::vector<NodeRecord> nodes(network.nodes);
  const auto cell_start = to_host(network.cell_start);
  const auto by_volume = to_host(setup.ground.by_volume);
  const auto ground = to_host(network.ground);
  visit_cells(network.box, [&](const Cell& cell) {
    const Count own = network.box.position(cell);
    for (int n = cell_start[own]; n < cell_start[own + 1]; ++n) {
      nodes[n] = {Box{{}, setup.grid_cells}.position(cell), {}, by_volume[n], ground[n]};
    }
  });
  for (int axis = 0; axis < setup.dimensions; ++axis) {
    const auto through_faces = to_host(setup.ground.through_faces[axis]);
    for (int n = 0; n < network.nodes; ++n) nodes[n].through_faces[axis] = through_faces[n];
  }
  return nodes;
}

// `place` has the gathered index of each own node.
std::vector<EdgeRecord> own_edges(const LevelSetup<SparseNetwork>& setup, std::vector<int> place) {
  const SparseNetwork& network = setup.network;
  place.resize(network.size());
  const auto place_on_device = to_device("nijimi::solve::place", place);
  Exchange(setup.ranks, setup.links).run(place_on_device);
  place = to_host(place_on_device);

  const auto start = to_host(network.edge_start);
  const auto neighbour = to_host(network.neighbour);
  const auto conductance = to_host(network.conductance);
  const auto axis = to_host(network.axis);
  std::vector<EdgeRecord> edges;
  for (int node = 0; node < network.nodes; ++node) {
    for (int n = start[node]; n < start[node + 1]; ++n) {
      edges.push_back({place[node], place[neighbour[n]], conductance[n], axis[n]});
    }
  }
  return edges;
}

template <class T, class Record, class Part>
Array<T> column(const std::vector<Record>& records, const Part& part) {
  std::vector<T> values;
  values.reserve(records.size());
  for (const Record& record : records) values.push_back(static_cast<T>(std::invoke(part, record)));
  return to_device("nijimi::solve::gathered", values);
}

// Where each key's records start, among records that are sorted by key.
template <class Record, class Key>
Array<int> starts(const std::vector<Record>& records, Key Record::*key, Count keys) {
  std::vector<int> start(keys + 1);
  for (const Record& record : records) ++start[record.*key + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  return to_device("nijimi::solve::gathered", start);
}

LevelSetup<SparseNetwork> assemble(const LevelSetup<SparseNetwork>& shared,
                                   const std::vector<NodeRecord>& nodes,
                                   const std::vector<EdgeRecord>& edges) {
  LevelSetup<SparseNetwork> whole{{}, {},           {}, shared.grid_cells, shared.dimensions,
                                  {}, shared.widths};
  SparseNetwork& network = whole.network;
  network.box = {{}, shared.grid_cells};
  network.nodes = static_cast<int>(nodes.size());
  network.cell_start = starts(nodes, &NodeRecord::cell, network.box.count());
  network.edge_start = starts(edges, &EdgeRecord::from, network.nodes);
  network.neighbour = column<int>(edges, &EdgeRecord::to);
  network.conductance = column<float>(edges, &EdgeRecord::conductance);
  network.axis = column<std::uint8_t>(edges, &EdgeRecord::axis);
  network.ground = column<float>(nodes, &NodeRecord::ground);
  whole.ground.by_volume = column<float>(nodes, &NodeRecord::by_volume);
  for (int axis = 0; axis < shared.dimensions; ++axis) {
    whole.ground.through_faces[axis] =
        column<float>(nodes, [&](const NodeRecord& node) { return node.through_faces[axis]; });
  }
  return whole;
}

class GatheredLevel : public Level {
 public:
  explicit GatheredLevel(const LevelSetup<SparseNetwork>& setup)
      : Level(setup.network.size()), ranks_(setup.ranks) {
    const auto counts = ranks_.concatenate(std::vector{setup.network.nodes});
    const auto by_rank = ranks_.concatenate(own_nodes(setup));
    std::vector<int> order(by_rank.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int m, int n) { return by_rank[m].cell < by_rank[n].cell; });

    const int first = std::accumulate(counts.begin(), counts.begin() + ranks_.index(), 0);
    std::vector<NodeRecord> nodes;
    place_.resize(setup.network.nodes);
    for (const int n : order) {
      if (n >= first && n - first < setup.network.nodes)
        place_[n - first] = static_cast<int>(nodes.size());
      nodes.push_back(by_rank[n]);
    }
    auto edges = ranks_.concatenate(own_edges(setup, place_));
    std::stable_sort(edges.begin(), edges.end(),
                     [](const auto& m, const auto& n) { return m.from < n.from; });
    whole_ = make_level(assemble(setup, nodes, edges), 0);
  }

  void cycle() override {
    gather(b, whole_->b);
    whole_->cycle();
    take_own_part();
  }

  void divide_on_islands() override {
    gather(b, whole_->b);
    gather(x, whole_->x);
    whole_->divide_on_islands();
    take_own_part();
  }

  bool has_islands() const override { return whole_->has_islands(); }

 private:
  void gather(const Array<double>& part, const Array<double>& whole) const {
    const auto own = to_host(part);
    std::vector<double> all(whole.size());
    for (std::size_t n = 0; n < place_.size(); ++n) all[place_[n]] = own[n];
    ranks_.sum(all);
    copy_to_device(whole, all);
  }

  void take_own_part() {
    const auto all = to_host(whole_->x);
    std::vector<double> own(x.size());
    for (std::size_t n = 0; n < place_.size(); ++n) own[n] = all[place_[n]];
    copy_to_device(x, own);
  }

  Communicator ranks_;
  std::vector<int> place_;  // of each own node in the whole network
  std::unique_ptr<Level> whole_;
};

}  // namespace

std::unique_ptr<Level> make_gathered_level(const LevelSetup<SparseNetwork>& setup) {
  return std::make_unique<GatheredLevel>(setup);
}

}  // namespace nijimi::solve
