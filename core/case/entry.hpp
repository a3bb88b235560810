#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "io/date.hpp"

namespace nijimi {

// One key of a case file, present or not. Every complaint names the file, the line and the key.
class Entry {
 public:
  Entry(const toml::table& root, std::string file) : node_(&root), file_(std::move(file)) {}

  explicit operator bool() const { return node_ != nullptr; }
  std::string origin() const;
  [[noreturn]] void refuse(const std::string& why) const;

  // Gives any InputError of `action` this entry's origin.
  template <class Action>
  auto blame(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  bool is_table() const { return node_ != nullptr && node_->is_table(); }
  bool is_list() const { return node_ != nullptr && node_->is_array(); }
  bool is_text() const { return node_ != nullptr && node_->is_string(); }
  bool is_true() const { return toml::node_view(node_).value_exact<bool>() == true; }
  bool is_false() const { return toml::node_view(node_).value_exact<bool>() == false; }

  std::vector<std::string> keys() const;  // of a table

  // The tables and lists that are directly in it.
  std::vector<Entry> parts() const;

  Entry operator[](const std::string& key) const;
  void allow_only(const std::vector<std::string>& keys) const;

  // Refuses a table that has more than one of the keys.
  void allow_one_of(const std::vector<std::string>& keys) const;

  // This entry, which may be a number or anything that stands for one, but not missing.
  Entry required() const;

  // Each of these refuses an entry that is missing, or of another type.
  std::vector<Entry> list() const;
  std::vector<Entry> one_or_list() const { return is_list() ? list() : std::vector{*this}; }
  std::string text() const;
  std::string choice(const std::vector<std::string>& choices) const;
  double number() const;
  double positive() const;
  double not_negative() const;
  double whole_number() const;
  io::Date date() const;

 private:
  [[noreturn]] void refuse_type(const std::string& wanted) const;
  Entry child(const toml::node* node, const std::string& more_key,
              const std::string& more_setting) const;

  const toml::node* node_;
  std::string file_;  // empty if the case has none
  std::string key_;
  std::string setting_;  // the key as --set takes it, with the items of lists named
  unsigned line_ = 1;    // 0 if the entry comes from --set
};

}  // namespace nijimi
