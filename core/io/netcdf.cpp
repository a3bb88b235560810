#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gdal_frmts.h>
#include <gdal_priv.h>

#include <numeric>
#include <regex>

#include "base/error.hpp"
#include "io/coordinate_system.hpp"
#include "io/frames.hpp"
#include "io/gdal_scope.hpp"

namespace nijimi::io {
namespace {

using Variable = std::shared_ptr<GDALMDArray>;

constexpr int time_axis = 2;
constexpr int other_axis = 3;
constexpr double most_frames = 1e7;

std::string text_attribute(const Variable& variable, const std::string& name) {
  const auto attribute = variable ? variable->GetAttribute(name) : nullptr;
  const char* text = attribute ? attribute->ReadAsString() : nullptr;
  return std::string(trimmed(text != nullptr ? text : ""));
}

// By what the CF conventions say of its coordinates, or else by its name.
int axis_along(const GDALDimension& dimension) {
  static const std::array clues{
      std::regex(R"(x|lon|longitude|rlon|easting|projection_x_coordinate|degrees?_?e(ast)?)"),
      std::regex(R"(y|lat|latitude|rlat|northing|projection_y_coordinate|degrees?_?n(orth)?)"),
      std::regex(R"(t|time|\w+ since .*)")};
  const Variable coordinates = dimension.GetIndexingVariable();
  for (const std::string& said :
       {text_attribute(coordinates, "axis"), text_attribute(coordinates, "standard_name"),
        coordinates ? coordinates->GetUnit() : "", dimension.GetName()}) {
    for (int axis = 0; axis < other_axis; ++axis) {
      if (std::regex_match(lower_case(said.substr(0, 99)), clues[axis])) return axis;
    }
  }
  return other_axis;
}

bool is_map(const GDALMDArray& variable) {
  std::array<int, other_axis + 1> found{};
  for (const auto& dimension : variable.GetDimensions()) ++found[axis_along(*dimension)];
  return found[0] == 1 && found[1] == 1;
}

double bytes_of_numbers(const GDALGroup& group) {
  double bytes = 0;
  for (const std::string& name : group.GetMDArrayNames()) {
    const Variable variable = group.OpenMDArray(name);
    if (!variable || variable->GetDataType().GetClass() != GEDTC_NUMERIC) continue;
    bytes += static_cast<double>(variable->GetTotalElementsCount()) *
             static_cast<double>(variable->GetDataType().GetSize());
  }
  return bytes;
}

class NetcdfFrames : public Frames {
 public:
  NetcdfFrames(const Path& path, const std::string& name) : path_(path) {
    File file(path, File::Mode::read);
    const GdalScope gdal;
    GDALRegister_netCDF();
    const std::array<const char*, 2> drivers{"netCDF", nullptr};
    const GDALDatasetUniquePtr dataset(GDALDataset::Open(
        absolute(path).c_str(), GDAL_OF_MULTIDIM_RASTER | GDAL_OF_VERBOSE_ERROR, drivers.data()));
    if (!dataset) refuse(CPLGetLastErrorMsg());
    const std::shared_ptr<GDALGroup> root = dataset->GetRootGroup();
    variable_ = chosen_variable(*root, name);
    // The library reads zeros where a classic file has been cut short.
    if (file.contents().starts_with("CDF") &&
        bytes_of_numbers(*root) > static_cast<double>(file.size()))
      refuse("it has been cut short");
    mask_ = variable_->GetMask(nullptr);
    if (!mask_) refuse(variable_->GetName() + " does not hold numbers");
    unit = variable_->GetUnit();
    unpacked_ = {variable_->GetScale(), variable_->GetOffset()};
    if (GDALDataTypeIsInteger(variable_->GetDataType().GetNumericDataType()) != 0)
      resolution = std::abs(unpacked_.scale);
    read_coordinate_system();
    for (const auto& dimension : variable_->GetDimensions()) read_dimension(*dimension, *root);
  }

  std::vector<double> read(Count frame, const Box& box) const override {
    if (box.empty()) return {};
    const GdalScope gdal;
    std::vector<GUInt64> start;
    std::vector<std::size_t> count;
    for (const int axis : axes_) {
      start.push_back(axis == time_axis    ? frame
                      : axis == other_axis ? 0
                      : is_reversed_[axis] ? cells[axis] - box.hi[axis]
                                           : box.lo[axis]);
      count.push_back(axis < time_axis ? box.extent(axis) : 1);
    }
    const std::vector<double> stored = numbers_of(*variable_, start, count);
    const std::vector<double> is_valid = numbers_of(*mask_, start, count);
    const bool is_x_first = std::ranges::find(axes_, 0) < std::ranges::find(axes_, 1);
    std::vector<double> values(box.count());
    visit_cells(box, [&](const Cell& cell) {
      const auto index = [&](int axis) -> Count {
        return is_reversed_[axis] ? box.hi[axis] - 1 - cell[axis] : cell[axis] - box.lo[axis];
      };
      const Count n =
          is_x_first ? index(0) * box.extent(1) + index(1) : index(1) * box.extent(0) + index(0);
      values[box.position(cell)] = is_valid[n] != 0 ? unpacked_(stored[n]) : NAN;
    });
    return values;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("cannot read {}: {}", path_.string(), why));
  }

  std::vector<double> numbers_of(const GDALMDArray& variable, const std::vector<GUInt64>& start,
                                 const std::vector<std::size_t>& count) const {
    std::vector<double> numbers(
        std::accumulate(count.begin(), count.end(), std::size_t{1}, std::multiplies()));
    if (!variable.Read(start.data(), count.data(), nullptr, nullptr,
                       GDALExtendedDataType::Create(GDT_Float64), numbers.data()))
      refuse(variable.GetName() + ": " + CPLGetLastErrorMsg());
    return numbers;
  }

