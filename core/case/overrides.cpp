#include "case/overrides.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "case/toml_text.hpp"

namespace nijimi {
namespace {

// A table whose key "value" has the text as TOML, or else as a string: the shell eats quotes.
toml::table parse_value(const std::string& text) {
  const bool is_structure = text.starts_with('{') || text.starts_with('[');
  if (!is_structure && text.find_first_of("\"'") != 0 && std::ranges::count(text, '.') > 1)
    return toml::table{{"value", text}};
  try {
    toml::table parsed = parse_toml("value = " + text, "--set");
    if (parsed.size() == 1) return parsed;
  } catch (const toml::parse_error& error) {
    if (is_structure)
      throw InputError("--set: " + text + " is not TOML: " + std::string(error.description()));
    if (const auto number = parse_number(text)) return toml::table{{"value", *number}};
  }
  return toml::table{{"value", text}};
}

std::optional<std::size_t> find_item(const toml::array& list, const std::string& key) {
  for (std::size_t n = 0; n < list.size(); ++n) {
    if (toml::node_view(list[n])["name"].value<std::string>() == key) return n;
  }
  for (std::size_t n = 0; n < list.size(); ++n) {
    if (std::to_string(n) == key) return n;
  }
  return std::nullopt;
}

}  // namespace

void apply_override(toml::table& root, const std::string& setting) {
  const auto refuse = [&](const std::string& why) {
    throw InputError("--set " + setting + ": " + why);
  };
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) refuse("expected KEY=VALUE, as in time.end=10");
  const toml::table parsed = parse_value(setting.substr(equals + 1));
  const toml::node& value = *parsed.get("value");

  toml::node* parent = &root;
  std::string_view path = trimmed(std::string_view(setting).substr(0, equals));
  if (std::ranges::count(path, '.') >= most_key_parts)
    throw InputError("--set: a key has at most " + std::to_string(most_key_parts) + " parts");
  for (bool is_last = false; !is_last;) {
    const std::string key(path.substr(0, path.find('.')));
    is_last = key.size() == path.size();
    path.remove_prefix(std::min(key.size() + 1, path.size()));
    if (toml::table* table = parent->as_table()) {
      if (is_last) table->insert_or_assign(key, value);
      parent = &table->emplace<toml::table>(key).first->second;
    } else if (toml::array* list = parent->as_array()) {
      const auto index = find_item(*list, key);
      if (!index) return refuse("the list has no item called " + key);
      if (is_last) list->replace(list->cbegin() + static_cast<std::ptrdiff_t>(*index), value);
      parent = list->get(*index);
    } else {
      refuse("what comes before " + key + " is not a table");
    }
  }
}

}  // namespace nijimi
