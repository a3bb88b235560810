#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/box.hpp"
#include "io/attributes.hpp"
#include "io/raw_array.hpp"

namespace nijimi::io {

// For a program to call first. HDF5 then runs no clean-up of its own at exit: that crashes on a
// file whose closing failed, as on a full disk.
void start_hdf5();

// The little of HDF5 that nijimi uses. Arrays are contiguous and get their place in the file when
// they are created, so that writing values later never touches the file's structure.
class Hdf5File {
 public:
  enum class Mode { read, create, update };
  using Shape = std::vector<Count>;

  Hdf5File(Path path, Mode mode);
  ~Hdf5File();
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;

  // Reports what the destructor cannot: that the last writes failed.
  void close();

  void add_array(const std::string& name, const Shape& shape, Storage storage = Storage::doubles);
  // Tells netCDF readers that NaN marks a gap in it.
  void mark_gaps(const std::string& name);
  void make_axis(const std::string& name);
  void attach_axes(const std::string& name, const std::vector<std::string>& axes);
  bool has(const std::string& name) const;
  Shape shape(const std::string& name) const;
  Count start_of(const std::string& name) const;  // in bytes
  std::vector<std::string> array_names() const;   // of those that are in no group

  void write(const std::string& name, const Shape& start, const Shape& count,
             std::span<const double> values);
  void read(const std::string& name, const Shape& start, const Shape& count,
            std::span<double> values) const;

  // Attributes of an array, or of the file if `owner` is "/".
  void set_text(const std::string& owner, const std::string& name, const std::string& text);
  void set_numbers(const std::string& owner, const std::string& name,
                   std::span<const double> numbers);
  void set_number(const std::string& owner, const std::string& name, double number) {
    set_numbers(owner, name, std::span(&number, 1));
  }
  void set_attributes(const std::string& owner, const Attributes& attributes);
  void read_numbers(const std::string& owner, const std::string& name,
                    std::span<double> numbers) const;
  std::vector<double> numbers(const std::string& owner, const std::string& name) const;
  bool has_attribute(const std::string& owner, const std::string& name) const;
  std::string text(const std::string& owner, const std::string& name) const;
  double number(const std::string& owner, const std::string& name) const;

  // Marks the file as nijimi's, of one kind, and refuses any other kind or a later version.
  void set_format(const std::string& kind, int version);
  bool has_format(const std::string& kind) const;
  void require_format(const std::string& kind, int newest_version) const;

 private:
  class Handle;
  class Quiet;
  static std::shared_ptr<Quiet> be_quiet();
  std::int64_t checked(std::int64_t status) const;
  Handle array(const std::string& name) const;
  Handle selection(const Handle& array, const Shape& start, const Shape& count) const;
  void require_length(const Handle& attribute, Count length) const;
  Handle space(const Shape& shape) const;

  std::shared_ptr<Quiet> quiet_ = be_quiet();
  Path path_;
  Mode mode_;
  std::int64_t file_ = -1;
};

// The first `dimensions` of x, y, z in the order of files: z, y, x.
inline Hdf5File::Shape file_order(const Cell& cell, int dimensions) {
  Hdf5File::Shape shape{cell[2], cell[1], cell[0]};
  shape.erase(shape.begin(), shape.end() - dimensions);
  return shape;
}
inline Hdf5File::Shape file_shape(const Box& box, int dimensions) {
  return file_order({box.extent(0), box.extent(1), box.extent(2)}, dimensions);
}

}  // namespace nijimi::io
