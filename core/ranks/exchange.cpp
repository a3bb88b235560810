#include "ranks/exchange.hpp"

#include "parallel/device.hpp"
#include "parallel/loop.hpp"

namespace nijimi {
namespace {

void append(std::vector<Count>& list, const std::vector<Count>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Calls copy(entry, array's number, array) for each entry of each array, many arrays to a kernel.
template <class T, class Copy>
void for_each_entry(const char* label, Count entries, std::span<T* const> arrays,
                    const Copy& copy) {
  constexpr int per_kernel = 8;
  for (int first = 0; first < std::ssize(arrays) && entries > 0; first += per_kernel) {
    const int count = std::min(per_kernel, static_cast<int>(arrays.size()) - first);
    std::array<T*, per_kernel> some{};
    std::copy_n(&arrays[first], count, some.begin());
    for_each_index(
        label, entries, KOKKOS_LAMBDA(Count entry) {
          for (int n = 0; n < per_kernel && n < count; ++n) copy(entry, first + n, some[n]);
        });
  }
}

// A message has the arrays interleaved, so that each neighbour's part of it is contiguous.
template <class T, bool IsOutgoing>
struct CopyMessage {
  const Count* places;
  T* message;
  Count arrays;

  constexpr void operator()(Count entry, int array, T* values) const {
    if constexpr (IsOutgoing)
      message[entry * arrays + array] = values[places[entry]];
    else
      values[places[entry]] = message[entry * arrays + array];
  }
};

template <class T>
struct CopyWithin {
  const Count* from;
  const Count* to;

  constexpr void operator()(Count entry, int /*array*/, T* values) const {
    values[to[entry]] = values[from[entry]];
  }
};

}  // namespace

Exchange::Exchange(const Communicator& ranks, const std::vector<Link>& links) : ranks_(ranks) {
  std::vector<Count> send;
  std::vector<Count> receive;
  std::vector<Count> own_send;
  std::vector<Count> own_receive;
  for (const Link& link : links) {
    if (link.peer == ranks.index()) {
      const auto back = std::find_if(links.begin(), links.end(), [&](const Link& other) {
        return other.peer == link.peer && other.receive_tag == link.send_tag;
      });
      append(own_send, link.send);
      append(own_receive, back->receive);
    } else {
      routes_.push_back({link.peer, link.send_tag, link.receive_tag, std::ssize(send),
                         std::ssize(link.send), std::ssize(receive), std::ssize(link.receive)});
      append(send, link.send);
      append(receive, link.receive);
    }
  }
  send_ = to_device("nijimi::exchange::send", send);
  receive_ = to_device("nijimi::exchange::receive", receive);
  own_send_ = to_device("nijimi::exchange::own_send", own_send);
  own_receive_ = to_device("nijimi::exchange::own_receive", own_receive);
}

std::byte* Exchange::buffer(std::size_t bytes) const {
  const auto grown = [size = divide_up(bytes, sizeof(double))](auto& view) {
    if (view.size() < size) {
      Execution().fence();  // the last message may still be being unpacked
      view = std::decay_t<decltype(view)>("nijimi::exchange::buffer", size);
    }
    return reinterpret_cast<std::byte*>(view.data());
  };
  return NIJIMI_ON_HOST == 0 && ranks_.can_send_device_memory() ? grown(device_buffer_)
                                                                : grown(host_buffer_);
}

template <class T>
void Exchange::run(std::span<T* const> arrays, const std::function<void()>& meanwhile) const {
  for_each_entry("nijimi::exchange::wrap", std::ssize(own_send_), arrays,
                 CopyWithin<T>{own_send_.data(), own_receive_.data()});
  if (routes_.empty()) return meanwhile();

  const ProfileRegion region("nijimi::exchange::messages");
  const Count width = std::ssize(arrays);
  const std::size_t entry_bytes = width * sizeof(T);
  T* const outbox = reinterpret_cast<T*>(buffer((send_.size() + receive_.size()) * entry_bytes));
  T* const inbox = outbox + send_.size() * width;
  std::vector<Communicator::Message> sends;
  std::vector<Communicator::Message> receives;
  for (const Route& route : routes_) {
    sends.push_back({route.peer, route.send_tag, outbox + route.send_first * width,
                     route.send_count * entry_bytes});
    receives.push_back({route.peer, route.receive_tag, inbox + route.receive_first * width,
                        route.receive_count * entry_bytes});
  }

  for_each_entry("nijimi::exchange::pack", std::ssize(send_), arrays,
                 CopyMessage<T, true>{send_.data(), outbox, width});
  Execution().fence();
  const auto wait = ranks_.post(sends, receives);
  meanwhile();
  wait();
  for_each_entry("nijimi::exchange::unpack", std::ssize(receive_), arrays,
                 CopyMessage<T, false>{receive_.data(), inbox, width});
}

template void Exchange::run(std::span<double* const>, const std::function<void()>&) const;
template void Exchange::run(std::span<float* const>, const std::function<void()>&) const;
template void Exchange::run(std::span<int* const>, const std::function<void()>&) const;
template void Exchange::run(std::span<std::uint8_t* const>, const std::function<void()>&) const;

}  // namespace nijimi
