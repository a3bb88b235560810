#include "run/state_arrays.hpp"

namespace nijimi {
namespace {

Box whole_of(const FieldInfo& field, const Model& model) {
  const Grid& grid = model.local_grid().grid();
  return field.among(grid.box(field.place), grid);
}

io::Storage storage_of(const FieldInfo& field, const Model& model) {
  return io::storage_for(model.is_single() && !field.is_always_double);
}

}  // namespace

void add_state_arrays(io::Hdf5File& file, const std::string& group, const Model& model) {
  for (const FieldInfo& field : state_of(model.fields())) {
    file.add_array(group + field.name,
                   io::file_shape(whole_of(field, model), model.local_grid().grid().dimensions),
                   storage_of(field, model));
  }
}

void write_state_arrays(const io::Path& path, const std::string& group, Model& model) {
  {
    const io::Hdf5File structure(path, io::Hdf5File::Mode::read);
    io::File file(path, io::File::Mode::update);
    visit_state(model, [&](const FieldInfo& field, const Box& slab, std::span<double> values) {
      model.read_state(field.name, slab, values);
      io::RawArray{structure.start_of(group + field.name), whole_of(field, model).hi,
                   storage_of(field, model)}
          .write(file, slab, values);
    });
    file.sync();
  }
  model.ranks().barrier();
}

void read_state_arrays(const io::Hdf5File& file, const std::string& group, Model& model,
                       bool may_lack) {
  const int dimensions = model.local_grid().grid().dimensions;
  visit_state(model, [&](const FieldInfo& field, const Box& slab, std::span<double> values) {
    if (may_lack && !file.has(group + field.name)) return;
    file.read(group + field.name, io::file_order(slab.lo, dimensions),
              io::file_shape(slab, dimensions), values);
    model.write_state(field.name, slab, values);
  });
}

}  // namespace nijimi
