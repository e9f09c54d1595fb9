#include "driver/self_tests.h"

#include <unistd.h>

#include <algorithm>
#include <regex>
#include <span>

#include "codegen/device.h"
#include "codegen/project/process.h"
#include "driver/execution.h"
#include "driver/host_code.h"
#include "ir/analysis.h"
#include "runtime/host/instance.h"
#include "runtime/host/services.h"
#include "targets/ports/self_test.h"

namespace eplc::driver {
namespace {

/// The last bits of libm's results differ between processors, and so do those of host code that calls it.
bool is_reproducible(const ir::Graph& graph, const codegen::Files& host_files) {
  static const std::regex kLibm(
      R"(\b(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?|[lt]gamma)f?\s*\()");
  const auto varies = [&](const ir::Node& node) {
    const ir::Effects effects = ir::effects_of(graph, node.op);
    return effects.transcendental || effects.impure;
  };
  return std::none_of(graph.nodes.begin(), graph.nodes.end(), varies) &&
         std::ranges::none_of(host_files, [](const auto& file) { return std::regex_search(file.second, kLibm); });
}

/// Host code may crash or hang on events that its author has ruled out.
bool survives(const std::function<void()>& work) {
  codegen::Process trial([&] {
    constexpr unsigned kPatienceS = 10;
    close(STDERR_FILENO);
    alarm(kPatienceS);
    work();
    return 0;
  });
  return trial.wait() == 0;
}

bool fits_self_test(const core::Descriptor& node) {
  const auto is_small = [](const core::InputInfo& input) { return input.event_size <= port::SelfTest::kLargestEvent; };
  return std::ranges::all_of(std::span(node.inputs, node.input_count), is_small) &&
         (node.links == nullptr || node.links->uplink_count <= port::SelfTest::kMostUplinks);
}

class SelfTestRunner {
 public:
  std::optional<codegen::SelfTestKey> run(const std::string& name, const core::Descriptor& node) {
    codegen::SelfTestKey key{frames_for(name, node)};
    if (!fits_self_test(node) || (node.input_count == 0 && key.received.empty())) return std::nullopt;
    sender_ = name;
    links_ = node.links;
    std::vector<std::uint64_t> memory((node.size + 7) / 8);
    const eplc_config config{.allocator = host::heap_allocator(), .services = host::services()};
    key.digest = port::SelfTest(node, memory.data(), {keep_frame, this})
                     .run(config, {key.received.data(), static_cast<std::uint32_t>(key.received.size())});
    return key;
  }

 private:
  struct SentFrame {
    std::string from;
    std::string to;
    std::vector<std::uint8_t> bytes;
  };

  static void keep_frame(void* user, std::uint32_t uplink, const std::uint8_t* frame, std::size_t size) {
    auto& self = *static_cast<SelfTestRunner*>(user);
    self.sent_.push_back({self.sender_, self.links_->uplinks[uplink].node, {frame, frame + size}});
  }

  std::vector<std::uint8_t> frames_for(const std::string& name, const core::Descriptor& node) const {
    std::vector<std::uint8_t> stream;
    if (node.links == nullptr) return stream;
    for (const core::DownlinkInfo& link : std::span(node.links->downlinks, node.links->downlink_count)) {
      for (const SentFrame& frame : sent_) {
        if (frame.from != link.node || frame.to != name) continue;
        using core::delivery::put_varint;
        std::uint8_t head[2 * core::delivery::kLongestVarint];
        stream.insert(stream.end(), head, put_varint(put_varint(head, link.first_sender), frame.bytes.size()));
        stream.insert(stream.end(), frame.bytes.begin(), frame.bytes.end());
      }
    }
    return stream;
  }

  std::vector<SentFrame> sent_;
  /// Of the test under way.
  std::string sender_;
  const core::LinkInfo* links_ = nullptr;
};

}  // namespace

std::vector<std::optional<codegen::SelfTestKey>> work_out_self_tests(const Program& program,
                                                                     const placement::Plan& plan) {
  std::vector<std::optional<codegen::SelfTestKey>> keys(plan.devices.size());
  SelfTestRunner runner;
  for (std::size_t n = 0; n < keys.size(); ++n) {
    const placement::Device& device = plan.devices[n];
    if (!codegen::has_port(device)) continue;
    codegen::Fragment fragment = codegen::print_device(plan, n, program.sources);
    if (!is_reproducible(device.graph, host_files_for(program, fragment.source, /*microcontroller=*/true))) continue;
    const core::Descriptor& node = load_fragment(program, device.symbol, std::move(fragment));
    if (survives([&] { runner.run(device.name, node); })) keys[n] = runner.run(device.name, node);
  }
  return keys;
}

}  // namespace eplc::driver
