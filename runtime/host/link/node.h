#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/host/instance.h"
#include "runtime/host/link/script.h"
#include "runtime/host/link/transport.h"

namespace eplc::host {

/// One for each of the fragment's senders, in their order, and one for its receiver.
struct NodeLinks {
  std::vector<Endpoint> from;
  std::optional<Endpoint> to;
};

/// Whether a fragment takes events or clock readings from its own machine.
bool has_local_input(const core::Descriptor& fragment);

/// A fragment with its links. Each link and the local input has a thread that waits for it, so that a quiet one never
/// holds up another. Those threads may wait for ever: a node is not destroyed, but lasts until its process ends.
class Node {
 public:
  Node(const core::Descriptor& descriptor, const eplc_services* services, ResultSink& results, NodeLinks links);

  /// Only the first call counts. Without any, the first frame says when the run starts.
  void start(core::Time time);

  /// Calls the fragment, and then passes on its frames and results.
  void use(const std::function<void(void* fragment)>& call);

  /// Returns when all input has run, and throws what stopped any thread. `feed_local_input` must finish the fragment.
  void run(const std::function<void()>& feed_local_input);

  /// Once `run` has returned.
  Instance& instance() { return *instance_; }
  script::Totals totals();

 private:
  static void send(void* node, const std::uint8_t* frame, std::size_t size);
  void spawn(std::function<void()> task);
  void follow_link(std::uint32_t sender);
  void receive(void* fragment, std::uint32_t sender, const Bytes& frame);
  void pass_on();
  bool done();

  const core::Descriptor& descriptor_;
  const core::LinkInfo links_;
  const eplc_services* services_;
  ResultSink& results_;
  const std::vector<Endpoint> from_;
  std::optional<FrameOutput> uplink_;

  /// Guards everything below, and the fragment.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Instance> instance_;
  core::Time start_ = 0;
  script::Totals totals_;
  std::uint64_t calls_ = 0;
  std::vector<std::uint32_t> closed_;
  bool fed_ = false;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace eplc::host
