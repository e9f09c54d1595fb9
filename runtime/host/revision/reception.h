#pragma once

#include <functional>
#include <map>
#include <optional>

#include "runtime/host/revision/engine.h"
#include "runtime/host/revision/message.h"

namespace eplc::host::revision {

/// Reads the frames of all senders as amendments and reports: the messages of nodes that keep history, and the
/// ordinary frames of firmware, which only ever adds steps.
class Reception final : core::link::StepTap {
 public:
  using Take = std::function<void(const Amendment&)>;

  Reception(Engine& engine, core::Time start);

  /// `report` comes in as the sender's last one, and is left empty while there is no new one.
  eplc_status accept(std::uint32_t sender, std::uint32_t link, ByteView frame, std::optional<Report>& report,
                     const Take& take);
  Losses losses() const;

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  eplc_status transcribe(std::uint32_t sender, ByteView frame, const Take& take);
  void begin(const core::link::Head& head) override;
  void write(const std::uint8_t* bytes, std::size_t size) override;
  Place place_of(const core::link::Head& head) const;

  Engine& engine_;
  std::map<std::uint32_t, MessageReader> readers_;
  std::int64_t refused_ = 0;

  /// A copy of the fragment, of which only the decoders run. There is none without firmware.
  std::optional<Engine::Copy> decoder_;
  /// By sender of firmware, the place of its last step.
  std::map<std::uint32_t, Place> last_places_;
  // Of the frame that is being transcribed.
  const LinkTerms* terms_ = nullptr;
  Place* last_ = nullptr;
  Report* report_ = nullptr;
  Log steps_;
};

}  // namespace eplc::host::revision
