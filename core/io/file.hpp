#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/box.hpp"

namespace nijimi::io {

using Path = std::filesystem::path;

// An open file whose every failure is an InputError that names it and the cause.
class File {
 public:
  enum class Mode { read, update, create };

  File(Path path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  Count size() const;
  void read_at(Count offset, std::span<std::byte> bytes) const;
  void write_at(Count offset, std::span<const std::byte> bytes);
  void append(std::string_view text) { write_at(size(), std::as_bytes(std::span(text))); }
  void truncate(Count size);
  void reserve_disk_space();
  void start_sync();  // without waiting for it
  void sync();

  // The whole file, mapped until this closes. Only the pages that are touched get read.
  std::string_view contents();

 private:
  void check(bool succeeded, std::string_view action) const;

  Path path_;
  int descriptor_;
  std::string_view mapped_;
};

// A caller's array as a file, with what the array says of where it lies.
struct StandIn {
  Path path;
  std::vector<std::vector<double>> centres;  // along each axis, x first; empty if not known
  std::string coordinate_system;
};

// While this lives, a File that this thread opens by one of these names, in any folder, is the
// other one. Messages keep the name.
class StandIns {
 public:
  using Table = std::map<std::string, StandIn>;

  explicit StandIns(Table table);
  ~StandIns();
  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;

  static const StandIn* find(const Path& path);  // null for a plain file

 private:
  Table earlier_;
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string read_text(const Path& path);

// The extension in lower case, with its dot.
std::string extension_of(const Path& path);

[[noreturn]] void refuse_file(std::string_view action, const Path& path, int cause);

// What a symbolic link leads to, whether or not that exists. Outputs go there.
Path followed(const Path& path);
void remove_file(const Path& path);

// A file is written under its aside() name, then put in place whole or not at all. That name is
// hidden and short, and no user's file has it.
Path aside(const Path& path);
void put_in_place(const Path& path);
// For messages: the path, or that which it was set aside for.
std::string name_for_users(const Path& path);

// Removes the aside() file if an error ends the scope, so that a full disk gets its space back.
class AsideGuard {
 public:
  explicit AsideGuard(const Path& path) : part_(aside(path)) {}
  ~AsideGuard() {
    std::error_code ignored;
    if (std::uncaught_exceptions() > 0) remove(part_, ignored);
  }
  AsideGuard(const AsideGuard&) = delete;
  AsideGuard& operator=(const AsideGuard&) = delete;

 private:
  Path part_;
};
void write_whole(const Path& path, std::string_view contents);

}  // namespace nijimi::io
