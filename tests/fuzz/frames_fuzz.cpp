// Any frames at a link's receiver. Most get a right check, or nothing behind it would be reached.
#include "tests/fuzz/target.h"
#include "tests/unit/core/link_ends.h"

namespace eplc::core::link::test {
namespace {

template <class Ends>
void feed(FuzzedDataProvider& input) {
  Terms terms = resuming<Ends>(64);
  terms.rejoins = input.ConsumeBool();
  SourceOf<Ends> source({kNever}, terms);
  source.sender.flush(0, 0);
  source.event(0);
  source.sender.flush(0, 0);
  Sink<1, Ends> sink(terms);
  Chain chain;
  chain.start(terms);
  const auto seal_and_receive = [&](Frame frame) {
    const std::uint32_t checksum = chain.checksum_of(frame.data(), frame.size());
    frame.insert(frame.end(), {static_cast<std::uint8_t>(checksum), static_cast<std::uint8_t>(checksum >> 8)});
    if (sink.receive(frame) == EPLC_OK) chain.pass(frame[0], checksum);
  };
  for (const Frame& frame : source.frames) seal_and_receive({frame.begin(), frame.end() - terms.check_bytes});
  while (input.remaining_bytes() > 0) {
    const auto control = input.ConsumeIntegral<std::uint8_t>();
    Frame frame = input.ConsumeBytes<std::uint8_t>(input.ConsumeIntegral<std::uint8_t>());
    if (control == UINT8_MAX) sink.receive(frame);
    frame.insert(frame.begin(), (control & ~kSequenceMask) | chain.sequence());
    seal_and_receive(frame);
  }
}

}  // namespace
}  // namespace eplc::core::link::test

void eplc::fuzz::test(std::string_view input) {
  using namespace core::link::test;
  FuzzedDataProvider data = choices(input);
  data.PickValueInArray({feed<Plain>, feed<Light>, feed<Strong>})(data);
}
