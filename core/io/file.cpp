#include "io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/scramble.hpp"
#include "base/text.hpp"

namespace nijimi::io {
namespace {

std::map<Path, Path>& aside_names() {
  thread_local std::map<Path, Path> names;
  return names;
}

thread_local StandIns::Table stand_ins;

Path real_path(const Path& path) {
  const StandIn* other = StandIns::find(path);
  return other != nullptr ? other->path : path;
}

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

int open_flags(File::Mode mode) {
  if (mode == File::Mode::read) return O_RDONLY;
  return mode == File::Mode::update ? O_RDWR : O_RDWR | O_CREAT | O_TRUNC;
}

}  // namespace

void refuse_file(std::string_view action, const Path& path, int cause) {
  throw InputError(
      fmt::format("cannot {} {}: {}", action, name_for_users(path), std::strerror(cause)));
}

StandIns::StandIns(Table table) : earlier_(std::exchange(stand_ins, std::move(table))) {}
StandIns::~StandIns() { stand_ins = std::move(earlier_); }

const StandIn* StandIns::find(const Path& path) {
  const auto found = stand_ins.find(path.filename());
  return found == stand_ins.end() ? nullptr : &found->second;
}

File::File(Path path, Mode mode)
    : path_(std::move(path)), descriptor_(open(real_path(path_).c_str(), open_flags(mode), 0666)) {
  check(descriptor_ >= 0, mode == Mode::read ? "read" : "write");
}

File::~File() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  close(descriptor_);
}

void File::check(bool succeeded, std::string_view action) const {
  if (!succeeded) refuse_file(action, path_, errno);
}

Count File::size() const {
  if (is_directory(path_)) refuse_file("read", path_, EISDIR);
  const Count size = lseek(descriptor_, 0, SEEK_END);
  check(size >= 0, "read");
  return size;
}

void File::read_at(Count offset, std::span<std::byte> bytes) const {
  const Count got = pread(descriptor_, bytes.data(), bytes.size(), offset);
  check(got >= 0, "read");
  if (got < std::ssize(bytes)) throw InputError(path_.string() + " is truncated");
}

void File::write_at(Count offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const Count written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    check(written >= 0, "write");
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void File::truncate(Count size) { check(ftruncate(descriptor_, size) == 0, "write"); }

void File::reserve_disk_space() {
  if (const int cause = posix_fallocate(descriptor_, 0, size()); cause != 0) {
    refuse_file("reserve " + bytes_in_words(static_cast<double>(size())) + " for", path_, cause);
  }
}

// Only a hint: sync() reports any failure.
void File::start_sync() { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::sync() { check(fsync(descriptor_) == 0, "write"); }

std::string_view File::contents() {
  if (mapped_.empty() && size() > 0) {
    void* start = mmap(nullptr, size(), PROT_READ, MAP_PRIVATE, descriptor_, 0);
    check(start != MAP_FAILED, "read");  // NOLINT(performance-no-int-to-ptr)
    mapped_ = {static_cast<const char*>(start), static_cast<std::size_t>(size())};
  }
  return mapped_;
}

std::string read_text(const Path& path) {
  std::string text(File(path, File::Mode::read).contents());
  if (text.find('\0') != std::string::npos) {
    throw InputError(path.string() + " is not UTF-8 text; save it as UTF-8");
  }
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

Path followed(const Path& path) {
  constexpr int most_links = 40;
  Path target = path;
  std::error_code absent;
  for (int links = 0; links < most_links && is_symlink(target, absent); ++links)
    target = target.parent_path() / read_symlink(target);
  return target;
}

void remove_file(const Path& path) {
  if (unlink(followed(path).c_str()) != 0 && errno != ENOENT) refuse_file("remove", path, errno);
}

Path aside(const Path& path) {
  const Path target = followed(path);
  std::uint64_t hash = 0;
  for (const unsigned char letter : target.filename().string()) hash = scramble(hash + letter);
  Path part = target.parent_path() / fmt::format(".nijimi-{:016x}.part", hash);
  aside_names()[part] = path;
  return part;
}

std::string name_for_users(const Path& path) {
  return (aside_names().contains(path) ? aside_names().at(path) : path).string();
}

void put_in_place(const Path& path) {
  const Path target = followed(path);
  File(aside(path), File::Mode::update).sync();
  if (std::rename(aside(path).c_str(), target.c_str()) != 0) refuse_file("write", path, errno);
  File(folder_of(target), File::Mode::read).sync();
}

void write_whole(const Path& path, std::string_view contents) {
  const AsideGuard guard(path);
  File(aside(path), File::Mode::create).append(contents);
  put_in_place(path);
}

}  // namespace nijimi::io
