#include "runtime/host/link/node.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "runtime/core/link/frame.h"

namespace eplc::host {
namespace {

constexpr std::size_t kLargestFrame = 1 << 20;

std::optional<core::link::Greeting> greeting_of(const Bytes& frame) {
  core::link::Greeting greeting;
  if (!core::link::peek_greeting(frame.data(), frame.size(), greeting)) return std::nullopt;
  return greeting;
}

std::string explain_refusal(eplc_status status, const Bytes& frame, core::Time start) {
  if (status == EPLC_OUT_OF_SEQUENCE) return "a frame is missing, repeated or damaged";
  if (status == EPLC_NO_ROOM) return "too much has arrived ahead of the node's other inputs";
  const std::optional<core::link::Greeting> greeting = greeting_of(frame);
  if (!greeting) return "a frame is damaged";
  if (greeting->version != core::link::kFormatVersion) {
    return "its frames have format " + std::to_string(greeting->version) + ", and this program reads format " +
           std::to_string(core::link::kFormatVersion);
  }
  if (greeting->start != start) {
    return "its run started at " + std::to_string(greeting->start) + " and this node's at " + std::to_string(start) +
           "; give every node the same --start";
  }
  return "the first frame is damaged, or comes from a program of another plan";
}

}  // namespace

bool has_local_input(const core::Descriptor& fragment) {
  return fragment.input_count > 0 || fragment.links == nullptr || fragment.links->sender_count == 0;
}

Node::Node(const core::Descriptor& descriptor, const eplc_services* services, ResultSink& results, NodeLinks links)
    : descriptor_(descriptor),
      links_(descriptor.links != nullptr ? *descriptor.links : core::LinkInfo{}),
      services_(services),
      results_(results),
      from_(std::move(links.from)) {
  std::signal(SIGPIPE, SIG_IGN);
  if (links.to) uplink_.emplace(open_endpoint(*links.to, Direction::out));
}

void Node::start(core::Time time) {
  const std::lock_guard lock(mutex_);
  if (instance_) return;
  start_ = time;
  instance_.emplace(descriptor_, time, results_, services_, eplc_uplink{send, this});
  pass_on();
}

void Node::use(const std::function<void(void*)>& call) {
  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  ++calls_;
  try {
    call(instance_->fragment());
  } catch (const Error&) {
    pass_on();
    throw;
  }
  pass_on();
  if (links_.sender_count > 0) changed_.notify_one();
}

void Node::run(const std::function<void()>& feed_local_input) {
  for (std::uint32_t sender = 0; sender < from_.size(); ++sender) spawn([this, sender] { follow_link(sender); });
  if (has_local_input(descriptor_)) {
    spawn([this, feed_local_input] {
      feed_local_input();
      const std::lock_guard lock(mutex_);
      fed_ = true;
    });
  }
  std::unique_lock lock(mutex_);
  const std::chrono::milliseconds patience(std::clamp<std::int64_t>(links_.batch_ms, 1000, 86'400'000));
  for (std::uint64_t seen = 0, flushed = 0; !done(); seen = calls_) {
    // Event time stands still while live input is quiet, so the wall clock has to end the batch.
    if (changed_.wait_for(lock, patience) == std::cv_status::timeout && calls_ == seen && calls_ != flushed &&
        links_.batch_ms > 0 && uplink_) {
      links_.flush(instance_->fragment());
      pass_on();
      flushed = calls_;
    }
  }
  stopped_ = true;
  if (failure_) std::rethrow_exception(failure_);
}

script::Totals Node::totals() {
  totals_.stats = *descriptor_.stats(instance_->fragment());
  return totals_;
}

void Node::send(void* node, const std::uint8_t* frame, std::size_t size) {
  auto& self = *static_cast<Node*>(node);
  self.uplink_->bytes(frame, size);
  self.uplink_->end_frame();
  ++self.totals_.frames;
  self.totals_.bytes += size;
}

void Node::spawn(std::function<void()> task) {
  std::thread([this, task = std::move(task)] {
    try {
      task();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    changed_.notify_one();
  }).detach();
}

void Node::follow_link(std::uint32_t sender) {
  FrameInput input(open_endpoint(from_[sender], Direction::in), kLargestFrame);
  for (std::vector<Bytes> frames; input.read(frames);) {
    if (frames.empty()) continue;
    start(greeting_of(frames.front()).value_or(core::link::Greeting{}).start);
    use([&](void* fragment) {
      for (const Bytes& frame : frames) receive(fragment, sender, frame);
    });
  }
  const std::lock_guard lock(mutex_);
  closed_.push_back(sender);
}

void Node::receive(void* fragment, std::uint32_t sender, const Bytes& frame) {
  const eplc_status status = links_.receive(fragment, sender, frame.data(), frame.size());
  if (status != EPLC_CORRUPT && status != EPLC_OUT_OF_SEQUENCE && status != EPLC_NO_ROOM) return require_ok(status);
  throw Error("on the link from " + std::string(links_.senders[sender]) + ": " +
              explain_refusal(status, frame, start_));
}

void Node::pass_on() {
  results_.flush();
  if (uplink_) uplink_->flush();
}

bool Node::done() {
  for (const std::uint32_t sender : closed_) {
    if (failure_ || (instance_ && !links_.awaits(instance_->fragment(), sender))) continue;
    const std::string name = links_.senders[sender];
    failure_ = std::make_exception_ptr(Disconnected("the link from " + name + " closed before its input had ended"));
  }
  if (failure_) return true;
  return links_.sender_count == 0 ? fed_ : instance_ && links_.ended(instance_->fragment());
}

}  // namespace eplc::host
