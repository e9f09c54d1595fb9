#include "runtime/host/change/change.h"

namespace eplc::host {

void put(Encoder& out, const std::vector<std::string>& words) {
  out(words.size());
  for (const std::string& word : words) out(word);
}

std::vector<std::string> take_words(Decoder& in) {
  std::vector<std::string> words;
  for (std::uint64_t left = in.number(); left > 0; --left) words.push_back(in.text());
  return words;
}

void take_change_format(Decoder& in) {
  if (in.number() != kChangeFormat) throw Error("the change is of another version of eplc");
}

void put(Encoder& out, const Change& change) {
  out(kChangeFormat, change.id, change.from, change.to, change.relocations.size());
  for (const Relocation& relocation : change.relocations) out(relocation.fingerprint, relocation.from, relocation.to);
  for (const auto* words : {&change.senders, &change.receivers, &change.defaults, &change.devices}) put(out, *words);
}

Change take_change(Decoder& in) {
  take_change_format(in);
  Change change{in.number(), in.text(), in.text()};
  for (std::uint64_t left = in.number(); left > 0; --left)
    change.relocations.push_back({in.number(), in.text(), in.text()});
  for (auto* words : {&change.senders, &change.receivers, &change.defaults, &change.devices}) *words = take_words(in);
  return change;
}

void put(Encoder& out, const Standing& standing) {
  out(kChangeFormat, standing.program, standing.phase, standing.change, standing.completed, standing.pause_us);
  put(out, standing.senders);
}

Standing take_standing(Decoder& in) {
  take_change_format(in);
  return {in.text(), in.number<Standing::Phase>(), in.number(), in.number(), in.number(), take_words(in)};
}

}  // namespace eplc::host
