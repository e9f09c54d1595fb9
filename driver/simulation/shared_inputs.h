#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "driver/simulation/performance.h"

namespace eplc::driver::simulation {

/// The input streams of all stages, so that one reader serves them in turn.
class SharedInputs {
 public:
  /// Those of the next stage. Fails if it declares one otherwise than an earlier stage.
  void add(const Performance& stage);

  /// With the fields that any stage reads.
  host::Inputs all() const { return host::view_of(inputs_); }
  /// From a position in `all` to one among the stage's own inputs, or `kClockOnly` if it has no such stream.
  std::uint32_t position_in(std::size_t stage, std::uint32_t input) const {
    return input < positions_[stage].size() ? positions_[stage][input] : host::kClockOnly;
  }

 private:
  void merge(std::uint32_t position, const core::InputInfo& input, bool is_taken_in);

  std::vector<core::InputInfo> inputs_;
  std::deque<std::vector<core::FieldInfo>> fields_;
  std::vector<std::vector<std::uint32_t>> positions_;
};

}  // namespace eplc::driver::simulation
