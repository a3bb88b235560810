#include "run/spool.hpp"

#include "run/output.hpp"

namespace nijimi {
namespace {

// The size of its frames follows that.
constexpr std::string_view spool_mark = "nijimi's spool: ";

}  // namespace

void Spool::create(const io::Path& path, Count frame_size) {
  io::write_whole(path, std::string(spool_mark)
                            .append(reinterpret_cast<const char*>(&frame_size), sizeof frame_size));
}

Spool::Spool(const io::Path& path, Count frame_size)
    : path_(path), file_(path, io::File::Mode::update) {
  if (is_spool(path)) {
    file_.read_at(std::ssize(spool_mark), std::as_writable_bytes(std::span(&frame_size, 1)));
    first_byte_ = std::ssize(spool_mark) + Count{sizeof frame_size};
  }
  frame_bytes_ = frame_size * Count{sizeof(double)};
}

void Spool::require(Count frames) const {
  if (file_.size() < start_of(frames)) refuse_to_resume(path_, "frames");
}

double Spool::checksum(Count frame) {
  require(frame + 1);
  return checksum_of(file_.contents().substr(start_of(frame), frame_bytes_));
}

void Spool::write(Count frame, Parts parts) {
  Count place = start_of(frame);
  for (const std::vector<double>* part : parts) {
    const auto bytes = std::as_bytes(std::span(*part));
    file_.write_at(std::exchange(place, place + std::ssize(bytes)), bytes);
  }
}

void Spool::read(Count frame, Parts parts) const {
  Count place = start_of(frame);
  for (std::vector<double>* part : parts) {
    const auto bytes = std::as_writable_bytes(std::span(*part));
    file_.read_at(std::exchange(place, place + std::ssize(bytes)), bytes);
  }
}

bool is_spool(const io::Path& path) {
  return io::File(path, io::File::Mode::read).contents().starts_with(spool_mark);
}

}  // namespace nijimi
