#pragma once

#include <cstdint>
#include <queue>
#include <string>
#include <tuple>
#include <vector>

#include "driver/simulation/network.h"
#include "runtime/host/printer.h"

namespace eplc::driver::simulation {

/// Prints the results of all devices in the order of one machine.
class Collator final : public host::ResultSink {
 public:
  /// `whole` describes the program's outputs, which get the layouts of the fragments that deliver them.
  Collator(const placement::Plan& plan, const std::vector<const core::Descriptor*>& code, host::Outputs whole,
           const host::PrintOptions& options, int file);

  host::Outputs outputs() const { return {outputs_.data(), static_cast<std::uint32_t>(outputs_.size())}; }
  /// Results go to `front` first, which passes those that are to be printed back to this.
  void divert(host::ResultSink& front) { front_ = &front; }

  void take(Device& device, const eplc_result& result);
  /// Among the outputs of the whole program.
  std::uint16_t position_of_output(const Device& device, const eplc_result& result) const {
    return positions_[device.node][result.output];
  }
  /// Prints what no device can still precede, now that the input has come this far; with `kNever`, all.
  void pass_time(core::Time now);
  host::Printer& printer() { return printer_; }

 private:
  /// Time; timers, or the event's order; and where devices share a round: output, removed rows last, rank. Then
  /// arrival.
  using Place = std::tuple<core::Time, std::uint64_t, std::uint16_t, bool, std::int64_t, std::uint64_t>;
  struct Line {
    Place place;
    std::string text;
    bool operator>(const Line& other) const { return place > other.place; }
  };

  host::Outputs describe(const std::vector<const core::Descriptor*>& code, host::Outputs whole);
  /// The one result that is being taken, with its place among all outputs.
  void take(const eplc_result* result, std::size_t count) override;
  Place place_of(Device& device, const eplc_result& result);

  std::vector<core::OutputInfo> outputs_;
  /// For each node, the position of each of its outputs among the program's.
  std::vector<std::vector<std::uint16_t>> positions_;
  /// By output: one machine delivers the rows of a round together.
  std::vector<bool> together_;
  host::Printer printer_;
  host::ResultSink* front_ = this;
  Device* giver_ = nullptr;
  /// One device has all outputs, so they are in order as they come.
  bool direct_ = true;
  core::Time lag_ = 0;
  std::uint64_t arrived_ = 0;
  std::size_t left_out_ = 0;
  std::vector<std::uint64_t> renumbered_;
  host::TextBuffer text_;
  std::priority_queue<Line, std::vector<Line>, std::greater<>> waiting_;
};

}  // namespace eplc::driver::simulation
