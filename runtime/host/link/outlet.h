#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/delivery/gate.h"
#include "runtime/host/link/station.h"
#include "runtime/host/store/spool.h"

namespace eplc::host {

struct SpoolOptions {
  enum class WhenFull : std::uint8_t { wait, drop };
  std::uint64_t bytes = 64 << 20;
  WhenFull when_full = WhenFull::wait;
};

/// A spool on its way somewhere: what a link and a sink have in common.
class Outlet : public Duty {
 public:
  /// From within a step. False if it was dropped.
  bool put(ByteView frame, bool urgent = false, bool stands_alone = true);

  /// The same for what must not be dropped.
  void put_note(ByteView note) { spool_.append(note); }

  bool drops() const { return options_.when_full == SpoolOptions::WhenFull::drop; }
  bool needs_restart_point() const { return gate_.broken; }
  std::uint64_t frames() const { return frames_; }
  std::uint64_t bytes() const { return bytes_; }
  std::uint32_t dropped() const { return gate_.dropped; }
  Offset delivered() const { return spool_.first(); }
  /// The bytes that are not yet delivered.
  std::uint64_t depth() const { return spool_.end() - spool_.first(); }

  bool has_backlog() const override { return depth() > 0; }
  bool has_room() const override { return drops() || depth() < options_.bytes; }

  void begin() override;
  void measure(Metrics& metrics) const override;

 protected:
  /// `to` names it in messages and figures.
  Outlet(Station& station, std::string to, const SpoolOptions& options);

  /// Committed bytes from `offset` on; not all of them, but whole frames if they begin at one.
  ByteView releasable(Offset offset);
  void deliver_up_to(Offset offset);
  void renew_session();

  void apply(Decoder& step) override;
  void save(Encoder& state) override;
  void restore(Decoder& state) override;
  void committed() override { released_ = spool_.end(); }
  std::uint64_t unsaved_bytes() const override { return spool_.bytes_in_memory(); }

  Station& station_;
  const std::string to_;
  Spool spool_;
  /// Tells this stream from every other that its receiver has had.
  std::uint64_t session_;
  Offset released_ = 0;

 private:
  const SpoolOptions options_;
  core::delivery::Gate gate_;
  std::uint64_t frames_ = 0;
  std::uint64_t bytes_ = 0;
  Complaint complaint_;
};

}  // namespace eplc::host
