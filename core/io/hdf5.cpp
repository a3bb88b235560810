#include "io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <exception>
#include <utility>

#include "base/error.hpp"

namespace nijimi::io {

class Hdf5File::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

namespace {

std::vector<hsize_t> sizes(const Hdf5File::Shape& shape) { return {shape.begin(), shape.end()}; }

std::string innermost_error() {
  if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT) return std::strerror(errno);
  std::string cause = "HDF5 gave no reason";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  return cause.substr(0, cause.find('\n'));
}

}  // namespace

// HDF5 prints its errors, unless one of these lives. All open files share one.
class Hdf5File::Quiet {
 public:
  Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &earlier_, &earlier_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~Quiet() { H5Eset_auto2(H5E_DEFAULT, earlier_, earlier_data_); }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  H5E_auto2_t earlier_ = nullptr;
  void* earlier_data_ = nullptr;
};

std::shared_ptr<Hdf5File::Quiet> Hdf5File::be_quiet() {
  thread_local std::weak_ptr<Quiet> present;
  auto quiet = present.lock();
  if (!quiet) present = quiet = std::make_shared<Quiet>();
  return quiet;
}

void start_hdf5() {
  H5dont_atexit();
  H5open();
}

std::int64_t Hdf5File::checked(std::int64_t status) const {
  if (status >= 0) return status;
  throw InputError(fmt::format("cannot {} {}: {}", mode_ == Mode::read ? "read" : "write",
                               name_for_users(path_), innermost_error()));
}

Hdf5File::Hdf5File(Path path, Mode mode) : path_(std::move(path)), mode_(mode) {
  const Handle access(checked(H5Pcreate(H5P_FILE_ACCESS)));
  // A viewer that has the file open must not stop the run, nor the run the viewer.
  checked(H5Pset_file_locking(access, false, true));
  // Attributes over 64 kB need the format of HDF5 1.8.
  if (mode != Mode::read) checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  if (mode == Mode::create) {
    file_ = checked(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  } else {
    File(path_, File::Mode::read).size();
    file_ =
        checked(H5Fopen(path_.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access));
  }
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() { checked(H5Fclose(std::exchange(file_, -1))); }

Hdf5File::Handle Hdf5File::array(const std::string& name) const {
  return Handle(checked(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)));
}

Hdf5File::Handle Hdf5File::space(const Shape& shape) const {
  return Handle(
      checked(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr)));
}

Hdf5File::Handle Hdf5File::selection(const Handle& array, const Shape& start,
                                     const Shape& count) const {
  Handle part(checked(H5Dget_space(array)));
  if (H5Sget_simple_extent_ndims(part) != std::ssize(start)) {
    throw InputError(path_.string() + " holds an array of the wrong shape");
  }
  if (start.empty()) return part;
  checked(H5Sselect_hyperslab(part, H5S_SELECT_SET, sizes(start).data(), nullptr,
                              sizes(count).data(), nullptr));
  return part;
}

void Hdf5File::add_array(const std::string& name, const Shape& shape, Storage storage) {
  const Handle creation(checked(H5Pcreate(H5P_DATASET_CREATE)));
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const Handle link(checked(H5Pcreate(H5P_LINK_CREATE)));
  checked(H5Pset_create_intermediate_group(link, 1));
  const hid_t type = storage == Storage::bytes     ? H5T_STD_U8LE
                     : storage == Storage::singles ? H5T_IEEE_F32LE
                                                   : H5T_IEEE_F64LE;
  const Handle created(
      checked(H5Dcreate2(file_, name.c_str(), type, space(shape), link, creation, H5P_DEFAULT)));
}

void Hdf5File::mark_gaps(const std::string& name) {
  const Handle holder = array(name);
  const Handle type(checked(H5Dget_type(holder)));
  const Handle attribute(
      checked(H5Acreate2(holder, "_FillValue", type, space({1}), H5P_DEFAULT, H5P_DEFAULT)));
  const double gap = NAN;
  checked(H5Awrite(attribute, H5T_NATIVE_DOUBLE, &gap));
}

void Hdf5File::make_axis(const std::string& name) {
  checked(H5DSset_scale(array(name), name.c_str()));
}

void Hdf5File::attach_axes(const std::string& name, const std::vector<std::string>& axes) {
  for (unsigned n = 0; n < axes.size(); ++n)
    checked(H5DSattach_scale(array(name), array(axes[n]), n));
}

