#include "runtime/host/node/script_player.h"

namespace eplc::host {

void ScriptPlayer::perform(const script::Cue& cue) {
  if (cue.version != script::kVersion) throw Error("the script is from another version of eplc");
  switch (cue.call) {
    case script::Call::start:
      return machine_.start(cue.time);
    case script::Call::event:
      return machine_.push({cue.time, cue.input, reader_.take_event(input_of(cue))}, cue.order);
    case script::Call::batch:
      return machine_.feed(reader_.take_batch(cue, input_of(cue)), cue.order);
    case script::Call::clock:
      return machine_.push({cue.time, kClockOnly, nullptr});
    case script::Call::keep:
      return set_keep(cue);
    case script::Call::finish:
    case script::Call::drain:
      return machine_.finish(cue.call == script::Call::drain);
  }
}

void ScriptPlayer::set_keep(const script::Cue& cue) {
  const core::SheddingInfo* shedding = machine_.descriptor().shedding;
  if (shedding == nullptr || machine_.fragment() == nullptr) throw Error("the script is for another program");
  shedding->set_keep(machine_.fragment(), cue.input, load<float>(&cue.order), cue.time);
}

const core::InputInfo& ScriptPlayer::input_of(const script::Cue& cue) const {
  if (cue.input >= machine_.descriptor().input_count) throw Error("the script is for another program");
  return machine_.descriptor().inputs[cue.input];
}

}  // namespace eplc::host
