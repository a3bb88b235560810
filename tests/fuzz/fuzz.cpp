// For libFuzzer. The environment's PARSER says which one it feeds; see scripts/fuzz.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "formula/separation.hpp"
#include "io/ascii_grid.hpp"
#include "io/npy.hpp"
#include "io/series_file.hpp"

namespace nijimi {
namespace {

void read_formula(std::string_view text) {
  const formula::Formula whole(formula::parse(text, 3));
  const formula::Extent domain{{0, -1, 2, 0}, {1, 1, 3, 9}};
  whole(domain.centre());
  formula::enclose(whole.program(), domain, formula::in_space | formula::in_time);
  for (const formula::Term& term : formula::separate(whole.expression(), domain)) term.shifts();
}

void read_file(const std::string& parser, std::string_view bytes) {
  const io::Path path = "input-" + std::to_string(getpid()) + "." + parser;
  std::ofstream(path, std::ios::binary) << bytes;
  if (parser == "csv") {
    const char* column = bytes.size() % 2 == 0 ? "" : "2";
    const auto rows =
        io::read_series(io::Table(path), {column}, bytes.size() % 3 == 0 ? "K" : "mm/h");
    if (rows.empty() || !std::ranges::is_sorted(rows, {}, &io::SeriesRow::time)) std::abort();
    return;
  }
  const auto raster = parser == "npy" ? io::open_npy(path) : io::open_ascii_grid(path);
  visit_cells({{}, raster->cells}, [&](const Cell& cell) { raster->at(cell); });
}

}  // namespace
}  // namespace nijimi

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const char* parser = std::getenv("PARSER");
  if (parser == nullptr) std::abort();
  try {
    if (parser == std::string_view("formula")) {
      nijimi::read_formula({bytes, size});
    } else {
      nijimi::read_file(parser, {bytes, size});
    }
  } catch (const nijimi::InputError&) {  // a refusal is a right answer
  }
  return 0;
}
