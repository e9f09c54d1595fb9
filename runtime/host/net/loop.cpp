#include "runtime/host/net/loop.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <ctime>

namespace eplc::host {

core::Time steady_now() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
}

Loop::Watch::Watch(Loop& loop, int descriptor, std::function<void()> on_ready)
    : loop_(loop), descriptor_(descriptor), on_ready_(std::move(on_ready)) {
  loop_.watches_[descriptor] = this;
  want(true, false);
}

Loop::Watch::~Watch() {
  want(false, false);
  loop_.watches_.erase(descriptor_);
}

/// A descriptor of which nothing is wanted leaves epoll, which would still report its hang-up.
void Loop::Watch::want(bool input, bool room) {
  const std::uint32_t events = (input ? +EPOLLIN : 0U) | (room ? +EPOLLOUT : 0U);
  if (events == events_) return;
  const int change = events == 0 ? EPOLL_CTL_DEL : events_ == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
  events_ = events;
  epoll_event event{events, {}};
  event.data.fd = descriptor_;
  if (epoll_ctl(loop_.poller_.descriptor(), change, descriptor_, &event) == 0 || errno != EPERM) return;
  std::vector<int>& ready = loop_.always_ready_;
  ready.erase(std::remove(ready.begin(), ready.end(), descriptor_), ready.end());
  if (events != 0) ready.push_back(descriptor_);
}

Loop::Loop()
    : poller_(epoll_create1(EPOLL_CLOEXEC), "epoll"),
      bell_(std::make_shared<File>(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an eventfd")),
      bell_watch_(*this, bell_->descriptor(), [this] {
        eventfd_t rings = 0;
        eventfd_read(bell_->descriptor(), &rings);
      }) {}

bool Loop::wait(core::Time deadline) {
  const core::Time now = steady_now();
  const core::Time patience = always_ready_.empty() && deadline > now ? core::earliest(deadline - now, INT_MAX) : 0;
  epoll_event events[256];
  const int count = epoll_wait(poller_.descriptor(), events, std::size(events), static_cast<int>(patience));
  if (count < 0 && errno != EINTR) throw_system_error("cannot wait for input");
  if (patience > 0) idle_ += core::earliest(steady_now() - now, patience);
  for (int i = 0; i < count; ++i) serve(events[i].data.fd);
  for (const int descriptor : std::vector<int>(always_ready_)) serve(descriptor);
  return count > 0 || !always_ready_.empty();
}

void Loop::ring(int bell) { eventfd_write(bell, 1); }

void Loop::serve(int descriptor) {
  const auto found = watches_.find(descriptor);
  if (found != watches_.end() && found->second->events_ != 0) std::function<void()>(found->second->on_ready_)();
}

}  // namespace eplc::host
