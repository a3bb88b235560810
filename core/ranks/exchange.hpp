#pragma once

#include <functional>
#include <span>
#include <vector>

#include "parallel/kokkos.hpp"
#include "ranks/communicator.hpp"

namespace nijimi {

// Entries of an array that go to one neighbour, and the entries that it fills in return.
// The neighbour's link back has the two tags swapped. A rank can be its own neighbour.
struct Link {
  int peer = 0;
  int send_tag = 0;
  int receive_tag = 0;
  std::vector<Count> send;
  std::vector<Count> receive;
};

// Refreshes the copies that a rank keeps of its neighbours' entries.
class Exchange {
 public:
  Exchange() = default;
  Exchange(const Communicator& ranks, const std::vector<Link>& links);

  // The arrays travel together, in one message to each neighbour. `meanwhile` runs while they do,
  // and must not touch the entries being received.
  template <class T>
  void run(std::span<T* const> arrays, const std::function<void()>& meanwhile) const;

  template <class T>
  void run(const Array<T>& values) const {
    run<T>(std::array{values.data()}, [] {});
  }

 private:
  struct Route {
    int peer, send_tag, receive_tag;
    Count send_first, send_count, receive_first, receive_count;
  };

  // Room for so many bytes of messages, where both kernels and MPI can reach it.
  std::byte* buffer(std::size_t bytes) const;

  Communicator ranks_;
  std::vector<Route> routes_;
  Array<const Count> send_, receive_, own_send_, own_receive_;
  mutable Array<double> device_buffer_;
  mutable SharedArray<double> host_buffer_;
};

}  // namespace nijimi
