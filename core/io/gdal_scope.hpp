#pragma once

#include <cpl_conv.h>
#include <cpl_error.h>
#include <cpl_http.h>
#include <ogr_srs_api.h>

#include <array>
#include <mutex>
#include <string>

namespace nijimi::io {

// Every call to GDAL is made while one of these lives. GDAL is then silent, reports the heights of
// compound coordinate systems, and stays off the network. A program that uses both GDAL and nijimi
// gets its own settings back.
class GdalScope {
 public:
  GdalScope() {
    const std::lock_guard lock(counting);
    if (scopes++ == 0) {
      had_network = OSRGetPROJEnableNetwork();
      OSRSetPROJEnableNetwork(0);
    }
    CPLHTTPPushFetchCallback(fetch_nothing, &has_met_link_);
  }
  ~GdalScope() {
    CPLHTTPPopFetchCallback();
    const std::lock_guard lock(counting);
    if (--scopes == 0) OSRSetPROJEnableNetwork(had_network);
  }
  GdalScope(const GdalScope&) = delete;
  GdalScope& operator=(const GdalScope&) = delete;

  // A GeoJSON file may give its coordinate system as a link.
  bool has_met_link() const { return has_met_link_; }

 private:
  static CPLHTTPResult* fetch_nothing(const char* /*address*/, CSLConstList /*options*/,
                                      GDALProgressFunc /*progress*/, void* /*progress_data*/,
                                      CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                                      void* has_met_link) {
    *static_cast<bool*>(has_met_link) = true;
    auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
    result->nStatus = 1;

    return result;
  }

  CPLErrorHandlerPusher quiet_{CPLQuietErrorHandler};
  CPLConfigOptionSetter compound_systems_{"GTIFF_REPORT_COMPD_CS", "YES", false};
  // All threads share PROJ's setting.
  static inline std::mutex counting;
  static inline int scopes = 0;
  static inline int had_network = 0;
  mutable bool has_met_link_ = false;
};

// `format` is an option such as "FORMAT=WKT2". It is empty if the system has no such form.
inline std::string wkt_of(OGRSpatialReferenceH system, const char* format) {
  const std::array<const char*, 2> options{format, nullptr};
  char* letters = nullptr;
  OSRExportToWktEx(system, &letters, options.data());
  std::string wkt = letters != nullptr ? letters : "";
  CPLFree(letters);
  return wkt;
}

}  // namespace nijimi::io
