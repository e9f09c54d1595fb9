#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "codegen/project/project.h"

namespace eplc::codegen {

/// What a node's `port::SelfTest` is given, and what it must come to.
struct SelfTestKey {
  std::vector<std::uint8_t> received;
  std::uint64_t digest = 0;
};

/// Whether its code goes into someone else's firmware or app.
bool has_port(const placement::Device& device);

/// Adds to the project of such a node its acknowledged links and its self-test. A wearable's becomes a Zephyr module
/// and an Arduino and PlatformIO library as well, and a phone's a library for Android and iOS.
void add_port(Project& project, const placement::Plan& plan, std::size_t device,
              const std::optional<SelfTestKey>& self_test);

}  // namespace eplc::codegen
