#include "jobs/job_cases.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/scramble.hpp"
#include "io/npy.hpp"
#include "parallel/host_threads.hpp"

namespace nijimi::bench {
namespace {

// Random numbers from 0 to 1 on a lattice, and straight between them.
double smooth_noise(const Cell& cell, int spacing, int dimensions) {
  double sum = 0;
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    double weight = 1;
    std::uint64_t node = spacing;
    for (int axis = 0; axis < dimensions; ++axis) {
      const int is_far = corner >> axis & 1;
      const double part = static_cast<double>(cell[axis] % spacing) / spacing;
      weight *= is_far != 0 ? part : 1 - part;
      node = node * 100'003 + cell[axis] / spacing + is_far;
    }
    sum += weight * as_fraction(scramble(node));
  }
  return sum;
}

void write_array(const io::Path& path, const Cell& cells,
                 const std::function<double(const Cell&)>& value_of) {
  const io::RawArray array = io::npy_array(cells, true);
  io::create_npy(path, cells[2] > 1 ? 3 : 2, array);
  io::File file(path, io::File::Mode::update);
  for (const Box& slab : slabs({{}, cells}, cells_for_all_threads)) {
    const HostArray<double> values = sample_on_host<double>(slab, value_of);
    array.write(file, slab, std::span(values.data(), values.size()));
  }
}

// A beam of 110 W crosses steel whose conductivity rises with its temperature.
Job laser(int size, bool is_on_surface) {
  constexpr double power = 110, radius = 1e-4, seconds = 3e-3;
  const double area = std::numbers::pi * radius * radius;
  const std::string off_axis = "(x - 5e-4 - 0.8 * t)^2 + (y - 1e-3)^2";
  const std::string beam =
      is_on_surface ? fmt::format("[boundary.z_max]\nflux = '{} * exp(-({}) / {}^2)'", power / area,
                                  off_axis, radius)
                    : fmt::format("source = '{} * exp(-({} + (z - 1e-3)^2) / {}^2)'",
                                  2 * power / (area * radius * std::sqrt(std::numbers::pi)),
                                  off_axis, radius);
  const int depth = size * 100 / 512;
  return {is_on_surface ? "LASER_ON_SURFACE" : "LASER",
          fmt::format(R"(grid = {{ cells = [{}, {}, {}], size = [4e-3, 2e-3, 1e-3] }}
                         initial.value = 300
                         time.end = {}
                         [[material]]
                         conductivity.table = [[300, 15], [1700, 35]]
                         capacity = 4e6
                         {})",
                      4 * depth, 2 * depth, depth, seconds, beam),
          8e-9 * 4e6 * 300 + power * seconds};
}

Job heated_block(int size, bool has_frames) {
  return {has_frames ? "BLOCK_WITH_FRAMES" : "BLOCK",
          fmt::format(R"(grid = {{ cells = [{0}, {0}, {0}], size = [{0}, {0}, {0}] }}
                         material = [{{ conductivity = 1, source = 1 }}]
                         initial.value = '1 + sin(x / 9) * cos(y / 11) * sin(z / 14)'
                         time = {{ end = {1}, scheme = 'explicit' }}
                         {2})",
                      has_frames ? size / 2 : size, has_frames ? 3000 : 150,
                      has_frames ? "output = { file = 'block.h5', every = 300 }" : "")};
}

// Ten minutes of rain on rough ground, with slopes of a few percent.
Job storm(int size) {
  const int side = size * size / 32;
  return {"STORM",
          fmt::format(R"(model = 'flood'
                         order = 1
                         grid.size = [{0}, {0}]
                         terrain = {{ elevation.file = 'input.npy', manning = 0.04 }}
                         rain.mm_per_hour = 75
                         time.end = 600)",
                      5 * side),
          0.075 / 6 * 25 * side * side, [side](const io::Path& path) {
            write_array(path, {side, side, 1}, [](const Cell& cell) {
              double height = 0;
              for (int spacing = 2; spacing <= 512; spacing *= 4)
                height += 0.15 * spacing * smooth_noise(cell, spacing, 2);
              return height;
            });
          }};
}

// The flow through a rock of which about 30% is pores.
Job scan(int size) {
  return {"SCAN",
          R"(grid = { labels = 'input.npy', size = [1, 1, 1] }
             material = [{ label = 0, conductivity = 0 }, { label = 1, conductivity = 1 }]
             boundary = { z_min.value = 1, z_max.value = 0 })",
          {},
          [size](const io::Path& path) {
            write_array(path, {size, size, size},
                        [](const Cell& cell) { return smooth_noise(cell, 8, 3) > 0.59 ? 1 : 0; });
          }};
}

// A die with a hot spot, under paste and a cooled copper lid.
Job chip(int size, bool is_warming) {
  const int depth = 25 * std::max(size / (is_warming ? 128 : 64), 1);
  const auto layer = [](const char* name, double conductivity, double from, double to, double gap) {
    return fmt::format(R"([[material]]
                          name = '{0}'
                          conductivity = {1}
                          capacity = 2e6
                          box = {{ min = [{4}, {4}, {2}], max = [{5}, {5}, {3}] }}
                          )",
                       name, conductivity, from, to, gap, 0.02 - gap);
  };
  return {is_warming ? "CHIP_WARMING" : "CHIP",
          fmt::format(R"(grid = {{ cells = [{0}, {0}, {1}], size = [0.02, 0.02, 2.5e-3] }}
                         boundary.z_max = {{ convection = 1e4, ambient = 35 }}
                         {2}
                         [[material]]
                         name = 'lid'
                         conductivity = 390
                         capacity = 2e6
                         {3}{4}{5}
                         source = '6e8 + 6e9 * exp(-((x - 7e-3)^2 + (y - 0.012)^2) / 1e-6)')",
                      4 * depth, depth, is_warming ? "initial.value = 35\ntime.end = 1" : "",
                      layer("filler", 0.5, 0, 1.4e-3, 0), layer("paste", 5, 1.3e-3, 1.4e-3, 4e-3),
                      layer("die", 130, 8e-4, 1.3e-3, 4e-3))};
}

}  // namespace

std::vector<Job> jobs_of_size(int size) {
  return {laser(size, false),       laser(size, true), heated_block(size, false),
          heated_block(size, true), storm(size),       scan(size),
          chip(size, false),        chip(size, true)};
}

}  // namespace nijimi::bench
