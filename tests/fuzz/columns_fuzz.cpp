// Tables must come back from every column codec. Their batches, and the blocks of a link, are then damaged beneath the
// checksum, and must give values or an error.
#include "runtime/host/bulk/link/envelope.h"
#include "runtime/host/bulk/speed_codec.h"
#include "tests/fuzz/target.h"
#include "tests/unit/bulk/link_ends.h"
#include "tests/unit/bulk/random_table.h"

namespace eplc::test {
namespace {

using namespace host::bulk;

const Codec* any_codec(FuzzedDataProvider& input, const Codecs& codecs) {
  return codecs[input.ConsumeIntegralInRange<std::size_t>(0, codecs.size() - 1)];
}

/// Most of what a decoder has to check is near the start.
void damage(FuzzedDataProvider& input, Frame& bytes) {
  while (input.remaining_bytes() > 0) {
    const std::size_t reach = std::min<std::size_t>(bytes.size(), input.ConsumeBool() ? 48 : SIZE_MAX);
    bytes[input.ConsumeIntegralInRange<std::size_t>(0, reach - 1)] = input.ConsumeIntegral<std::uint8_t>();
  }
}

void as_batch(FuzzedDataProvider& input) {
  const Types types{kEveryType[input.ConsumeIntegralInRange(0, 7)]};
  const auto rows = input.ConsumeIntegralInRange<std::uint32_t>(1, input.ConsumeBool() ? 70 : 2200);
  const auto habit = static_cast<Habit>(input.ConsumeIntegralInRange(0, kHabits - 1));
  const RandomTable table(types, rows, habit, input.ConsumeBool(), input.ConsumeIntegral<std::uint8_t>());
  Frame bytes;
  make_speed_encoder(types, {{}, any_codec(input, all_codecs())})
      ->encode({rows, table.columns()},
               [&](ByteView frame, std::uint32_t) { bytes.assign(frame.begin(), frame.end()); });
  const auto decoder = make_speed_decoder(types, 1);
  const auto comes_back = [&] {
    bool same = false;
    decoder->decode(view_of(bytes.data(), bytes.size()), rows,
                    [&](const host::pack::Table& decoded) { same = table.equals(decoded.columns); });
    return same;
  };
  fuzz::require(comes_back());
  damage(input, bytes);
  fuzz::accepts<Damaged>(comes_back);
}

Frame any_block(FuzzedDataProvider& input, std::uint32_t channels) {
  Sending sender(channels);
  sender.uplink.choose_codec(any_codec(input, standard_codecs())->name);
  for (int left = input.ConsumeIntegralInRange(0, 40); left > 0; --left) {
    const auto bits = input.ConsumeIntegral<std::uint8_t>();
    if (bits % 4 != 0) sender.uplink.begin_step(core::link::Phase::event);
    const Reading row{{bits, bits % 7 != 0}, bits / 4.0, view_of("a name", bits % 6)};
    bits == 0 ? sender.uplink.end(0, 0, core::End::delivery)
              : sender.uplink.row(0, bits % channels, core::Change::insert, row);
  }
  sender.uplink.finish(0);
  Joiner joiner(kLinkId, 0, true);
  for (const Frame& frame : sender.frames) joiner.accept(view_of(frame.data(), frame.size()));
  return {joiner.block().begin(), joiner.block().end()};
}

void as_block(FuzzedDataProvider& input) {
  const auto channels = input.ConsumeIntegralInRange<std::uint32_t>(1, 2);
  Receiving receiver(channels);
  if (input.ConsumeBool())
    receiver.keep_name = [](core::String name) { return name.value.size > 2 && name.value[2] == 'n'; };
  Frame block = any_block(input, channels);
  damage(input, block);
  const auto on_frame = [](void* to, const std::uint8_t* frame, std::size_t size) {
    static_cast<Receiving*>(to)->take({frame, frame + size});
  };
  Slicer(kLinkId, 0, {on_frame, &receiver}).send(view_of(block.data(), block.size()));
  receiver.take(block);
}

}  // namespace
}  // namespace eplc::test

void eplc::fuzz::test(std::string_view input) {
  FuzzedDataProvider data = choices(input);
  data.ConsumeBool() ? eplc::test::as_batch(data) : eplc::test::as_block(data);
}
