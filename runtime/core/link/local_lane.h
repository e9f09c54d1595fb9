#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/link/sender.h"

namespace eplc::core::link {

/// The events of a node that also has incoming links. They have to wait for those links, so they go into the last
/// lane of its inbox, over a link of their own.
class LocalLane {
 public:
  template <class AnyInbox>
  void start(const Terms& terms, Env& env, AnyInbox& inbox, std::uint32_t sender) {
    env_ = &env;
    inbox_ = &inbox;
    number_ = sender;
    now_ = env.now;
    sender_.start(terms, {0, true}, now_, {on_frame<AnyInbox>, this});
  }

  void set_order(std::uint32_t order) { sender_.set_order(order); }

  template <class Columns, class Row>
  void push(Time time, std::uint32_t number, Channel<Columns>& channel, const Row& row) {
    if (time < now_) return static_cast<void>(env_->refuse_late());
    now_ = time;
    sender_.begin_step(Phase::event);
    sender_.row(time, number, channel, Change::insert, row);
  }

  Time now() const { return now_; }
  void advance(Time time) { now_ = time > now_ ? time : now_; }
  /// Nothing from the links runs until the local clock has passed it, so that must move once a `period`.
  Time deadline(Time period) const { return sender_.finished() ? kNever : Env::after(now_, period); }
  void flush() { sender_.flush_if_due(now_); }

  void finish(bool drain) {
    if (drain) sender_.begin_draining(now_);
    sender_.finish(now_);
  }

  template <class A>
  void archive(A& a) {
    a(sender_, now_);
  }

 private:
  template <class AnyInbox>
  static void on_frame(void* user, const std::uint8_t* frame, std::size_t size) {
    auto& self = *static_cast<LocalLane*>(user);
    static_cast<AnyInbox*>(self.inbox_)->accept(*self.env_, self.number_, frame, size);
  }

  Env* env_ = nullptr;
  void* inbox_ = nullptr;
  std::uint32_t number_ = 0;
  Time now_ = 0;
  Sender<1024> sender_;
};

}  // namespace eplc::core::link
