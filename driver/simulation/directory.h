#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "driver/simulation/network.h"
#include "runtime/host/event.h"

namespace eplc::driver::simulation {

/// Which device each event of the input arises on. A key gets the next free device of its class when it first
/// appears, and that reports to the gateway of its area or, without areas, to each in turn.
class Directory {
 public:
  /// `whole` describes the program's inputs. Those that a node takes in get the layout of its fragment.
  Directory(const placement::Plan& plan, const std::vector<const core::Descriptor*>& code, host::Inputs whole);

  /// With the keys and areas among the fields that are read.
  host::Inputs inputs() const { return {inputs_.data(), static_cast<std::uint32_t>(inputs_.size())}; }
  bool is_taken_in(std::uint32_t input) const { return streams_[input].home.has_value(); }

  /// Throws `host::Error` if there are more keys than devices, or if a device leaves its area.
  void push(Network& network, const host::Event& event);
  /// Starts the devices that had keys in an earlier plan, under the same numbers and gateways.
  void inherit(const Directory& earlier, const Network& old, Network& network);
  /// The key that the device has, if it has had an event.
  const std::string* key_of(const Device& device) const;
  std::vector<std::string> warnings() const;

 private:
  /// By the node whose devices they tell apart: the areas that an event is in.
  using Areas = std::map<std::uint32_t, std::string>;
  struct Stream {
    std::optional<std::uint32_t> home;
    /// Its position among that node's inputs.
    std::uint32_t input = 0;
    const core::FieldInfo* key = nullptr;
    /// By the node whose devices it tells apart.
    std::map<std::uint32_t, const core::FieldInfo*> areas;
    bool lacked_key = false;
  };
  struct Class {
    std::unordered_map<std::string, std::uint32_t> numbers;
    std::vector<const std::string*> keys;
    /// Of each device's first event.
    std::vector<Areas> whereabouts;
    std::unordered_map<std::string, std::uint32_t> areas;
    /// How many devices or areas it has been given, by the device after it that they had to report to.
    std::map<std::uint32_t, std::uint32_t> given;
  };

  void take_in(std::uint32_t node, const core::Descriptor& code, std::uint32_t input);
  Device& find(Network& network, const Stream& stream, const host::Event& event);
  /// Starts the next device of a class. `former` is what it was in an earlier plan.
  Device& enrol(Network& network, std::uint32_t node, const std::string& key, Areas areas, const Device* former);
  std::uint32_t choose(std::uint32_t node, const Areas& areas);
  bool leads_to_area(std::uint32_t node, const Areas& areas) const;
  void claim_areas(const Device& device, const Areas& areas);
  void check_areas(const Device& device, const Device& origin, const Stream& stream, const host::Event& event);

  const placement::Plan& plan_;
  std::deque<std::vector<core::FieldInfo>> fields_;
  std::vector<core::InputInfo> inputs_;
  std::vector<Stream> streams_;
  std::vector<Class> classes_;
};

}  // namespace eplc::driver::simulation
