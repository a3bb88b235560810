// From the projections of WKT 1 to those of the CF conventions' appendix F.

#include <ogr_spatialref.h>

#include <map>

#include "io/coordinate_system.hpp"
#include "io/gdal_scope.hpp"

namespace nijimi::io {
namespace {

struct CfProjection {
  const char* name;
  // Each of its parameters, and those of WKT that give its numbers.
  std::vector<std::pair<const char*, std::vector<const char*>>> parameters;
};

const std::map<std::string, CfProjection>& cf_projections() {
  constexpr auto meridian = "longitude_of_central_meridian";
  constexpr auto longitude = "longitude_of_projection_origin";
  constexpr auto latitude = "latitude_of_projection_origin";
  constexpr auto scale = "scale_factor_at_projection_origin";
  constexpr auto parallel = "standard_parallel";
  const std::vector two_parallels{"standard_parallel_1", "standard_parallel_2"};
  const auto round_centre = [&](const char* name) {
    return CfProjection{name,
                        {{longitude, {"longitude_of_center"}}, {latitude, {"latitude_of_center"}}}};
  };
  const CfProjection oblique_mercator{"oblique_mercator",
                                      {{"azimuth_of_central_line", {"azimuth"}},
                                       {longitude, {"longitude_of_center"}},
                                       {latitude, {"latitude_of_center"}},
                                       {scale, {"scale_factor"}}}};
  const CfProjection stereographic{"stereographic",
                                   {{longitude, {"central_meridian"}},
                                    {latitude, {"latitude_of_origin"}},
                                    {scale, {"scale_factor"}}}};
  static const std::map<std::string, CfProjection> table{
      {"Transverse_Mercator",
       {"transverse_mercator",
        {{meridian, {"central_meridian"}},
         {latitude, {"latitude_of_origin"}},
         {"scale_factor_at_central_meridian", {"scale_factor"}}}}},
      {"Lambert_Conformal_Conic_2SP",
       {"lambert_conformal_conic",
        {{meridian, {"central_meridian"}},
         {latitude, {"latitude_of_origin"}},
         {parallel, two_parallels}}}},
      {"Albers_Conic_Equal_Area",
       {"albers_conical_equal_area",
        {{meridian, {"longitude_of_center"}},
         {latitude, {"latitude_of_center"}},
         {parallel, two_parallels}}}},
      {"Mercator_1SP",
       {"mercator", {{longitude, {"central_meridian"}}, {scale, {"scale_factor"}}}}},
      {"Mercator_2SP",
       {"mercator", {{longitude, {"central_meridian"}}, {parallel, {"standard_parallel_1"}}}}},
      {"Cylindrical_Equal_Area",
       {"lambert_cylindrical_equal_area",
        {{meridian, {"central_meridian"}}, {parallel, {"standard_parallel_1"}}}}},
      {"Polar_Stereographic",
       {"polar_stereographic", {{"straight_vertical_longitude_from_pole", {"central_meridian"}}}}},
      {"Lambert_Azimuthal_Equal_Area", round_centre("lambert_azimuthal_equal_area")},
      {"Azimuthal_Equidistant", round_centre("azimuthal_equidistant")},
      {"Hotine_Oblique_Mercator_Azimuth_Center", oblique_mercator},
      {"Stereographic", stereographic},
      {"Oblique_Stereographic", stereographic}};
  return table;
}

// WKT has one parameter for the pole and for the parallel of true scale.
void add_pole(const OGRSpatialReference& system, Attributes& attributes) {
  const double latitude = system.GetNormProjParm("latitude_of_origin");
  const bool is_pole = std::abs(latitude) == 90;
  attributes.emplace_back("latitude_of_projection_origin",
                          std::vector{std::copysign(90.0, latitude)});
  attributes.emplace_back(
      is_pole ? "scale_factor_at_projection_origin" : "standard_parallel",
      std::vector{is_pole ? system.GetNormProjParm("scale_factor", 1) : latitude});
}

}  // namespace

Attributes grid_mapping(const std::string& wkt) {
  const GdalScope gdal;
  Attributes attributes{{"long_name", "coordinate system"}, {"crs_wkt", wkt}};
  auto system = std::make_unique<OGRSpatialReference>(wkt.c_str());
  const auto projection_name = [&]() -> std::string {
    const char* name = system ? system->GetAttrValue("PROJECTION") : nullptr;
    return name != nullptr ? name : "";
  };
  // The conventions give a cone no scale factor.
  if (projection_name() == "Lambert_Conformal_Conic_1SP")
    system.reset(system->convertToOtherProjection("Lambert_Conformal_Conic_2SP"));
  const auto found = cf_projections().find(projection_name());
  if (found == cf_projections().end()) return attributes;

  attributes.emplace_back("grid_mapping_name", found->second.name);
  for (const auto& [name, sources] : found->second.parameters) {
    std::vector<double> numbers;
    for (const char* source : sources) numbers.push_back(system->GetNormProjParm(source));
    attributes.emplace_back(name, numbers);
  }
  if (found->first == "Polar_Stereographic") add_pole(*system, attributes);
  for (const auto& [name, number] :
       {std::pair{"false_easting", system->GetNormProjParm("false_easting")},
        {"false_northing", system->GetNormProjParm("false_northing")},
        {"semi_major_axis", system->GetSemiMajor()},
        {"inverse_flattening", system->GetInvFlattening()},
        {"longitude_of_prime_meridian", system->GetPrimeMeridian()}})
    attributes.emplace_back(name, std::vector{number});
  return attributes;
}

}  // namespace nijimi::io
