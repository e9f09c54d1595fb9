#include "driver/placed/supervisor.h"

#include <poll.h>

#include <cerrno>
#include <csignal>

#include "codegen/project/process.h"
#include "runtime/host/net/socket.h"

namespace eplc::driver {

int supervise(const host::File& orders, const std::function<int()>& body) {
  for (bool is_first = true;; is_first = false) {
    // The pipe closes with the child, also if that has become another program.
    auto [ended, alive] = host::open_pipe("a node's process");
    codegen::Process child([&, descriptor = alive.descriptor()] {
      host::inherit(descriptor);
      return body();
    });
    alive = {};
    std::uint8_t order = 0;
    if (!is_first) orders.write(host::Bytes{order});
    pollfd either[] = {{ended.descriptor(), POLLIN, 0}, {orders.descriptor(), POLLIN, 0}};
    while (poll(either, 2, -1) < 0 && errno == EINTR) {
    }
    if (either[0].revents == 0 && orders.read(&order, 1) == 1) continue;
    const int status = either[0].revents != 0 ? child.wait() : 1;
    if (status < 0) std::raise(-status);
    return status;
  }
}

}  // namespace eplc::driver
