#include "summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nijimi::app {
namespace {

constexpr std::size_t most_of_a_kind = 6;
constexpr std::size_t page_width = 80;

struct Row {
  std::string label, value, unit;
};

std::string wrapped(std::string text) {
  for (std::size_t start = 0; text.size() - start > page_width;) {
    const std::size_t gap = text.rfind(' ', start + page_width);
    if (gap == std::string::npos || gap < start) break;
    text[gap] = '\n';
    start = gap + 1;
  }
  return text + "\n";
}

std::string span_in_words(double seconds) {
  if (seconds < 600) return brief(seconds) + " s";
  if (seconds < 3 * 3600) return fmt::format("{:.4g} min", seconds / 60);
  return seconds < 5 * 86400 ? fmt::format("{:.4g} h", seconds / 3600)
                             : fmt::format("{:.4g} days", seconds / 86400);
}

std::string heading_of(const Study& study) {
  const Case& problem = study.run->problem();
  const Clock& clock = study.run->model().clock();
  return fmt::format(
      "{}: {}, on {} cells, in {:.2g} s", problem.file.filename().string(),
      problem.time ? fmt::format("after {} ({} steps)", span_in_words(clock.time), clock.steps)
                   : "the steady state",
      problem.grid.describe_cells(), study.result.seconds);
}

// Each reading is of the first kind that it fits.
std::vector<std::vector<Reading>> by_kind(const std::vector<ReadingKind>& kinds,
                                          const Readings& readings) {
  std::vector<std::vector<Reading>> sorted(kinds.size());
  for (const Reading& reading : readings) {
    const auto kind = std::ranges::find_if(
        kinds, [&](const auto& each) { return each.label_for(reading.name).has_value(); });
    if (kind != kinds.end() && kind->rank != ReadingKind::Rank::detail)
      sorted[kind - kinds.begin()].push_back(reading);
  }
  return sorted;
}

std::vector<Row> headlines_of(const Study& study) {
  const Summary& summary = study.result.summary;
  Readings readings = summary.readings();
  readings.add(study.result.readings);
  const std::vector<ReadingKind> kinds = study.run->problem().reading_kinds();
  auto sorted = by_kind(kinds, readings);
  const auto is_level = [&](const ReadingKind& kind) {
    return kind.quantity == kinds.front().quantity;
  };
  std::vector<Row> rows;
  for (std::size_t n = 0; n < kinds.size(); ++n) {
    std::vector<Reading>& own = sorted[n];
    // Such as the flow through an insulated side.
    if (!is_level(kinds[n]))
      std::erase_if(own, [](const Reading& each) { return !(std::abs(each.value) > 0); });
    const std::size_t count = own.size();
    if (count > most_of_a_kind) {
      std::ranges::stable_sort(own, std::greater(), [](const Reading& each) {
        return std::fmax(std::abs(each.value), 0);
      });
      own.resize(most_of_a_kind - 1);
    }
    for (const Reading& reading : own) {
      const Reading* error = readings.find("ERROR." + reading.name);
      const double doubt = error != nullptr ? error->value : 0;
      std::string unit = unit_in_words(kinds[n].units);
      if (doubt > 1e-6 * std::abs(reading.value))
        unit = trimmed(fmt::format("± {} {}", rounded(doubt, 0, doubt), unit));
      rows.push_back(
          {capitalised(kinds[n].label_for(reading.name).value_or("")),
           rounded(reading.value, is_level(kinds[n]) ? summary.max - summary.min : 0, doubt),
           unit});
    }
    if (own.size() < count)
      rows.push_back({fmt::format("  and {} smaller ones", count - own.size()), "", ""});
  }
  return rows;
}

std::string verdict_in_words(const Study& study) {
  const Summary& summary = study.result.summary;
  const ModelCase& problem = study.run->problem();
  if (!summary.passes())
    return "CHECK=FAIL: " + summary.failure() + ". Do not trust these numbers.";
  std::vector<std::string> names;
  names.reserve(summary.balances.size());
  for (const Balance& balance : summary.balances) names.push_back(balance.name);
  const std::string conserved =
      fmt::format("CHECK=PASS means that no {} was made or lost", fmt::join(names, " or "));
  if (problem.tolerance) {
    return fmt::format(
        "{}, and that each finite error is estimated within {:.3g}% of its reading's scale. It "
        "does not mean that the case's properties and boundaries are right.",
        conserved, 100 * *problem.tolerance);
  }
  return conserved + ". It does not mean that the cells are fine enough: " +
         (study.result.readings.find("ERROR.MAX") != nullptr ? "the errors after ± say that."
          : problem.can_refine()                             ? "--verify estimates the errors."
                                 : "run again with finer ones, and compare.");
}

}  // namespace

std::string rounded(double value, double spread, double error) {
  if (value == 0 || !std::isfinite(value)) return brief(value + 0.0);
  const auto power_of = [](double size) { return static_cast<int>(std::floor(std::log10(size))); };
  const int leading = power_of(std::abs(value));
  int last =
      spread > 1e-9 * std::abs(value) ? std::min(leading - 3, power_of(spread) - 2) : leading - 3;
  if (error > 0 && std::isfinite(error)) last = std::max(power_of(error / 3), leading - 5);
  if (leading < -4 || leading > 6)
    return fmt::format("{:.{}e}", value, std::max(leading - last, 0));
  const double unit = std::pow(10, std::min(last, leading));
  return fmt::format("{:.{}f}", std::round(value / unit) * unit, std::max(-last, 0));
}

std::string files_in_words(const std::vector<io::Path>& files) {
  std::string text = files.empty() ? "No files were written.\n" : "Files written:\n";
  for (const io::Path& path : files) text += "  " + path.string() + "\n";
  return text;
}

std::string summary_of(const Study& study) {
  std::string text = heading_of(study) + "\n";
  if (study.run->problem().time) text += "At the end, but for peaks:\n";
  const std::vector<Row> rows = headlines_of(study);
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.label.size());
  for (const auto& [label, value, unit] : rows) {
    const std::string line = fmt::format("  {:{}} {:>10} {}", label, width, value, unit);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text + wrapped(verdict_in_words(study)) + files_in_words(study.result.files);
}

}  // namespace nijimi::app