Hdf5File::Shape Hdf5File::shape(const std::string& name) const {
  const Handle whole(checked(H5Dget_space(array(name))));
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(whole)));
  checked(H5Sget_simple_extent_dims(whole, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

Count Hdf5File::start_of(const std::string& name) const {
  return checked(static_cast<std::int64_t>(H5Dget_offset(array(name))));
}

std::vector<std::string> Hdf5File::array_names() const {
  H5G_info_t group{};
  checked(H5Gget_info(file_, &group));
  std::vector<std::string> names;
  for (hsize_t n = 0; n < group.nlinks; ++n) {
    std::array<char, 256> name{};
    checked(H5Lget_name_by_idx(file_, "/", H5_INDEX_NAME, H5_ITER_INC, n, name.data(), name.size(),
                               H5P_DEFAULT));
    if (H5Iget_type(Handle(checked(H5Oopen(file_, name.data(), H5P_DEFAULT)))) == H5I_DATASET)
      names.emplace_back(name.data());
  }
  return names;
}

void Hdf5File::write(const std::string& name, const Shape& start, const Shape& count,
                     std::span<const double> values) {
  const Handle target = array(name);
  checked(H5Dwrite(target, H5T_NATIVE_DOUBLE, space(count), selection(target, start, count),
                   H5P_DEFAULT, values.data()));
}

void Hdf5File::read(const std::string& name, const Shape& start, const Shape& count,
                    std::span<double> values) const {
  const auto quiet = be_quiet();  // on this thread too
  const Handle source = array(name);
  checked(H5Dread(source, H5T_NATIVE_DOUBLE, space(count), selection(source, start, count),
                  H5P_DEFAULT, values.data()));
}

// Strings of variable length have no limit on their size; fixed ones must fit in 64 kB.
void Hdf5File::set_text(const std::string& owner, const std::string& name,
                        const std::string& text) {
  const Handle type(checked(H5Tcopy(H5T_C_S1)));
  checked(H5Tset_size(type, H5T_VARIABLE));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  const Handle scalar(checked(H5Screate(H5S_SCALAR)));
  const Handle attribute(checked(H5Acreate_by_name(file_, owner.c_str(), name.c_str(), type, scalar,
                                                   H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  const char* letters = text.c_str();
  checked(H5Awrite(attribute, type, &letters));
}

std::string Hdf5File::text(const std::string& owner, const std::string& name) const {
  const Handle attribute(
      checked(H5Aopen_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  const Handle type(checked(H5Aget_type(attribute)));
  if (H5Tis_variable_str(type) <= 0) return "";
  char* letters = nullptr;
  checked(H5Aread(attribute, type, &letters));
  std::string text = letters != nullptr ? letters : "";
  H5free_memory(letters);
  return text;
}

// One that is there is overwritten where it lies.
void Hdf5File::set_numbers(const std::string& owner, const std::string& name,
                           std::span<const double> numbers) {
  const Handle holder(checked(H5Oopen(file_, owner.c_str(), H5P_DEFAULT)));
  const Handle attribute(
      checked(has_attribute(owner, name)
                  ? H5Aopen(holder, name.c_str(), H5P_DEFAULT)
                  : H5Acreate2(holder, name.c_str(), H5T_IEEE_F64LE, space({std::ssize(numbers)}),
                               H5P_DEFAULT, H5P_DEFAULT)));
  require_length(attribute, std::ssize(numbers));
  checked(H5Awrite(attribute, H5T_NATIVE_DOUBLE, numbers.data()));
}

void Hdf5File::set_attributes(const std::string& owner, const Attributes& attributes) {
  for (const auto& [name, value] : attributes) {
    if (const auto* text = std::get_if<std::string>(&value))
      set_text(owner, name, *text);
    else
      set_numbers(owner, name, std::get<std::vector<double>>(value));
  }
}

void Hdf5File::read_numbers(const std::string& owner, const std::string& name,
                            std::span<double> numbers) const {
  const Handle attribute(
      checked(H5Aopen_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  require_length(attribute, std::ssize(numbers));
  checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()));
}

std::vector<double> Hdf5File::numbers(const std::string& owner, const std::string& name) const {
  const Handle attribute(
      checked(H5Aopen_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  std::vector<double> numbers(
      checked(H5Sget_simple_extent_npoints(Handle(checked(H5Aget_space(attribute))))));
  read_numbers(owner, name, numbers);
  return numbers;
}

void Hdf5File::require_length(const Handle& attribute, Count length) const {
  const Handle whole(checked(H5Aget_space(attribute)));
  if (H5Sget_simple_extent_npoints(whole) != length)
    throw InputError(path_.string() + " holds an attribute of the wrong length");
}

double Hdf5File::number(const std::string& owner, const std::string& name) const {
  double number = 0;
  read_numbers(owner, name, std::span(&number, 1));
  return number;
}

bool Hdf5File::has(const std::string& name) const {
  return checked(H5LTpath_valid(file_, name.c_str(), false)) > 0;
}

bool Hdf5File::has_attribute(const std::string& owner, const std::string& name) const {
  return checked(H5Aexists_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT)) > 0;
}

void Hdf5File::set_format(const std::string& kind, int version) {
  set_text("/", "format", "nijimi " + kind);
  set_number("/", "format_version", version);
}

bool Hdf5File::has_format(const std::string& kind) const {
  return has_attribute("/", "format") && text("/", "format") == "nijimi " + kind;
}

void Hdf5File::require_format(const std::string& kind, int newest_version) const {
  if (!has_format(kind)) {
    throw InputError(fmt::format("{} is not a nijimi {} file", path_.string(), kind));
  }
  if (number("/", "format_version") > newest_version) {
    throw InputError(path_.string() + " was written by a later version of nijimi");
  }
}

}  // namespace nijimi::io
