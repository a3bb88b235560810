#include "case/entry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/text.hpp"

namespace nijimi {

std::string Entry::origin() const {
  if (file_.empty()) return setting_;
  if (line_ == 0) return fmt::format("{}: --set {}", file_, setting_);
  return fmt::format("{}:{}: {}", file_, line_, key_);
}

void Entry::refuse(const std::string& why) const { throw InputError(origin() + ": " + why); }

void Entry::refuse_type(const std::string& wanted) const {
  if (node_ == nullptr) refuse("is missing; it takes " + wanted);
  std::ostringstream found;
  if (node_->is_value()) {
    node_->visit([&](const auto& value) { found << value; });
  } else {
    found << (node_->is_table() ? "a table" : "a list");
  }
  refuse(fmt::format("must be {}, not {}", wanted, found.str()));
}

Entry Entry::child(const toml::node* node, const std::string& more_key,
                   const std::string& more_setting) const {
  Entry entry = *this;
  entry.node_ = node;
  entry.key_ += more_key;
  entry.setting_ += more_setting;
  if (node != nullptr) entry.line_ = node->source().begin.line;
  return entry;
}

Entry Entry::operator[](const std::string& key) const {
  if (node_ != nullptr && !is_table()) refuse_type("a table");
  const std::string step = key_.empty() ? key : "." + key;
  return child(node_ != nullptr ? node_->as_table()->get(key) : nullptr, step, step);
}

std::vector<std::string> Entry::keys() const {
  if (!is_table()) refuse_type("a table");
  std::vector<std::string> all;
  for (const auto& member : *node_->as_table()) all.emplace_back(member.first.str());
  return all;
}

std::vector<Entry> Entry::parts() const {
  std::vector<Entry> all = is_list() ? list() : std::vector<Entry>{};
  if (is_table()) {
    for (const std::string& key : keys()) all.push_back((*this)[key]);
  }
  std::erase_if(all, [](const Entry& part) { return !part.is_table() && !part.is_list(); });
  return all;
}

void Entry::allow_only(const std::vector<std::string>& keys) const {
  if (node_ == nullptr) return;
  for (const std::string& key : this->keys()) {
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) continue;
    (*this)[key].refuse(fmt::format("unknown key{} (known here: {})", suggestion(key, keys),
                                    fmt::join(keys, ", ")));
  }
}

void Entry::allow_one_of(const std::vector<std::string>& keys) const {
  std::vector<std::string> given = keys;
  std::erase_if(given, [&](const std::string& key) { return !(*this)[key]; });
  if (given.size() > 1) (*this)[given[1]].refuse("cannot be given together with " + given[0]);
}

Entry Entry::required() const {
  if (node_ == nullptr) refuse("is missing");
  return *this;
}

std::vector<Entry> Entry::list() const {
  if (is_table()) refuse(fmt::format("must be a list; in a heading, write [[{}]]", key_));
  if (!is_list()) refuse_type("a list");
  std::vector<Entry> items;
  for (const toml::node& item : *node_->as_array()) {
    const auto name = toml::node_view(item)["name"].value<std::string>();
    items.push_back(child(&item, "", "." + name.value_or(std::to_string(items.size()))));
  }
  return items;
}

std::string Entry::text() const {
  if (!is_text()) refuse_type("text in quotes");
  return node_->as_string()->get();
}

std::string Entry::choice(const std::vector<std::string>& choices) const {
  for (const std::string& choice : choices) {
    if (is_text() && lower_case(text()) == lower_case(choice)) return choice;
  }
  refuse_type(fmt::format("\"{}\"", fmt::join(choices, "\" or \"")));
}

double Entry::number() const {
  if (node_ == nullptr || !node_->is_number()) refuse_type("a number");
  const double value = node_->is_integer() ? static_cast<double>(node_->as_integer()->get())
                                           : node_->as_floating_point()->get();
  if (!std::isfinite(value)) refuse_type("a finite number");
  return value;
}

double Entry::positive() const {
  if (number() <= 0) refuse_type("above 0");
  return number();
}

double Entry::not_negative() const {
  if (number() < 0) refuse_type("0 or more");
  return number();
}

double Entry::whole_number() const {
  if (number() != std::floor(number())) refuse_type("a whole number");
  return number();
}

io::Date Entry::date() const {
  std::ostringstream written;
  if (node_ != nullptr && (node_->is_date() || node_->is_date_time()))
    written << toml::node_view(node_);
  const std::string words = is_text() ? text() : written.str();
  const auto date = io::parse_date(words, io::DayOrder::day_first);
  if (!date || date != io::parse_date(words, io::DayOrder::month_first))
    refuse_type("a date, such as 2024-02-28T23:00:00");
  return *date;
}

}  // namespace nijimi
