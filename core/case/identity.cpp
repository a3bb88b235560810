#include "case/identity.hpp"

#include "case/toml_text.hpp"

namespace nijimi {
namespace {

// Cases that format 1 stored may need these keys now.
void remove_newer_keys(toml::node& node) {
  if (toml::array* list = node.as_array()) {
    for (toml::node& item : *list) remove_newer_keys(item);
  } else if (toml::table* table = node.as_table()) {
    if ((*table)["capacity"].value<double>() == 1) table->erase("capacity");
    for (const char* key : {"unit", "time_unit", "column", "time_column"}) table->erase(key);
    for (auto&& member : *table) remove_newer_keys(member.second);
  }
}

}  // namespace

bool is_same_problem(const std::string& stored, const std::string& identity, int format_version) {
  const auto settings_of = [&](const std::string& text) {
    toml::table settings = parse_toml(text, "the checkpoint");
    if (toml::table* time = settings["time"].as_table()) time->erase("end");
    if (format_version == 1) remove_newer_keys(settings);
    return settings;
  };
  return settings_of(stored) == settings_of(identity);
}

}  // namespace nijimi
