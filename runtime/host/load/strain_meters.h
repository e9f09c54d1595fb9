#pragma once

#include <cstdint>
#include <deque>
#include <utility>

#include "runtime/host/load/governor.h"

// How a node measures its own processor and links against the model. They read no clock. Times are seconds.
namespace eplc::host {

class ProcessorMeter {
 public:
  /// What has passed since the last sample.
  struct Sample {
    double wall = 0;
    double idle = 0;
    double cpu = 0;
    double event_time = 0;
  };

  /// A batch that takes up to `lump` is no backlog.
  ProcessorMeter(const LoadModel::Resource& resource, double lump)
      : share_(resource.capacity), stated_(resource.stated), lump_(lump) {}

  /// Gives the time that the sample's input stands for: event time, which the wall clock carries on while it is idle.
  double take(const Sample& sample, double modelled_usage);
  Strain strain() const;

 private:
  double share_;
  bool stated_;
  double lump_;
  /// How far the wall clock has carried it past event time.
  double ahead_ = 0;
  double backlog_ = 0;
  /// The time that it was not idle, over what the processor gave it, when it was last behind. That wears off, since a
  /// node that keeps up may only have filled its time with smaller commits.
  double slowness_ = 1;
  Fading modelled_;
  Fading busy_;
  Fading cpu_;
};

class LinkMeter {
 public:
  struct Sample {
    double wall = 0;
    double span = 0;
    /// Offsets in its stream.
    std::uint64_t written = 0;
    std::uint64_t delivered = 0;
    /// It is connected, and neither end has a backlog that would explain a wait.
    bool is_to_blame = true;
  };

  /// Bytes may wait up to `patience` for their acknowledgement.
  LinkMeter(const LoadModel::Resource& resource, double patience)
      : planned_(resource.capacity), capacity_(planned_), patience_(patience) {}

  void take(const Sample& sample, double modelled_usage);
  Strain strain() const;

 private:
  double planned_;
  /// What it has carried when it was behind; it grows back while it is not.
  double capacity_;
  double patience_;
  double now_ = 0;
  Sample last_;
  /// When it was first seen to have written up to each offset that is not yet delivered.
  std::deque<std::pair<double, std::uint64_t>> waiting_;
  Fading walls_;
  Fading modelled_;
  Fading written_;
  Fading delivered_;
};

}  // namespace eplc::host
