#pragma once

#include "runtime/host/link/script_io.h"
#include "runtime/host/node/machine.h"

namespace eplc::host {

/// Makes the calls of a script, from within steps.
class ScriptPlayer {
 public:
  explicit ScriptPlayer(Machine& machine) : machine_(machine) {}

  void play(ByteView frame) {
    for (reader_.begin(frame); !reader_.at_end();) perform(reader_.take<script::Cue>());
  }

 private:
  void perform(const script::Cue& cue);
  void set_keep(const script::Cue& cue);
  const core::InputInfo& input_of(const script::Cue& cue) const;

  Machine& machine_;
  script::Reader reader_;
};

}  // namespace eplc::host