  std::vector<double> coordinates_of(const GDALMDArray& variable) const {
    if (static_cast<double>(variable.GetTotalElementsCount()) > most_frames)
      refuse(fmt::format("{} has more than {} values", variable.GetName(), most_frames));
    std::vector<std::size_t> count;
    for (const auto& dimension : variable.GetDimensions()) count.push_back(dimension->GetSize());
    std::vector<double> numbers = numbers_of(variable, std::vector<GUInt64>(count.size()), count);
    for (double& number : numbers) {
      if (!(std::abs(number) < 1e30)) refuse(variable.GetName() + " has a gap");
      number = number * variable.GetScale() + variable.GetOffset();
    }
    return numbers;
  }

  Variable chosen_variable(const GDALGroup& root, const std::string& name) const {
    std::vector<std::string> maps;
    for (const std::string& each : root.GetMDArrayNames()) {
      const Variable variable = root.OpenMDArray(each);
      if (variable && is_map(*variable)) maps.push_back(each);
    }
    Variable chosen = root.OpenMDArrayFromFullname(
        name.starts_with('/') ? name : "/" + (name.empty() && maps.size() == 1 ? maps[0] : name));
    if (chosen && is_map(*chosen)) return chosen;
    if (maps.empty())
      refuse(
          "no variable has dimensions x and y, or lon and lat; regrid it, with gdalwarp for one");
    refuse(fmt::format("give one of its maps as variable: {}", fmt::join(maps, ", ")));
  }

  void read_coordinate_system() {
    place.dimensions = 2;
    const std::string mapping = text_attribute(variable_, "grid_mapping");
    if (const auto system = variable_->GetSpatialRef())
      place.coordinate_system = wkt_of(OGRSpatialReference::ToHandle(system.get()), "FORMAT=WKT2");
    else if (!mapping.empty())
      refuse("its grid mapping, " + mapping + ", is missing or unknown");
  }

  void read_dimension(const GDALDimension& dimension, const GDALGroup& root) {
    const int axis = axes_.emplace_back(axis_along(dimension));
    const std::string& name = dimension.GetName();
    if (dimension.GetSize() == 0) refuse(name + " is empty");
    if (axis == other_axis || std::ranges::count(axes_, axis) > 1) {
      axes_.back() = other_axis;
      if (dimension.GetSize() > 1) refuse(name + " is not x, y or time; select one " + name);
      return;
    }
    const Variable coordinates = dimension.GetIndexingVariable();
    if (!coordinates) refuse(name + " has no coordinates");
    if (axis == time_axis) return read_times(coordinates, root);

    const std::vector<double> centres = coordinates_of(*coordinates);
    cells[axis] = static_cast<int>(centres.size());
    const double stride = (centres.back() - centres.front()) / std::max(cells[axis] - 1, 1);
    for (int n = 0; n < cells[axis]; ++n) {
      if (std::abs(centres[n] - centres[0] - n * stride) > 0.05 * std::abs(stride))
        refuse(name + " is not evenly spaced");
    }
    const double scale = units_per_stated(*coordinates);
    is_reversed_[axis] = stride < 0;
    place.spacing[axis] = scale * std::abs(stride);
    place.origin[axis] = scale * (std::min(centres.front(), centres.back()) - std::abs(stride) / 2);
  }

  // Those of the coordinate system. Degrees without one are WGS 84's.
  double units_per_stated(const GDALMDArray& coordinates) {
    const std::string stated = lower_case(coordinates.GetUnit());
    const std::string name = lower_case(coordinates.GetName());
    const bool is_in_degrees =
        stated.starts_with("deg") ||
        (stated.empty() && (name.starts_with("lon") || name.starts_with("lat")));
    if (is_in_degrees && place.coordinate_system.empty())
      place.coordinate_system = SRS_WKT_WGS84_LAT_LONG;
    if (is_in_degrees || stated.empty()) return 1;
    const auto metres = find_conversion(stated, "m");
    if (!metres) refuse(fmt::format("{} is in '{}', which is no length", name, stated));
    if (place.coordinate_system.empty()) return metres->scale;
    return metres->scale / CoordinateSystem(place.coordinate_system, path_).metres_per_unit();
  }

  void read_times(const Variable& coordinates, const GDALGroup& root) {
    times = coordinates_of(*coordinates);
    time_unit = coordinates->GetUnit();
    const std::string calendar = lower_case(text_attribute(coordinates, "calendar"));
    if (!calendar.empty() && calendar != "standard" && !calendar.ends_with("gregorian"))
      refuse("its calendar is " + calendar + ", and not the standard one");
    const std::string name = text_attribute(coordinates, "bounds");
    if (name.empty()) return;
    const Variable variable = root.OpenMDArray(name);
    if (!variable || variable->GetTotalElementsCount() != 2 * times.size())
      refuse("the bounds of its times, " + name + ", are missing");
    if (!variable->GetUnit().empty()) time_unit = variable->GetUnit();
    const std::vector<double> ends = coordinates_of(*variable);
    for (std::size_t n = 0; n < times.size(); ++n) bounds.push_back({ends[2 * n], ends[2 * n + 1]});
  }

  Path path_;
  Variable variable_, mask_;
  std::vector<int> axes_;  // of each of its dimensions
  std::array<bool, 2> is_reversed_{};
  Conversion unpacked_;
};

}  // namespace

std::shared_ptr<Frames> open_netcdf(const Path& path, const std::string& variable) {
  return std::make_shared<NetcdfFrames>(path, variable);
}

}  // namespace nijimi::io
