#include "run/signals.hpp"

#include <csignal>

namespace nijimi {
namespace {

volatile std::sig_atomic_t last_signal = 0;

void note(int signal) {
  last_signal = signal;
  if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
}

}  // namespace

SignalWatch::SignalWatch() {
  last_signal = 0;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, note);
}

SignalWatch::~SignalWatch() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, SIG_DFL);
}

int SignalWatch::received() { return last_signal; }

}  // namespace nijimi
