#include "io/claim.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"

namespace nijimi::io {

// The lock is on a file of its own, since the claimed one is replaced by renaming.
Claim::Claim(const Path& path) {
  std::error_code cause;
  const auto kind = status(path, cause).type();
  using Kind = std::filesystem::file_type;
  if (kind == Kind::none) refuse_file("write", path, cause.value());
  if (kind == Kind::directory) refuse_file("write", path, EISDIR);
  if (kind != Kind::regular && kind != Kind::not_found)
    throw InputError("cannot write " + path.string() + ": it is not an ordinary file");
  if (kind == Kind::regular && access(path.c_str(), W_OK) != 0) refuse_file("write", path, errno);

  lock_ = aside(path).replace_extension(".lock");
  while (true) {
    const int lock = open(lock_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (lock < 0) refuse_file("write", path, errno);
    // Some parallel file systems have no locks. That must not stop a run.
    const bool is_busy = flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // Its last owner may have removed it meanwhile.
    struct stat opened {};
    struct stat named {};
    if (!is_busy && fstat(lock, &opened) == 0 && stat(lock_.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino) {
      descriptor_ = lock;
      unlink(aside(path).c_str());  // that a killed run has left
      return;
    }
    close(lock);
    if (is_busy) return;
  }
}

Claim::~Claim() {
  if (!is_granted()) return;
  unlink(lock_.c_str());
  close(descriptor_);
}

}  // namespace nijimi::io
