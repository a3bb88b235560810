#include "base/heartbeat.hpp"

#include <utility>

namespace nijimi {
namespace {

thread_local const Heartbeat* innermost = nullptr;

}  // namespace

Heartbeat::Heartbeat(std::function<void()> listen)
    : listen_(std::move(listen)), outer_(std::exchange(innermost, this)) {}

Heartbeat::~Heartbeat() { innermost = outer_; }

void Heartbeat::beat() {
  for (const Heartbeat* each = innermost; each != nullptr; each = each->outer_) each->listen_();
}

Heartbeat::Silence::Silence() : outer_(std::exchange(innermost, nullptr)) {}
Heartbeat::Silence::~Silence() { innermost = outer_; }

}  // namespace nijimi
