#pragma once

#include <optional>
#include <vector>

#include "runtime/host/link/station.h"
#include "runtime/host/record_reader.h"
#include "runtime/host/revision/register.h"

namespace eplc::host::revision {

/// The register of a node with live input, which outlives a crash.
class Desk final : public Duty {
 public:
  /// `inputs` have envelopes.
  Desk(Station& station, Inputs inputs, std::optional<core::Time> start);

  /// What records are read for.
  Inputs declared() const { return view_of(declared_); }
  /// The earliest time that a record may have, once the clock has come to `now`.
  core::Time earliest(core::Time now) const;

  // These take steps. The events that they give last until the next call, and have no time yet.

  /// Of the record that `reader` has just read, at that time. Throws `InputError` if there is an objection to it.
  const std::vector<Event>& take(const RecordReader& reader, const Event& event, core::Time now);
  const std::vector<Event>& end(core::Time now);

 private:
  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;

  Station& station_;
  Inputs inputs_;
  const std::vector<core::InputInfo> declared_;
  const std::optional<core::Time> start_;
  Register register_;
  core::Time latest_ = INT64_MIN;
  script::Writer writer_;
  script::Reader reader_;
  Arena memory_;
  std::vector<Event> given_;
};

}  // namespace eplc::host::revision
